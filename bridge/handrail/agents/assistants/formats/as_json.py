"""JSON, also with comments, trailing commas and the rest of JSON5."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import json5

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/)|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[][{}:,]|[^][{}:,"'/\s]+""", re.DOTALL
)


@dataclass(frozen=True, slots=True)
class _Member:
    key: str
    start: int
    value_start: int
    end: int
    comma: int | None  # where the comma after it stands


def parse(text: str) -> Any:
    try:
        return json.loads(text.strip() or "{}")
    except ValueError:
        return json5.loads(text)  # far slower, and Claude Code's file can have megabytes


def put(text: str, path: Sequence[str], value: Any) -> str:
    """The last key's parent exists. A new key comes first in it, where no comma or comment is in the way."""
    text = text if text.strip() else "{}\n"
    opening, members = _parent(text, path)
    found = _find(members, path[-1])
    step = indented[0] if (indented := re.search(r"(?m)^[ \t]+(?=[\"'\w])", text)) else "  "
    indent = step * len(path)
    written = json.dumps(value, indent=step, ensure_ascii=False).replace("\n", f"\n{indent}")
    if found:
        return text[: found.value_start] + written + text[found.end :]
    rest = text[opening + 1 :]
    ending = "," if members else f"\n{step * (len(path) - 1)}" if rest.startswith("}") else ""
    return f"{text[: opening + 1]}\n{indent}{json.dumps(path[-1], ensure_ascii=False)}: {written}{ending}{rest}"


def drop(text: str, path: Sequence[str]) -> str:
    opening, members = _parent(text, path)
    found = _find(members, path[-1])
    assert found
    before, after = text[: found.start], text[found.end :]
    if found.comma is not None:
        after = text[found.end : found.comma] + text[found.comma + 1 :]
    elif len(members) > 1 and (comma := members[-2].comma):
        before = before[:comma] + before[comma + 1 :]
    if len(members) == 1 and len(before.rstrip()) == opening + 1 and after.lstrip().startswith("}"):
        return before.rstrip() + after.lstrip()
    # Its line goes too, unless that would pull what follows into a comment.
    joins_safely = len(before.rstrip()) == opening + 1 or after.startswith("\n")
    return (re.sub(r"\n[ \t]*\Z", "", before) if joins_safely else before) + after


def _parent(text: str, path: Sequence[str]) -> tuple[int, list[_Member]]:
    opening = next(token.start() for token in _TOKEN.finditer(text) if not token["comment"])
    for key in path[:-1]:
        found = _find(_members(text, opening), key)
        assert found
        opening = found.value_start
    return opening, _members(text, opening)


def _find(members: list[_Member], key: str) -> _Member | None:
    return next((member for member in reversed(members) if member.key == key), None)


def _members(text: str, opening: int) -> list[_Member]:
    members: list[_Member] = []
    taken: list[re.Match[str]] = []
    depth = 0
    for token in _TOKEN.finditer(text, opening + 1):
        if depth == 0 and token[0] in (",", "}"):
            if taken:
                (key,) = parse(f"{{{taken[0][0]}:0}}")
                comma = token.start() if token[0] == "," else None
                members.append(_Member(key, taken[0].start(), taken[2].start(), taken[-1].end(), comma))
            if token[0] == "}":
                break
            taken = []
        elif not token["comment"]:
            depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
            taken.append(token)
    return members
