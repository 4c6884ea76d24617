"""The phrases of `words.toml`, compiled on first use."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any

# Not \b: a Latin word may touch a Chinese character, and a label such as "no." its number.
_LETTER = "a-zà-öø-ÿ"
_QUOTES = str.maketrans("’‘‐‑", "''--")


def plain(text: str) -> str:
    """One spelling for widths, quotes and spaces. Letter case is kept, since references have one."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_QUOTES).split())


def key(text: str) -> str:
    """What is left to compare when the same words are laid out in two ways."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


@cache
def _languages() -> list[dict[str, Any]]:
    return list(tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8")).values())


@cache
def phrases(kind: str) -> re.Pattern[str]:
    """Matches any language's phrase of that kind, in lower-case text."""
    spaced: list[str] = []
    unspaced: list[str] = []
    for language in _languages():
        for entry in language.get(kind, ()):
            for name, part in language["parts"].items():
                entry = entry.replace(f"{{{name}}}", f"(?:{'|'.join(part)})")
            (spaced if language["spaced"] else unspaced).append(entry)
    branches = [f"(?<![{_LETTER}])(?:{'|'.join(spaced)})(?:(?![{_LETTER}])|(?<=[#.]))"] if spaced else []
    if unspaced:
        branches.append(f"(?=[\u3040-\u9fff])(?:{'|'.join(unspaced)})")
    return re.compile("|".join(branches))


def says(kind: str, text: str) -> bool:
    return bool(phrases(kind).search(lower(plain(text[:1000]))))


def lower(text: str) -> str:
    """Lower case of the same length, so that positions carry over."""
    return text.replace("İ", "i").lower()
