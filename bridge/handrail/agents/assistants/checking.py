"""Uses an assistant's entry as the assistant would: starts its server, names a task, and opens a page."""

import asyncio
import json
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import TextContent

from handrail.faults import Fault

SECONDS = 180
_TITLE = "Handrail is connected"


def try_entry(entry: dict[str, Any]) -> None:
    """Raises Fault."""
    command = entry["command"] if isinstance(entry["command"], list) else [entry["command"], *entry["args"]]
    if entry.get("enabled") is False or entry.get("disabled"):
        raise Fault("Its entry for Handrail is switched off.")
    try:
        server = StdioServerParameters(
            command=command[0], args=command[1:], env=entry.get("env", entry.get("environment"))
        )
        failure = asyncio.run(asyncio.wait_for(_errand(server), SECONDS))
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        failure = f"Its server, {command[0]}, did not work: {str(error) or type(error).__name__}."
    if failure:
        raise Fault(failure)


async def _errand(server: StdioServerParameters) -> str:
    """What went wrong, if anything."""
    async with Client(server) as client:

        async def call(tool: str, **arguments: str) -> str:
            result = await client.call_tool(tool, arguments)
            return " ".join(part.text for part in result.content if isinstance(part, TextContent))

        started = json.loads(await call("start_task", goal="Check the connection"))
        if "id" not in started:
            return str(started["detail"])
        opened = await call("browser_navigate", url=f"data:text/html,<title>{_TITLE}</title>")
        await call("browser_tabs", action="close")
        await call("finish", task=started["id"], report="handrail doctor made this check.")
        return "" if f"Title: {_TITLE}" in opened else f"It could not open a page: {opened[:300]}"
