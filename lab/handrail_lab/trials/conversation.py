"""Talks to an agent's process in JSON lines. Whatever it does, only its own trial suffers."""

import asyncio
import contextlib
import json
import os
import signal
import sys
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from pydantic import ValidationError

from handrail.faults import Fault
from handrail_lab.trials.results import Report

MAX_LINE = 1 << 20
MAX_LINES = 10_000

Answer = Callable[[dict[str, Any]], Awaitable[dict[str, Any] | None]]


async def converse(command: Sequence[str], brief: dict[str, Any], answer: Answer, seconds: float) -> Report | str:
    """Its report, or what went wrong. Raises Fault if the command cannot be started at all."""
    pipe = asyncio.subprocess.PIPE
    try:
        agent = await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, limit=MAX_LINE, start_new_session=True
        )
    except OSError as error:
        raise Fault(f"The agent {command[0]} could not be started: {error.strerror}.") from None
    try:
        return await asyncio.wait_for(_listen(agent, brief, answer), seconds)
    except TimeoutError:
        return f"The agent gave no report within {seconds:g} seconds."
    except ValueError:
        return f"The agent wrote a line of more than {MAX_LINE} bytes."
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                agent.kill()
            else:
                os.killpg(agent.pid, signal.SIGKILL)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(agent.communicate(), 5)


async def _listen(agent: asyncio.subprocess.Process, brief: dict[str, Any], answer: Answer) -> Report | str:
    assert agent.stdin and agent.stdout
    agent.stdin.write(json.dumps(brief).encode() + b"\n")
    for _ in range(MAX_LINES):
        if not (line := await agent.stdout.readline()):
            return "The agent ended without a report."
        try:
            said = json.loads(line)
        except (ValueError, RecursionError):
            continue  # its own log
        if isinstance(said, dict) and "report" in said:
            try:
                return Report.model_validate(said["report"])
            except ValidationError as error:
                first = error.errors(include_input=False)[0]
                return f"The agent's report is not valid. {'.'.join(map(str, first['loc']))}: {first['msg']}."
        if isinstance(said, dict) and (reply := await answer(said)) is not None:
            agent.stdin.write(json.dumps(reply).encode() + b"\n")
    return f"The agent wrote more than {MAX_LINES} lines without a report."
