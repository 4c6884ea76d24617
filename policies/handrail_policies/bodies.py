"""Unpacks and decodes a request's body, and reads it into flat (key, value) pairs or says why it cannot."""

import hashlib
import html
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from urllib.parse import unquote_plus

import json5
import webencodings
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, FormParser, parse_options_header

from handrail_policies.actions import Action
from handrail_policies.compression import Compression, deflate, inflate
from handrail_policies.sites import query_of

MAX_TEXT_BYTES = 2_000_000  # files in an upload do not count
MAX_PAIRS = 20_000
MAX_DEPTH = 40
_LONGEST_KEY = 200
_LONGEST_LOOSE_JSON = 2000  # its parser is slow
_MOST_PACKED_FILES = 8

_FIRST_BOUNDARY = re.compile(rb"--([\x21-\x7e]{1,200})\r\n(?i:content-)")
_REFERENCE = re.compile(r"&#\d{2,7};")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a]")
_FORM_START = re.compile(r"[^\s=&{<]{1,300}=")
_SEMICOLON = re.compile(r";(?=[\w.\[\]-]{1,60}(?:[=;]|$))")  # some sites part their queries with it
_SOCKET_IO_PREFIX = re.compile(r"\d{1,12}(?:/[\w/-]{0,100},\d{0,12})?(?=[\[{])")
_XML_ELEMENT = re.compile(r"<(?:[\w.-]{1,60}:)?([\w.-]{1,100})(?![\w.:-])[^<>]*>([^<]*)")
_FILE_TYPES = ("image/", "video/", "audio/", "font/", "application/pdf", "application/zip", "application/vnd.openxml")


class Trouble(StrEnum):
    PARTIAL = "partial"
    OVERSIZED = "oversized"
    BINARY = "binary"


@dataclass
class Body:
    """Nested keys read `order.items[0].id`. A list of plain values repeats its key."""

    pairs: list[tuple[str, str]] = field(default_factory=list)
    files: list[tuple[str, str]] = field(default_factory=list)  # key and SHA-256
    trouble: Trouble | None = None
    encoding: str = "utf-8"  # Python's name for it
    data: bytes = field(default=b"", repr=False)  # unpacked, as far as it can be
    compression: Compression | None = None
    packed_files: list[bytes] = field(default_factory=list, repr=False)  # an upload's compressed parts

    @cached_property
    def text(self) -> str:
        """All that it holds, for searching, whatever the trouble. What is no text is replaced."""
        unpacked = (inflate(content).data for content in self.packed_files[:_MOST_PACKED_FILES])
        text = b"\n".join([self.data, *unpacked]).decode(self.encoding, "replace")
        if self.encoding == "utf-8":
            return text
        # Whoever searches it takes percent-escapes for UTF-8, so the true reading follows.
        read = _without_references(unquote_plus(text, self.encoding))
        return text if read == text else f"{text}\n{read}"

    def packed(self, data: bytes) -> bytes:
        """Other data, compressed as this was."""
        return deflate(data, self.compression)


class _TooLargeError(Exception):
    pass


class _Members(list[tuple[str, object]]):
    """A JSON object that keeps repeated keys, since servers differ on which one counts."""


_JSON = json.JSONDecoder(object_pairs_hook=_Members, parse_float=str, parse_int=str, parse_constant=str, strict=False)


def read_pairs(action: Action) -> tuple[tuple[str, str], ...]:
    """What can be read of the body. Text with no structure is one pair with an empty key."""
    return tuple(read_body(action).pairs)


def read_body(action: Action) -> Body:
    return action.read_once("body", lambda _: _filled(action, action.content_type, _read))


def read_query(action: Action) -> Body:
    return action.read_once("query", lambda _: _filled(action, "", _read_query))


def _encoding_of(label: str) -> str:
    """Python's name for an encoding that a page or a header names. Like a browser, it ignores one that is unknown."""
    found = webencodings.lookup(label) if label.isascii() else None
    return "utf-8" if found is None or found.name in ("replacement", "x-user-defined") else str(found.codec_info.name)


def _filled(action: Action, content_type: str, read: Callable[[Action, Body], None]) -> Body:
    of_page = "" if _encoding_of(action.charset).startswith("utf-16") else action.charset  # such a page sends UTF-8
    body = Body(encoding=_encoding_of(_option(content_type, b"charset").decode("latin-1") or of_page))
    try:
        read(action, body)
    except (_TooLargeError, RecursionError):
        body.trouble = Trouble.OVERSIZED
    return body


