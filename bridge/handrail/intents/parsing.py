"""Reads an intent, and names its mistakes before anything runs."""

from collections.abc import Mapping
from typing import Any

from handrail.channels.documents import parse_json, validate
from handrail.protocol.intent import Intent

_WHAT = "The intent"


def parse_intent(data: bytes | str | Mapping[str, Any]) -> Intent:
    """Raises Fault."""
    return validate(Intent, dict(data) if isinstance(data, Mapping) else parse_json(data, _WHAT), _WHAT)
