"""Reads a request's body into flat (key, value) pairs, or says why it cannot."""

import hashlib
import json
import re
import zlib
from dataclasses import dataclass, field
from enum import StrEnum
from urllib.parse import unquote_plus

from handrail_policies.actions import Action

MAX_TEXT_BYTES = 2_000_000  # files in an upload do not count
MAX_PAIRS = 20_000
MAX_DEPTH = 40
_LONGEST_KEY = 200

_BOUNDARY = re.compile(r'boundary="?([^";\s]{1,200})', re.IGNORECASE)
_CHARSET = re.compile(r'charset="?([\w-]{1,30})', re.IGNORECASE)
_PART_NAME = re.compile(r'[;\s]name=(?:"([^"]*)"|([^;\s]*))', re.IGNORECASE)
_PART_FILE = re.compile(r'[;\s]filename\*?=(?:"([^"]*)"|([^;\s]*))', re.IGNORECASE)
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_FORM_START = re.compile(r"[^\s=&{<]{1,300}=")
_SOCKET_IO_PREFIX = re.compile(r"\d{1,12}(?:/[\w/-]{0,100},\d{0,12})?(?=[\[{])")
_XML_ELEMENT = re.compile(r"<(?:[\w.-]{1,60}:)?([\w.-]{1,100})(?![\w.:-])[^<>]*>([^<]*)")
_FILE_TYPES = ("image/", "video/", "audio/", "font/", "application/pdf", "application/zip", "application/vnd.openxml")


class Trouble(StrEnum):
    PARTIAL = "partial"
    OVERSIZED = "oversized"
    BINARY = "binary"


@dataclass(slots=True)
class Body:
    """Nested keys read `order.items[0].id`. A list of plain values repeats its key."""

    pairs: list[tuple[str, str]] = field(default_factory=list)
    files: list[tuple[str, str]] = field(default_factory=list)  # key and SHA-256
    trouble: Trouble | None = None


class _TooLargeError(Exception):
    pass


class _Members(list[tuple[str, object]]):
    """A JSON object that keeps repeated keys, since servers differ on which one counts."""


_JSON = json.JSONDecoder(object_pairs_hook=_Members, parse_float=str, parse_int=str, parse_constant=str, strict=False)


def read_pairs(action: Action) -> tuple[tuple[str, str], ...]:
    """What can be read of the body. Text with no structure is one pair with an empty key."""
    return tuple(read_body(action).pairs)


def read_body(action: Action) -> Body:
    body = Body()
    try:
        _read(action, body)
    except (_TooLargeError, RecursionError):
        body.trouble = Trouble.OVERSIZED
    return body


def read_query(query: str) -> Body:
    body = Body()
    try:
        _read_form(query[:MAX_TEXT_BYTES], body)
    except (_TooLargeError, RecursionError):
        body.trouble = Trouble.OVERSIZED
    return body


def _read(action: Action, body: Body) -> None:
    data, content_type = action.body, action.content_type.lower()
    boundary = _BOUNDARY.search(action.content_type) if "multipart/" in content_type else None
    # Without the header, the first line of a multipart body names its boundary.
    opening = re.match(rb"--([\x21-\x7e]{1,200})\r?\n(?i:content-)", data)
    if opening or (boundary and data):
        marker = opening[1] if opening else boundary[1].encode("utf-8", "replace") if boundary else b""
        closed = _read_multipart(data, marker, body)
        # Chromium leaves out the bytes of a file on disk, and still shows every other part.
        if not closed or not (action.body_whole or body.files):
            body.trouble = Trouble.PARTIAL
        return
    if not action.body_whole:
        body.trouble = Trouble.PARTIAL
    if content_type.startswith(_FILE_TYPES) and data and not data.lstrip().startswith((b"{", b"[")):
        _add_file("", "file", data, body)
        return
    data = _inflate(data)
    if len(data) > MAX_TEXT_BYTES:
        raise _TooLargeError
    text = _decode(data, content_type)
    if text is None:
        body.trouble = body.trouble or Trouble.BINARY
    elif text := text.strip("\ufeff \t\r\n\x00\x1e"):
        _read_text(text, content_type, body)


def _inflate(data: bytes) -> bytes:
    if not data.startswith((b"\x1f\x8b", b"\x78\x9c", b"\x78\x01", b"\x78\xda")):
        return data
    inflater = zlib.decompressobj(wbits=47)
    try:
        inflated = inflater.decompress(data, MAX_TEXT_BYTES + 1)
    except zlib.error:
        return data
    return inflated if len(inflated) > MAX_TEXT_BYTES or (inflater.eof and not inflater.unused_data) else data


