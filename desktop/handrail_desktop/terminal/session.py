"""Runs the service with standard input as the person."""

import asyncio
import contextlib
import os
import signal
import sys
import threading
from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

from handrail.faults import Fault
from handrail.jobs import Jobs
from handrail.service import Service
from handrail.supervisor.events import Ending, Event, QuestionAsked, QuestionKind
from handrail_desktop.terminal.json_lines import JsonLines
from handrail_desktop.terminal.words import Words

MAX_LINE = 64 * 1024

T = TypeVar("T")


class Voice(Protocol):
    def greet(self) -> None: ...
    def tell(self, event: Event) -> None: ...
    async def hear(self, line: str) -> None: ...


def run_in_terminal(service: Service, work: Callable[[], Awaitable[T]] | None, *, as_json: bool) -> T | None:
    """Serve until the end of input, or do `work`. Past the end of input, every question is refused."""
    voice = JsonLines(service) if as_json else Words(service)
    return asyncio.run(_run(service, voice, work))


async def _run(service: Service, voice: Voice, work: Callable[[], Awaitable[T]] | None) -> T | None:
    loop, jobs = asyncio.get_running_loop(), Jobs()
    told_to_stop, input_ended = asyncio.Event(), asyncio.Event()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: loop.call_soon_threadsafe(told_to_stop.set))

    def refuse_all() -> None:
        for prompt in service.questions:
            if prompt.kind is not QuestionKind.DELAY:
                service.answer(prompt.id, Ending.DENIED)

    def tell(event: Event) -> None:
        try:
            voice.tell(event)
        except BrokenPipeError:
            told_to_stop.set()
        if isinstance(event, QuestionAsked) and input_ended.is_set():
            loop.call_soon(refuse_all)

    def hear(line: str | None) -> None:
        if line is not None:
            jobs.start(voice.hear(line))
        elif work:
            input_ended.set()
            loop.call_soon(refuse_all)
        else:
            loop.call_soon(told_to_stop.set)  # after the answers that came before it

    await service.start()
    try:
        if work is None:
            voice.greet()
        for prompt in service.questions:
            tell(QuestionAsked(prompt))
        service.events.subscribe(tell)
        threading.Thread(target=_read_lines, args=(loop, hear), daemon=True).start()
        stopping = jobs.start(told_to_stop.wait())
        if work is None:
            await stopping
            return None
        working = asyncio.ensure_future(work())
        await asyncio.wait((working, stopping), return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            working.cancel()
            raise Fault("Stopped before the end. `handrail show last` says how far it got.")
        return working.result()
    finally:
        await jobs.cancel()
        await service.stop()


def _read_lines(loop: asyncio.AbstractEventLoop, hear: Callable[[str | None], None]) -> None:
    """Reads the descriptor itself: a thread that waits inside `sys.stdin` would keep Python from exiting cleanly."""
    begun = b""
    with contextlib.suppress(RuntimeError):  # the loop has closed
        with contextlib.suppress(OSError, ValueError, AttributeError):
            while data := os.read(sys.stdin.fileno(), MAX_LINE):
                *lines, begun = (begun[:MAX_LINE] + data).split(b"\n")
                for line in lines:
                    loop.call_soon_threadsafe(hear, line.decode("utf-8-sig", errors="replace"))
        if begun:
            loop.call_soon_threadsafe(hear, begun.decode("utf-8-sig", errors="replace"))
        loop.call_soon_threadsafe(hear, None)
