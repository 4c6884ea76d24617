"""TOML."""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.items import Table

parse = tomllib.loads


def put(text: str, path: Sequence[str], value: Any) -> str:
    """A table goes last, so that it parts no comment from the table below it."""
    if isinstance(value, dict):
        rest = drop(text, path) if path[-1] in _at(parse(text), path[:-1]) else text
        table = tomlkit.dumps(reduce(lambda inner, key: {key: inner}, reversed(path), value))
        with suppress(tomllib.TOMLDecodeError):  # its parent is an inline table
            parse(longer := f"{rest}\n{table}" if rest else table)
            return longer
    document = tomlkit.parse(text)
    _at(document, path[:-1])[path[-1]] = value
    return document.as_string()


def drop(text: str, path: Sequence[str]) -> str:
    """Comments after a table count as part of it, so a table is emptied and then loses its header."""
    document = tomlkit.parse(text)
    _empty(_at(document, path[:-1]), path[-1])
    name = r"\s*\.\s*".join(f"""["']?{re.escape(key)}["']?""" for key in path)
    return re.sub(rf"(?m)(?:^\n)?^[ \t]*\[\s*{name}\s*(?:\.[^]]+)?\].*\n?", "", document.as_string())


def _empty(parent: Any, key: str) -> None:
    if isinstance(inner := parent[key], Table):
        for each in list(inner):
            _empty(inner, each)
    else:
        del parent[key]


def _at(document: Any, path: Sequence[str]) -> Any:
    return reduce(getitem, path, document)
