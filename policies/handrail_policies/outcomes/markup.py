"""Turn a reply's body into the lines that a person would see."""

import codecs
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from html.parser import HTMLParser

from handrail_policies.outcomes.evidence import MAX_BODY_BYTES, MAX_TAGS, Reply


class Place(Enum):
    FURNITURE = auto()  # navigation, links and controls, which name things and report nothing
    BODY = auto()
    HEADING = auto()
    MESSAGE = auto()
    SUCCESS = auto()  # a message that is styled as one
    ERROR = auto()


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    place: Place


@dataclass(slots=True)
class Page:
    lines: list[Line] = field(default_factory=list)
    invalid_fields: int = 0


_BOMS = ((codecs.BOM_UTF8, "utf-8-sig"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))
_CHARSET = re.compile(r"""(?:charset|encoding) ?= ?["']?([\w-]{1,30})""", re.I)
# Browsers read these labels as the wider encodings. Others, such as punycode, are no web encodings.
_WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "iso8859-1": "cp1252", "ascii": "cp1252"}
_WEB_ENCODINGS = ("utf-8", "utf-16", "iso", "cp", "gb", "big5", "euc", "koi8")


def decode(reply: Reply) -> str:
    body = reply.body[:MAX_BODY_BYTES]
    for mark, encoding in _BOMS:
        if body.startswith(mark):
            return body.decode(encoding, "replace")
    head = body[:2048].decode("latin-1") if body[:200].lstrip().startswith(b"<") else ""
    for source in (reply.headers.get("content-type", "")[:200], head):
        if label := _CHARSET.search(source):
            with suppress(LookupError, ValueError):
                name = codecs.lookup(label[1]).name
                if (name := _WIDER.get(name, name)).startswith(_WEB_ENCODINGS):
                    return body.decode(name, "replace")
    return body.decode("utf-8", "replace")


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_VOID = _names("area base br col embed hr img input link meta source track wbr")
_UNSEEN = _names("script style template noscript title svg textarea select datalist iframe")
_INLINE = _names("a abbr b bdi code em font i img kbd mark q s samp small span strong sub sup time u var wbr")
_FURNITURE = _names("nav footer button label summary th")
_HIDING_CLASSES = _names("hidden hide d-none is-hidden invisible modal")
_SHOWING_CLASS = re.compile(r"^(?:show|in|open|is-active|d-\w\w-(?!none)\w+|\w\w:(?:block|flex|grid|inline\S*))$")
_HIDING_STYLE = re.compile(r"display ?: ?none|visibility ?: ?hidden")
_BOXES = _names("alert toast flash notice notification snackbar message messages messagelist msg banner callout")
# "field-error" and "error-message" hold an error; "error-boundary" and "has-error" only surround one.
_ERROR_CLASS = re.compile(
    r"(?:errors?|failure)(?:[-_]{0,2}(?:list|note|message|msg|text|summary|box|block|explanation)s?)?$|invalid-feedback"
)


@dataclass(frozen=True, slots=True)
class _Element:
    tag: str = ""
    place: Place = Place.BODY
    unseen: bool = False
    link: bool = False


def _is_unseen(tag: str, attributes: dict[str, str], classes: list[str]) -> bool:
    style = attributes.get("style", "")
    return bool(
        tag in _UNSEEN
        or "hidden" in attributes
        or attributes.get("aria-hidden") == "true"
        or (tag == "dialog" and "open" not in attributes)
        or _HIDING_STYLE.search(style)
        or (_HIDING_CLASSES.intersection(classes) and not any(map(_SHOWING_CLASS.match, classes)))
    )


def _place(tag: str, attributes: dict[str, str], classes: list[str], around: Place) -> Place:
    if tag in _FURNITURE or attributes.get("role") in ("navigation", "contentinfo", "button"):
        return Place.FURNITURE
    if attributes and tag not in ("html", "body", "main", "form", "a"):
        words = set(re.split(r"[-_ ]+", " ".join(classes)))
        # "has-error" marks a whole row; "text-success" and "btn-danger" are only colours.
        if not words & {"has", "no", "with", "btn", "badge"}:
            if any(map(_ERROR_CLASS.search, classes)) or ("danger" in words and words & _BOXES):
                return Place.ERROR
            if "success" in classes or ("success" in words and words & _BOXES):
                return Place.SUCCESS
        live = attributes.get("role") in ("alert", "status") or attributes.get("aria-live") in ("polite", "assertive")
        if (live or words & (_BOXES - {"banner", "message", "messages"})) and around not in (
            Place.ERROR,
            Place.SUCCESS,
        ):
            return Place.MESSAGE
    return Place.HEADING if tag in ("h1", "h2") and around is Place.BODY else around


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.page = Page()
        self._open = [_Element()]
        self._open_tags: Counter[str] = Counter()
        self._pieces: list[str] = []
        self._only_links = True

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: (value or "").lower() for name, value in attrs}
        classes = attributes.get("class", "").split()
        around = self._open[-1]
        if tag in ("p", "li", "td", "dd", "dt") and around.tag == tag:
            self.handle_endtag(tag)
            around = self._open[-1]
        unseen = around.unseen or _is_unseen(tag, attributes, classes)
        # Bootstrap ships these with every field, and shows them after an invalid one.
        unseen |= "invalid-feedback" in classes and "d-block" not in classes and not self.page.invalid_fields
        place = _place(tag, attributes, classes, around.place)
        if tag in ("input", "select", "textarea") and not around.unseen:
            self.page.invalid_fields += attributes.get("aria-invalid") == "true" or "is-invalid" in classes
        if tag not in _INLINE or place is not around.place:
            self.end_line()
        if tag not in _VOID:
            self._open.append(_Element(tag, place, unseen, around.link or tag == "a"))
            self._open_tags[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        while self._open_tags[tag]:
            if self._open[-1].tag not in _INLINE or self._open[-1].place is not self._open[-2].place:
                self.end_line()
            closed = self._open.pop().tag
            self._open_tags[closed] -= 1
            if closed == tag:
                return

    def handle_data(self, data: str) -> None:
        if not self._open[-1].unseen:
            self._pieces.append(data)
            self._only_links &= self._open[-1].link or data.isspace()

    def end_line(self) -> None:
        if text := " ".join("".join(self._pieces).split()):
            self.page.lines.append(Line(text, Place.FURNITURE if self._only_links else self._open[-1].place))
        self._pieces.clear()
        self._only_links = True


def read_html(text: str) -> Page:
    reader = _Reader()
    # Never `close()`: on unfinished tags it takes quadratic time in some Pythons. The added tag flushes instead.
    with suppress(AssertionError, ValueError):  # the parser's answers to a bad "<![" and to an endless "&#123…"
        reader.feed("<".join(text.split("<", MAX_TAGS)[:MAX_TAGS]) + "<br>")
    reader.end_line()
    return reader.page
