"""What the page draws. Every text is put into it as text, whoever wrote it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Literal

from pydantic import BaseModel

from handrail.journal.records import Change
from handrail.protocol.commands import Command
from handrail_policies.wording import Wording

Words = Wording | str
Tone = Literal["quiet", "accent", "good", "caution", "danger"]
Note = tuple[Words, Tone]


@dataclass(frozen=True, slots=True)
class Button:
    words: Words
    command: Command
    look: Literal["plain", "primary", "danger"] = "plain"
    confirm: Words = ""  # asked first


@dataclass(frozen=True, slots=True)
class Card:
    """`page/cards.js` has the same shape."""

    id: str
    title: Words
    above: Words = ""
    detail: Words = ""
    at: float | None = None
    marks: Sequence[Note] = ()
    notes: Sequence[Note] = ()
    facts: Sequence[tuple[Words, Words]] = ()
    text: Words = ""  # to read in full, or to copy
    picture: str = ""  # its address
    request: str = ""  # folded
    link: str = ""  # to another screen
    buttons: Sequence[Button] = ()


def changed(changes: Iterable[Change]) -> list[tuple[Words, Words]]:
    return [(each.label, f"{each.old} → {each.new or '—'}" if each.old else each.new or "—") for each in changes]


def request_text(requests: Iterable[str], body: Iterable[tuple[str, str]]) -> str:
    return "\n".join([*requests, *(f"  {name}: {value}" for name, value in body)])


def as_json(value: object, language: str) -> str:
    def plain(part: object) -> object:
        if isinstance(part, Wording):
            return part.say(language)
        if isinstance(part, BaseModel):
            return part.model_dump()
        assert is_dataclass(part)
        return {field.name: getattr(part, field.name) for field in fields(part)}

    return json.dumps(value, default=plain)