def _option(content_type: str, name: bytes) -> bytes:
    return parse_options_header(content_type[:1000].encode("latin-1", "replace"))[1].get(name, b"")


def _read_query(action: Action, body: Body) -> None:
    query = query_of(action.url)
    body.data = query.encode(body.encoding, "xmlcharrefreplace")
    text = query[:MAX_TEXT_BYTES]
    _read_form(text if "&" in text else _SEMICOLON.sub("&", text), body)


def _read(action: Action, body: Body) -> None:
    inflated, content_type = inflate(action.body), action.content_type.lower()
    data = body.data = inflated.data
    body.compression = inflated.compression
    if not inflated.whole:
        body.trouble = Trouble.BINARY
    # Without the header, the first line of a multipart body names its boundary.
    opening = _FIRST_BOUNDARY.match(data)
    if data and (boundary := opening[1] if opening else _option(action.content_type, b"boundary")):
        closed = _read_multipart(data, boundary, body)
        # Chromium leaves out the bytes of a file on disk, and still shows every other part.
        if not closed or not (action.body_whole or body.files):
            body.trouble = Trouble.PARTIAL
        return
    if not action.body_whole:
        body.trouble = Trouble.PARTIAL
    if content_type.startswith(_FILE_TYPES) and data and not data.lstrip().startswith((b"{", b"[")):
        _add_file("", "file", action.body, body)
        return
    if len(data) > MAX_TEXT_BYTES:
        raise _TooLargeError
    text = data.decode(body.encoding, "replace").strip("\ufeff \t\r\n\x00\x1e")
    if _CONTROLS.search(text) or ("\ufffd" in text and text.encode(body.encoding, "replace") not in data):
        body.trouble = body.trouble or Trouble.BINARY
    elif text and inflated.whole:
        _read_text(text, content_type, body)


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
    elif "json" in content_type and text.startswith(("{", "[")):
        _read_loose_json(text, body)
    else:
        _add("", text, body)


def _read_loose_json(text: str, body: Body) -> None:
    """Older sites write it by hand, with single quotes or bare keys, and their servers take that."""
    if len(text) <= _LONGEST_LOOSE_JSON:
        with suppress(ValueError):
            return _flatten(json5.loads(text, object_pairs_hook=_Members, parse_float=str), "", body, 0)
    body.trouble = Trouble.PARTIAL
    return _add("", text, body)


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
            _add_field(unquote_plus(key, body.encoding), unquote_plus(value, body.encoding), body)


def _read_multipart(data: bytes, boundary: bytes, body: Body) -> bool:
    """True if it runs from the first boundary to the closing one, with nothing around them."""
    room = MAX_TEXT_BYTES

    def text(raw: bytes | None) -> str:
        nonlocal room
        if (room := room - len(raw or b"")) < 0:
            raise _TooLargeError
        return (raw or b"").decode(body.encoding, "replace")

    def on_field(part: Field) -> None:
        _add_field(text(part.field_name), text(part.value), body)

    def on_file(part: File) -> None:
        part.file_object.seek(0)
        content = part.file_object.read()
        if content.startswith((b"\x1f\x8b", b"\x78")):
            body.packed_files.append(content)
        # FormData names every Blob "blob", and a JSON one is the request itself.
        if part.file_name == b"blob" and content.startswith((b"{", b"[")):
            _add_field(text(part.field_name), text(content), body)
        else:
            _add_file(text(part.field_name), text(part.file_name), content, body)

    in_memory = {"MAX_MEMORY_FILE_SIZE": len(data) + 1}  # an upload must never be spooled to disk
    try:
        FormParser("multipart/form-data", on_field, on_file, boundary=boundary, config=in_memory).write(data)
    except (FormParserError, ValueError):
        return False
    parts, closing, rest = data.partition(b"--" + boundary + b"--")
    return (parts + closing).startswith(b"--" + boundary) and bool(closing) and not rest.strip()


def _add_field(key: str, value: str, body: Body) -> None:
    _add_nested(key, value if body.encoding == "utf-8" else _without_references(value), body, 0)


def _without_references(text: str) -> str:
    """A form writes what its encoding lacks as &#20013;."""
    return _REFERENCE.sub(lambda found: html.unescape(found[0]), text)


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
