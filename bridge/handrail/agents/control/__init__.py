"""The socket for the SDK, MCP and `handrail run`. It cannot approve."""

from handrail.agents.control.server import Control

__all__ = ["Control"]
