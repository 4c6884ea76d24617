"""The DevTools endpoint that agents connect to."""

from handrail.browser.gateway.server import Gateway

__all__ = ["Gateway"]
