"""Changes single values in a form, JSON, GraphQL or multipart body, and leaves every other byte as it was."""

import json
import re
from collections.abc import Callable
from urllib.parse import quote_plus, unquote_plus

MAX_DEPTH = 3  # such as GraphQL within JSON within a form

Change = Callable[[str, str], str]  # given a key and its value, the value to write

_TOKEN = re.compile(r'(?P<text>"(?:[^"\\]|\\.)*+"|[\w.+-]++)(?P<is_key>\s*+:)?', re.DOTALL)
_PAIR = re.compile(r"(?<![^&])([^&=]*+)=([^&]*+)")
_PART = re.compile(r'(; name="([^"\r\n]*+)"\r\n(?>(?:[\w-]++:[^\r\n]*+\r\n)*)\r\n)(.*)(\r\n)', re.DOTALL)
_BOUNDARY = re.compile(r'boundary="?([^";]+)', re.IGNORECASE)
_STRUCTURED = re.compile(r"\s*(?:[\[{]|(?:mutation|query)\b)")


def values_of(body: bytes, content_type: str) -> list[tuple[str, str]]:
    """In the order in which `rewrite` offers them."""
    found: list[tuple[str, str]] = []

    def note(key: str, value: str) -> str:
        found.append((key, value))
        return value

    rewrite(body, content_type, note)
    return found


def rewrite(body: bytes, content_type: str, change: Change, charset: str = "utf-8") -> bytes:
    text = body.decode(errors="surrogateescape")
    if content_type.lower().startswith("multipart/") and (boundary := _BOUNDARY.search(content_type)):
        mark = f"--{boundary[1]}"
        text = mark.join(_in_part(part, change) for part in text.split(mark))
    else:
        text = _in_json(text, change, 0) if _STRUCTURED.match(text) else _in_form(text, change, charset)
    return text.encode(errors="surrogateescape")


def _in_value(key: str, value: str, change: Change, depth: int) -> str:
    return _in_json(value, change, depth) if depth < MAX_DEPTH and _STRUCTURED.match(value) else change(key, value)


def _in_part(part: str, change: Change) -> str:
    return _PART.sub(lambda found: found[1] + _in_value(found[2], found[3], change, 1) + found[4], part, count=1)


def _in_form(text: str, change: Change, charset: str) -> str:
    def changed(pair: re.Match[str]) -> str:
        old = unquote_plus(pair[2], errors="surrogateescape")
        new = _in_value(unquote_plus(pair[1]), old, change, 1)
        if new == old:
            return pair[0]
        nested = _STRUCTURED.match(old)
        written = new.encode(errors="surrogateescape") if nested else new.encode(charset, "xmlcharrefreplace")
        return f"{pair[1]}={quote_plus(written)}"

    return _PAIR.sub(changed, text)


def _in_json(text: str, change: Change, depth: int) -> str:
    key = previous = ""

    def changed(token: re.Match[str]) -> str:
        nonlocal key, previous
        quoted = token["text"].startswith('"')
        try:
            old: str = json.loads(token["text"], strict=False) if quoted else token["text"]
        except ValueError:
            return token[0]
        if token["is_key"]:
            key = previous if old == "value" and previous else old  # as in {"name": "cvc", "value": "123"}
            return token[0]
        previous = old if key in ("name", "id", "key") else ""
        new = _in_value(key, old, change, depth + 1)
        if new == old:
            return token[0]
        return new if not quoted and re.fullmatch("[1-9][0-9]*", new) else json.dumps(new)

    return _TOKEN.sub(changed, text)
