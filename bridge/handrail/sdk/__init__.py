"""The client for agents, and the MCP server on top of it."""
