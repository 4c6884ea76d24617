"""`handrail mcp`."""

import click


@click.command(short_help="Serve Handrail's tools to an MCP client.")
@click.option("--url", envvar="HANDRAIL_URL", help="The agent's address from “Connect an agent”.  [env: HANDRAIL_URL]")
def mcp(url: str | None) -> None:
    """Serve Handrail's tools to an MCP client, over standard input and output."""
    from handrail.sdk.mcp_server import build_server

    build_server(url).run("stdio")
