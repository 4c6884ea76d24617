"""The word lists in `data/`, read on first use."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

HAN = "\u3400-\u9fff"
# Scripts that put no space between words, or none before a particle.
UNSPACED = f"\u0e00-\u0e7f\u3040-\u30ff{HAN}\uac00-\ud7af"
LETTER = rf"[^\W\d_{UNSPACED}]"

_ACCENTS = re.compile("[\u0300-\u036f]")
_INFLECTION = re.compile(r"(?:e?s|e?d|ing|(?<=....)ly)$")
_STROKED = str.maketrans({"ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "ı": "i"})


def _read(name: str) -> str:
    return (files("handrail_policies.redaction") / "data" / name).read_text(encoding="utf-8")


@cache
def word_list(name: str) -> frozenset[str]:
    lines = _read(f"{name}.txt").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


@cache
def _tables(name: str) -> dict[str, Any]:
    return tomllib.loads(_read(f"{name}.toml"))


def table_names(name: str) -> list[str]:
    return list(_tables(name))


def phrases(name: str, table: str) -> list[str]:
    """A table's comma-separated phrases, from all its languages."""
    found = (" ".join(phrase.split()) for row in _tables(name)[table].values() for phrase in row.split(","))
    return list(dict.fromkeys(phrase for phrase in found if phrase))


def any_of(words: Iterable[str], *, space: str = " ") -> str:
    """A pattern for the longest of these words. Shared beginnings are tried once, so long lists stay quick."""
    rests: dict[str, list[str]] = {}
    optional = False
    for word in sorted(set(words)):
        if word:
            rests.setdefault(word[0], []).append(word[1:])
        else:
            optional = True
    if not rests:
        return "" if optional else "(?!)"
    branches = [
        (space if first == " " else re.escape(first)) + any_of(rest, space=space) for first, rest in rests.items()
    ]
    if len(branches) == 1 and not optional:
        return branches[0]
    return f"(?:{'|'.join(branches)}){'?' if optional else ''}"


def lower(text: str) -> str:
    """Lower case that keeps every offset."""
    return text.replace("İ", "i").lower()


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


def is_ordinary(word: str) -> bool:
    """Whether a lower-case word is an everyday one, in any of its forms."""
    ordinary = word_list("ordinary")
    if word in ordinary or word in word_list("function_words"):
        return True
    stem = _INFLECTION.sub("", word)
    return len(stem) > 2 and stem != word and (stem in ordinary or stem + "e" in ordinary)
