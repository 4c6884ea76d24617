"""Which thing a write is about, and whether it only keeps a connection alive."""

import hashlib
import re

from handrail_policies.actions import Action
from handrail_policies.signs.keys import last_name, roles_of
from handrail_policies.signs.request import read_request
from handrail_policies.signs.routes import route_of
from handrail_policies.signs.vocabulary import Concept
from handrail_policies.sites import host_of

_HEARTBEAT_BYTES = 256
_BEAT = r"(?:p[io]ng|heart[ _-]?beat|keep[ _-]?alive|hb|ka|noop|alive)"
_BARE_BEAT = re.compile(rf"\W*(?:\d?|{_BEAT}[\W\d]*)\W*".encode(), re.IGNORECASE)
_NAMED_BEAT = re.compile(rf"(?:.*[\W_])?{_BEAT}", re.IGNORECASE)
# What a save writes, where in the text, and which save it is.
_CONTENT = re.compile(
    r".*(?:text|content|body|html|markdown|title|description|value|delta|patch|diff|draft|insert|delete|retain)"
    r"|data|ch|char|chars|key|pos|position|offset|index|from|to|start|end|cursor|selection|length"
    r"|v|(?:base|client|doc)?(?:rev|revision|version)|seq|sequence|ref|ts|time|timestamp|etag|(?:updated|saved)at"
    r"|(?:msg|request|op|mutation)id"
)
_SAVES = Concept.SAVE | Concept.CHANGE | Concept.ROUTINE


def address(action: Action) -> str:
    return host_of(action.url) + route_of(action.url)


def identifiers(action: Action) -> list[tuple[str, str]]:
    """The records that it names outright."""
    return action.read_once("identifiers", _identifiers)


def _identifiers(action: Action) -> list[tuple[str, str]]:
    return [pair for pair in _apart_from_content(action) if "identifier" in roles_of(pair[0])]


def subject(action: Action) -> str | None:
    """Equal for saves of one thing, whatever they write. None if it may make something new each time."""
    return action.read_once("subject", _subject, action.fields)


def _subject(action: Action) -> str | None:
    request = read_request(action)
    in_place = request.method in ("PUT", "PATCH")
    saves = any(words.has(_SAVES) for words in (request.tail, *request.operations))
    if request.trouble or not (in_place or saves or request.ends_in_identifier or identifiers(action)):
        return None
    pairs = identifiers(action) if in_place and request.ends_in_identifier else _apart_from_content(action)
    return hashlib.sha256(ascii((address(action), pairs)).encode()).hexdigest()


def is_heartbeat(action: Action) -> bool:
    """Such a message says nothing that depends on its place among the others."""
    if len(action.body) > _HEARTBEAT_BYTES:
        return False
    if action.method == "SEND" and action.body in (b"", b"\xc0\0"):  # the latter is MQTT's
        return True
    if action.body and len(action.body) <= 40 and _BARE_BEAT.fullmatch(action.body):
        return True
    request = read_request(action)
    names = [value for role in ("operation", "loose_operation") for value in request.values(role)]
    # A list names its parts by their place, and a small object may be named by its first key.
    names += [value for key, value in request.pairs if not last_name(key)] + [key for key, _ in request.pairs[:1]]
    return any(_NAMED_BEAT.fullmatch(name) for name in names)


def _apart_from_content(action: Action) -> list[tuple[str, str]]:
    return [
        (key, value)
        for key, value in read_request(action).pairs
        if not _CONTENT.fullmatch(re.sub(r"[\W_]", "", last_name(key).lower())) and "proof" not in roles_of(key)
    ]
