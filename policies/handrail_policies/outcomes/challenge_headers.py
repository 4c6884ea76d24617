"""Challenges that a response announces in its headers."""

import tomllib
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any

_ROWS = tomllib.loads(files(__package__).joinpath("challenge_headers.toml").read_text("utf-8"))["row"]


def challenge_in_headers(status: int, headers: Mapping[str, str]) -> str | None:
    """The vendor, when the response is a challenge that needs a person."""
    return next((row["vendor"] for row in _matching(status, headers) if row.get("needs_person", True)), None)


def intercepted_by(status: int, headers: Mapping[str, str]) -> str | None:
    """The vendor, when any challenge answered in the site's place."""
    return next((row["vendor"] for row in _matching(status, headers)), None)


def _matching(status: int, headers: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    lowered = {name.strip().lower(): value.lower() for name, value in headers.items()}
    for row in _ROWS:
        value = lowered.get(row["header"])
        if value is not None and row.get("contains", "") in value and status in row.get("statuses", [status]):
            yield row
