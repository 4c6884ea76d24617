"""Errands: an intent is read, routed to a channel, and followed until its outcome is known."""

from handrail.intents.errands import Errands
from handrail.intents.parsing import parse_intent

__all__ = ["Errands", "parse_intent"]
