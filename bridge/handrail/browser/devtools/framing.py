"""Splits the browser's output into its messages: JSON, each ended by a zero byte.

A page can make one as large as it likes, by sending a large request. Of such a message only the two ends are kept.
"""

import json
import logging
import re
from collections.abc import Iterator

from handrail.browser.devtools.cdp import Json

MAX_BYTES = 32 * 1024 * 1024
_END_BYTES = 4 * 1024 * 1024  # room for the longest address, and the headers

# A quote inside a string is escaped, so no page can forge these.
_BODY_BEGINS = re.compile(rb'(?<=\}),"(?:postData":"|hasPostData":true)')
_BODY_ENDS = re.compile(rb'\](?=,"(?:mixedContentType|initialPriority)":)')
_REPLY = re.compile(rb'\{"id":(\d+)')
_TOO_LARGE = f"The browser's answer is larger than the {MAX_BYTES >> 20} MB that Handrail passes on."

log = logging.getLogger(__name__)


class Messages:
    def __init__(self) -> None:
        self._begun = bytearray()
        self._head = b""  # of a message that is too large, whose latest bytes are then in `_begun`

    def take(self, data: bytes) -> Iterator[Json]:
        *ends, rest = data.split(b"\0")
        for end in ends:
            self._add(end)
            head, self._head, tail, self._begun = self._head, b"", self._begun, bytearray()
            if message := _shortened(head, tail) if head else _parse(tail):
                yield message
        self._add(rest)

    def _add(self, data: bytes) -> None:
        self._begun += data
        if len(self._begun) > MAX_BYTES:
            self._head = self._head or bytes(self._begun[:_END_BYTES])
            del self._begun[:-_END_BYTES]


def _shortened(head: bytes, tail: bytearray) -> Json | None:
    """A request loses its body, and so counts as unreadable. A reply becomes an error. Other events are dropped."""
    if reply := _REPLY.match(head):
        return {"id": int(reply[1]), "error": {"code": -32000, "message": _TOO_LARGE}}
    begins, ends = _BODY_BEGINS.search(head), _BODY_ENDS.search(tail)
    if begins and ends:
        return _parse(head[: begins.start()] + b',"hasPostData":true' + tail[ends.end() :])
    log.warning("A message from the browser was too large, and was dropped")
    return None


def _parse(data: bytes | bytearray) -> Json | None:
    try:
        message: Json = json.loads(data.decode(errors="replace"))
    except (ValueError, RecursionError):
        log.warning("A message from the browser could not be read, and was dropped")
        return None
    return message
