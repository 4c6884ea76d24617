"""An app that works offline keeps what it could not send, and sends it later among other things."""

import re
from dataclasses import dataclass

from handrail_policies.actions import Action
from handrail_policies.bodies import Trouble, read_body
from handrail_policies.signs.keys import last_name

_IN_LIST = re.compile(r"\[\d+\]")
_PIECE = 8  # bytes
_MOST = 500


@dataclass(frozen=True, slots=True)
class Queued:
    """By which a write is known again inside a later one, whose envelope has another clock or counter."""

    entries: frozenset[tuple[str, str]] = frozenset()  # of a list in JSON
    pieces: tuple[bytes, ...] = ()  # of a body that cannot be read
    size: int = 0

    def is_in(self, action: Action) -> bool:
        if self.entries:
            return self.entries <= set(_entries(action))
        data = read_body(action).data
        # A poll has the same envelope and is shorter. What is encrypted anew keeps little but that envelope.
        return len(data) * 10 >= self.size * 9 and sum(piece in data for piece in self.pieces) * 3 >= len(self.pieces)


def queued_in(action: Action) -> Queued | None:
    """None for a write that is no batch, and would come again only as itself."""
    if not action.writes or action.resource_type == "document":
        return None
    body = read_body(action)
    if body.trouble is Trouble.BINARY:
        starts = range(0, len(body.data) - _PIECE, max(_PIECE, len(body.data) // _MOST))
        pieces = tuple(body.data[start : start + _PIECE] for start in starts)
        return Queued(pieces=pieces, size=len(body.data)) if pieces else None
    entries = _entries(action)
    is_batch = action.method.upper() in ("POST", "SEND") and len(entries) * 2 >= len(body.pairs)
    return Queued(frozenset(entries[:_MOST])) if entries and is_batch else None


def _entries(action: Action) -> list[tuple[str, str]]:
    return [(last_name(key), value[:200]) for key, value in read_body(action).pairs if _IN_LIST.search(key)]
