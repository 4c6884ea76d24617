"""Whether a form field holds a secret, something personal, or neither."""

import re
from enum import StrEnum
from functools import cache, lru_cache

from handrail_policies.actions import Field
from handrail_policies.redaction.findings import Sort
from handrail_policies.redaction.words import LETTER, UNSPACED, any_of, phrases, unaccented

MAX_DESCRIPTION_LENGTH = 300

_NOT_TYPED = frozenset({"submit", "button", "reset", "image", "checkbox", "radio", "range", "color", "file"})
_AUTOCOMPLETE = (
    (Sort.CARD, re.compile(r"\bcc-number\b")),
    (Sort.SECRET, re.compile(r"\b(?:(?:current|new)-password|one-time-code|cc-csc)\b")),
    (
        Sort.PERSONAL,
        re.compile(r"\b(?:(?:user|nick)?name|email|tel|address|postal-code|country|bday|sex|impp|cc-exp)\b"),
    ),
)
_WORD_BREAK = re.compile(rf"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{{2}})|(?<=[{UNSPACED}])(?=[A-Za-z])")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_WIDGET = re.compile(r"(?: (?:input|field|txt|textbox|ctrl|control))+$")
_NUMBERED = re.compile(r" (?:id|number|no|nr|ref|code)$")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_EXAMPLE_CARD = re.compile(r"(?:[\dxX•*]{4}[ -]){3}[\dxX•*]{4}")
_EXAMPLE_CONTACT = re.compile(r"\w@[\w-]+\.\w|^\+\d|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}")


class FieldClass(StrEnum):
    SECRET = "secret"
    PERSONAL = "personal"
    PLAIN = "plain"

    @classmethod
    def of(cls, sort: Sort | None) -> "FieldClass":
        return cls.PLAIN if sort is None else cls.PERSONAL if sort is Sort.PERSONAL else cls.SECRET


def classify_field(field: Field) -> FieldClass:
    """Judged by how the page describes the field, never by its value."""
    return FieldClass.of(sort_of_field(field))


def sort_of_field(field: Field) -> Sort | None:
    described = (field.type, field.autocomplete, field.name, field.id, field.label, field.placeholder)
    return _sort(*map(_shortened, described))


def names_a_reference(key: str) -> bool:
    """Whether a key such as `orderId` says that its value must stay readable."""
    return bool(_pattern("references", ending=True).search(_NUMBERED.sub("", _words(_shortened(key)))))


def _shortened(text: str) -> str:
    half = MAX_DESCRIPTION_LENGTH // 2
    return text if len(text) <= MAX_DESCRIPTION_LENGTH else f"{text[:half]} {text[-half:]}"


@lru_cache(maxsize=4096)
def _sort(kind: str, autocomplete: str, name: str, id_: str, label: str, placeholder: str) -> Sort | None:
    kind = kind.strip().lower()
    if kind == "password":
        return Sort.SECRET
    if kind in _NOT_TYPED:
        return None
    if kind == "email":
        return Sort.PERSONAL
    keys = [_WIDGET.sub("", _words(key)) for key in (name, id_)]
    captions = [_words(label), _words(placeholder)]
    by_key = _strongest([_sort_of_key(key) for key in keys])
    by_caption = _strongest([_sort_of_caption(caption, by_key) for caption in captions])
    declared = next((sort for sort, pattern in _AUTOCOMPLETE if pattern.search(autocomplete.lower())), None)
    if "new-password" in autocomplete and _strongest([by_key, by_caption]) is Sort.PERSONAL:
        declared = None  # sites write this on any field, to turn autofill off
    if declared in (Sort.CARD, Sort.SECRET):
        return declared
    sort = _strongest([by_key, by_caption, Sort.CARD if _EXAMPLE_CARD.fullmatch(placeholder) else None])
    if declared or sort in (Sort.CARD, Sort.SECRET):
        return sort or declared
    searches = kind == "search" or any(_pattern("searching").search(words) for words in keys + captions)
    # A shop finder's `search_postcode` still holds the person's own.
    if searches and not (by_key and (by_caption or _pattern("personal", ending=True).search(keys[0]))):
        return None
    if sort or _EXAMPLE_CONTACT.search(placeholder):
        return Sort.PERSONAL
    # Sites also use type=tel just for its keypad.
    counts = any(_pattern("plain_endings", ending=True).search(words) for words in keys + captions)
    return Sort.PERSONAL if kind == "tel" and not counts else None


def _strongest(sorts: list[Sort | None]) -> Sort | None:
    return max(filter(None, sorts), default=None)


def _sort_of_key(words: str) -> Sort | None:
    if _pattern("plain_endings", ending=True).search(words):
        return None
    if _pattern("secret_keys", ending=True).search(words):
        return Sort.SECRET
    if _pattern("contact_keys", ending=True).search(words):
        return Sort.PERSONAL
    personal = _pattern("personal_keys", ending=True).search(_pattern("harmless").sub("-", words))
    return _sort_of_words(words) or (Sort.PERSONAL if personal else None)


def _sort_of_caption(words: str, by_key: Sort | None) -> Sort | None:
    sort = _sort_of_words(words)
    if sort is Sort.SECRET and by_key is Sort.PERSONAL and _pattern("recovery").search(words):
        return Sort.PERSONAL if _pattern("personal").search(words) else sort
    if sort is Sort.PERSONAL and words.count(" ") < 3 and _pattern("plain_endings", ending=True).search(words):
        return None
    return sort or (Sort.PERSONAL if _pattern("personal_captions").fullmatch(words) else None)


def _sort_of_words(words: str) -> Sort | None:
    words = _pattern("harmless").sub("-", words)
    words, disguised = _pattern("personal_despite_appearances").subn("-", words)
    if _pattern("secret").search(words):
        return Sort.SECRET
    if _pattern("card").search(words):
        return Sort.CARD
    if disguised or _pattern("personal").search(words):
        return Sort.PERSONAL
    return Sort.CARD if _pattern("card_itself").search(words) else None


def _words(text: str) -> str:
    """`billingAddress[e-Mail2]` becomes `billing address e mail`."""
    return _NOT_LETTERS.sub(" ", unaccented(_WORD_BREAK.sub(" ", text).lower())).strip()


@cache
def _pattern(table: str, *, ending: bool = False) -> re.Pattern[str]:
    groups: dict[tuple[bool, bool], list[str]] = {}
    for phrase in phrases("fields", table):
        anywhere = bool(_UNSPACED.search(phrase))
        groups.setdefault((anywhere or phrase[0] == "*", anywhere or phrase[-1] == "*"), []).append(_words(phrase))
    branches = (
        ("" if open_start else f"(?<!{LETTER})") + any_of(words, space=" ?") + ("" if open_end else f"(?!{LETTER})")
        for (open_start, open_end), words in groups.items()
    )
    return re.compile(f"(?:{'|'.join(branches)}){'$' if ending else ''}")
