"""`handrail mcp`."""

import asyncio
from contextlib import closing

import click


@click.command(short_help="Serve Handrail's tools to an MCP client.")
@click.option("--url", envvar="HANDRAIL_URL", help="The agent's address from “Connect an agent”.  [env: HANDRAIL_URL]")
@click.option(
    "--assistant",
    metavar="TOOL",
    help="Serve the browser's tools too, for an assistant that `handrail connect` has connected. It needs no address.",
)
def mcp(url: str | None, assistant: str | None) -> None:
    """Serve Handrail's tools to an MCP client, over standard input and output."""
    if assistant is None:
        from handrail.sdk.mcp_server import build_server

        build_server(url).run("stdio")
        return
    from handrail.agents.assistants.access import Access
    from handrail.home import Home
    from handrail.sdk.assistant_server import AssistantServer

    with closing(Access(Home.find(), assistant)) as access:
        asyncio.run(AssistantServer(access, Home.find().folder).serve())