def _decode(data: bytes, content_type: str) -> str | None:
    charset = _CHARSET.search(content_type)
    encoding = charset[1] if charset else "utf-8"
    if _CONTROL_BYTES.search(data.rstrip(b"\x00 \r\n")) and not encoding.startswith("utf-16"):
        return None
    for candidate in ("utf-8",) if encoding in ("punycode", "idna") else (encoding, "utf-8"):
        try:
            return data.decode(candidate)
        except (ValueError, LookupError):
            continue
    return None


def _read_text(text: str, content_type: str, body: Body) -> None:
    prefix = _SOCKET_IO_PREFIX.match(text)
    if _read_json(text[prefix.end() :] if prefix else text, "", body, 0):
        return
    if "graphql" in content_type:
        _add("query", text, body)
    elif text.startswith("<") and text.endswith(">"):
        for element in _XML_ELEMENT.finditer(text):
            _add(element[1], element[2].strip(), body)
    elif _FORM_START.match(text) or ("urlencoded" in content_type and not text.startswith(("{", "["))):
        _read_form(text if "urlencoded" in content_type or "&" in text else re.sub(r"\r?\n", "&", text), body)
    else:
        _add("", text, body)
        if "json" in content_type and text.startswith(("{", "[")):
            body.trouble = Trouble.PARTIAL


def _read_json(text: str, key: str, body: Body, depth: int) -> bool:
    """Reads one document, or several in a row (NDJSON, SignalR). False, with nothing added, if it is not JSON."""
    if not text.startswith(("{", "[")):
        return False
    documents, position = [], 0
    while position < len(text):
        try:
            document, position = _JSON.raw_decode(text, position)
        except ValueError:
            return False
        documents.append(document)
        while position < len(text) and text[position] in " \t\r\n\x1e":
            position += 1
    _flatten(documents[0] if len(documents) == 1 else documents, key, body, depth)
    return True


def _flatten(value: object, key: str, body: Body, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise _TooLargeError
    key = key[-_LONGEST_KEY:]
    if isinstance(value, str):
        _add_nested(key, value, body, depth)
    elif not isinstance(value, list):
        _add(key, json.dumps(value), body)
    elif not value:
        if key:
            _add(key, "", body)
    elif isinstance(value, _Members):
        for name, member in value:
            _flatten(member, f"{key}.{name}" if key else name, body, depth + 1)
    else:
        for index, item in enumerate(value):
            _flatten(item, f"{key}[{index}]" if isinstance(item, list) else key, body, depth + 1)


def _read_form(text: str, body: Body) -> None:
    for piece in text.split("&"):
        if piece:
            key, _, value = piece.partition("=")
            _add_nested(unquote_plus(key), unquote_plus(value), body, 0)


def _read_multipart(data: bytes, boundary: bytes, body: Body) -> bool:
    """True if the closing boundary was reached."""
    text_bytes = 0
    parts = (b"\n" + data).split(b"\n--" + boundary, MAX_PAIRS + 2)[1:]
    for index, part in enumerate(parts):
        if part.startswith(b"--"):
            return index == len(parts) - 1
        gap = re.search(rb"\r?\n\r?\n|\r?\n\r?\Z", part[:8192])
        if not gap:
            return False
        headers = part[: gap.start()].decode("utf-8", "replace")
        content = part[gap.end() :].removesuffix(b"\r")
        name, filename = _PART_NAME.search(headers), _PART_FILE.search(headers)
        key = (name[1] or name[2] or "") if name else ""
        # FormData names every Blob "blob", and a JSON one is the request itself.
        if filename and not (filename[1] == "blob" and content.startswith((b"{", b"["))):
            _add_file(key, filename[1] or filename[2] or "", content, body)
            continue
        text_bytes += len(content)
        if text_bytes > MAX_TEXT_BYTES:
            raise _TooLargeError
        _add_nested(key, content.decode("utf-8", "replace"), body, 0)
    return False


def _add_file(key: str, name: str, content: bytes, body: Body) -> None:
    if not name and not content:
        _add(key, "", body)
        return
    _add(key, f"{name} ({len(content):,} bytes)" if content else f"{name} (file)", body)
    body.files.append((key, hashlib.sha256(content).hexdigest()))


def _add_nested(key: str, value: str, body: Body, depth: int) -> None:
    """Forms and JSON often carry more JSON inside a string."""
    if not (value.startswith(('{"', "[{", '["', "[[", "{ ", "{\n")) and _read_json(value, key, body, depth + 1)):
        _add(key, value, body)


def _add(key: str, value: str, body: Body) -> None:
    if len(body.pairs) >= MAX_PAIRS:
        raise _TooLargeError
    body.pairs.append((key[-_LONGEST_KEY:], value))
