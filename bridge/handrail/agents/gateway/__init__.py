"""The DevTools endpoint that agents connect to."""

from handrail.agents.gateway.server import Gateway

__all__ = ["Gateway"]
