"""Hides the private parts of a URL and leaves the rest exactly as it was written."""

import re
from collections.abc import Callable
from urllib.parse import unquote, unquote_plus

from handrail_policies.redaction.masks import DOTS

_PARTS = re.compile(
    r"(?:(?P<scheme>(?:[a-z][a-z0-9+.-]{0,30}:){0,2}//)(?P<user>[^/?#]*@)?(?P<host>[^/?#]*))?"
    r"(?P<path>[^?#]*)(?:\?(?P<query>[^#]*))?(?:#(?P<fragment>.*))?",
    re.IGNORECASE | re.DOTALL,
)
_PARAMETER = re.compile(r"[^&]+")
_AFTER_SEMICOLON = re.compile(r"(?<=;)[^&;=]+=[^&;]+")  # some sites part their queries with it
_BEFORE_A_TOKEN = re.compile(r"reset|token|verif|confirm|activat|invit|magic|unsubscribe|auth|login|secret|key|hook")
_BEFORE_A_KEY = re.compile(r"(?:order|booking|receipt|invoice|ticket)s?")
_KEY = re.compile(r"(?=.*\d)(?=.*[a-z])[A-Za-z0-9]{16,}")  # a guest's link to an order: /order/NUMBER/KEY
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_LONG_RUN = re.compile(r"[A-Za-z0-9]{20,}")
_TOKEN_CHARACTERS = re.compile(r"[\w.~=:+-]{12,}", re.ASCII)
_CHANGE = re.compile(r"[a-z](?=[A-Z0-9])|[0-9](?=[A-Za-z])|[A-Z](?=[0-9])")
# In a URL these carry a grant, although a form field of the same name may be harmless.
_SECRET_KEYS = frozenset({"code", "key", "sig", "signature", "sid", "session", "ticket", "auth", "hmac", "nonce"})


def redact_url(url: str, text: Callable[[str], str], value: Callable[[str, str], str]) -> str:
    """`text` masks free text, and `value` masks the value of a key."""
    if url[:5].lower() == "data:":
        return text(re.split("[;,]", url[:100], maxsplit=1)[0]) + "," + DOTS
    parts = _PARTS.fullmatch(url)
    assert parts, "every part is optional"
    redacted = f"{parts['scheme']}{DOTS + '@' if parts['user'] else ''}{parts['host']}" if parts["scheme"] else ""
    redacted += _path(parts["path"], text, value)
    if parts["query"] is not None:
        redacted += "?" + _query(parts["query"], text, value)
    if parts["fragment"] is not None:
        route, mark, query = parts["fragment"].partition("?")
        route = _query(route, text, value) if "=" in route else _path(route, text, value)
        redacted += f"#{route}{mark}{_query(query, text, value)}"
    return redacted


def _path(path: str, text: Callable[[str], str], value: Callable[[str, str], str]) -> str:
    segments = []
    expected = False
    earlier = ["", ""]
    for segment in text(path).split("/"):
        name, mark, parameters = segment.partition(";")
        hidden = _is_token(unquote(name), expected) or (_BEFORE_A_KEY.fullmatch(earlier[-2]) and _KEY.fullmatch(name))
        earlier.append(name.lower())
        segments.append((DOTS if hidden else name) + mark + _query(parameters, text, value))
        expected = expected or bool(_BEFORE_A_TOKEN.search(name.lower()))
    return "/".join(segments)


def _is_token(part: str, expected: bool) -> bool:
    if not _TOKEN_CHARACTERS.fullmatch(part):
        return False
    if _UUID.fullmatch(part):
        return expected
    changes = len(_CHANGE.findall(part))
    if expected and changes >= 3:
        return True
    mixed = len(part) >= 22 and not part.islower() and 4 * changes >= len(part)
    return mixed or any(5 * len(_CHANGE.findall(run)) >= len(run) for run in _LONG_RUN.findall(part))


def _query(query: str, text: Callable[[str], str], value: Callable[[str, str], str]) -> str:
    def parameter(match: re.Match[str]) -> str:
        key, mark, written = match[0].partition("=")
        if not written:
            return DOTS if _is_token(key, False) else text(match[0])
        name, decoded = unquote_plus(key), unquote_plus(written)
        if "\ufffd" in decoded:  # in another encoding than UTF-8, a name could not be told from any other word
            return text(key) + mark + DOTS
        if (name.lower() in _SECRET_KEYS and len(decoded) >= 6) or _is_token(decoded, False):
            return text(key) + mark + DOTS
        masked = value(name, decoded)
        if masked == decoded:
            return text(key) + mark + (written if written == decoded else text(written))
        return text(key) + mark + re.sub(r"[%&#+\s]", _escape, masked)

    masked = _PARAMETER.sub(parameter, query)
    return _AFTER_SEMICOLON.sub(parameter, masked)


def _escape(match: re.Match[str]) -> str:
    return "+" if match[0].isspace() else f"%{ord(match[0]):02X}"
