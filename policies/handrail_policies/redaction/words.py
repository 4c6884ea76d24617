"""The word lists in `data/`, read on first use."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


def _read(name: str) -> str:
    return (files("handrail_policies.redaction") / "data" / name).read_text(encoding="utf-8")


@cache
def word_list(name: str) -> frozenset[str]:
    lines = _read(f"{name}.txt").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


@cache
def _tables(name: str) -> dict[str, Any]:
    return tomllib.loads(_read(f"{name}.toml"))


def phrases(name: str, table: str) -> list[str]:
    """A table's comma-separated phrases, from all its languages."""
    found = (phrase.strip() for row in _tables(name)[table].values() for phrase in row.split(","))
    return list(dict.fromkeys(phrase for phrase in found if phrase))
