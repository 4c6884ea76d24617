"""Turns real values back into their stand-ins, in what a site replies and in what an agent is told."""

import html
import json
import re
from collections.abc import Iterable
from functools import partial
from urllib.parse import quote

from handrail.wallet.items import Card, Item, Password
from handrail.wallet.swapping import CODE_KEY, EXPIRY_KEY, expiry_shaped, shaped

_GAP = r"(?:[ .+\xa0-]|%20|&nbsp;|\\u00a0){0,3}"
_TAG = re.compile(
    r"<input\b[^<>]{0,2000}>|<select\b[^<>]{0,2000}>(?>(?:(?!</?select).){0,20000})", re.IGNORECASE | re.DOTALL
)
_NAME = re.compile(r"""\b(?:name|id|autocomplete|type)=["']?([^"'\s>]+)""", re.IGNORECASE)
_VALUE = re.compile(r"""(?<![\w-])(value=["']?)([^"'<>]*?)(?=["'>]|\s+[\w-]+=)""", re.IGNORECASE)
_CHOSEN = re.compile(r"""(<option\b[^<>]*?)\sselected(?:=["']?\w*["']?)?([^<>]*>)""", re.IGNORECASE)
# A key or a caption, then markup or punctuation, then a short value.
_CAPTIONED = re.compile(
    r"""(?<![^\W\d])((?:[^\W\d][\w-]{0,30}+ ?){1,2}+)"""
    r"""((?>(?:[\s"':=\\\]]|%5D|</?\w[^<>]{0,200}>){0,12}))(\d{1,4}(?: ?[/-] ?\d{2,4})?)(?![\w.,]\d|\w)"""
)
_PASSWORD_KEY = r"""(?i:pass\w{0,6}|pwd|pin)(?:[\s"':=\\]|</?\w[^<>]{0,200}>|value){1,12}"""


class Echoes:
    def __init__(self, items: Iterable[Item]) -> None:
        listed = list(items)
        self._cards = [(card, re.compile(_GAP.join(card.real.number))) for card in listed if isinstance(card, Card)]
        self._passwords = [(item, _spellings(item.real)) for item in listed if isinstance(item, Password)]

    def __bool__(self) -> bool:
        return bool(self._cards or self._passwords)

    def in_any(self, text: str) -> str:
        """For text of any kind, JSON too. Only what cannot stand there by chance is changed."""
        for card, pattern in self._cards:
            if card.real.number[:4] in text:
                text = pattern.sub(partial(_regrouped, card.stand_in.number), text)
        for item, spellings in self._passwords:
            if _is_distinct(item.real):
                for spelling in spellings:
                    text = text.replace(spelling, item.stand_in)
        return text

    def in_reply(self, text: str, lent: Iterable[Item]) -> str:
        """From a site that was given `lent`. Short values are known by the key or caption beside them."""
        for item in lent:
            if isinstance(item, Card):
                text = _TAG.sub(partial(_in_field, item), _CAPTIONED.sub(partial(_beside_caption, item), text))
                continue
            any_spelling = "|".join(map(re.escape, _spellings(item.real)))
            if _is_distinct(item.real):
                text = re.sub(any_spelling, item.stand_in, text)
            else:
                beside = rf"""({_PASSWORD_KEY})(?<!type=")(?<!name=")(?<!id=")(?:{any_spelling})(?![\w-]|"\s*:)"""
                text = re.sub(beside, rf"\g<1>{item.stand_in}", text)
        # Two items may hold one number, and the page must get back the stand-in that it sent.
        return self.in_any(Echoes(lent).in_any(text))


def _is_distinct(password: str) -> bool:
    """A word or a number also stands in pages for other reasons, and changing it there would give it away."""
    return len(password) >= 8 and not password.isdecimal() and not (password.isalpha() and len(password) < 14)


def _spellings(password: str) -> list[str]:
    escaped, in_url = html.escape(password), quote(password, safe="")
    in_html = [escaped.replace("&#x27;", mark) for mark in ("&#x27;", "&#39;", "&#039;", "'")]
    in_html += [html.escape(password, quote=False), in_html[1].replace("&quot;", "&#34;")]
    in_json = [json.dumps(password, ensure_ascii=plain)[1:-1] for plain in (True, False)]
    in_json += [in_json[0].replace("/", "\\/"), re.sub("[<>&]", lambda mark: f"\\u{ord(mark[0]):04x}", in_json[1])]
    plain = [password, *in_html, *in_json, in_url, in_url.replace("%20", "+"), quote(password, safe="!'()*")]
    return sorted({*plain, *(json.dumps(each)[1:-1] for each in plain)}, key=len, reverse=True)


def _regrouped(stand_in: str, found: re.Match[str]) -> str:
    remaining = iter(stand_in)
    return re.sub(r"%20|\\u00a0|\d", lambda part: next(remaining) if len(part[0]) == 1 else part[0], found[0])


def _turned_back(card: Card, words: Iterable[str], value: str) -> str:
    real, stand_in = card.real, card.stand_in
    for word in words:
        if value and value == real.cvc and CODE_KEY.search(word):
            return stand_in.cvc
        if EXPIRY_KEY.search(word) and (expiry := expiry_shaped(real, stand_in, value)):
            return expiry
        if len(value) >= 4 and re.search("card|cc|pan", word, re.IGNORECASE) and (group := re.search(r"\d$", word)):
            start = 4 * (int(group[0]) - 1)
            if real.number[start : start + len(value)] == value and "last" not in word.lower():
                return shaped(stand_in.number[start:], value)
    return value


def _beside_caption(card: Card, found: re.Match[str]) -> str:
    value = _turned_back(card, [found[1].strip()], found[3])
    is_json_number = value != found[3] and re.fullmatch(r'\\*"\s*:\s*', found[2])
    return found[1] + found[2] + (value.lstrip("0") if is_json_number else value)


def _in_field(card: Card, tag: re.Match[str]) -> str:
    text = tag[0]
    words = _NAME.findall(text.partition(">")[0])
    if text[1] in "iI":
        return _VALUE.sub(lambda value: value[1] + _turned_back(card, words, value[2]), text)
    chosen = _CHOSEN.search(text)
    value = _VALUE.search(chosen[0]) if chosen else None
    if not chosen or not value or (other := _turned_back(card, words, value[2])) == value[2]:
        return text
    cleared = text.replace(chosen[0], chosen[1] + chosen[2])
    return (
        re.sub(rf"""value=(["']?)(?:0?{int(other)})\1(?=[\s>])""", r"\g<0> selected", cleared, count=1)
        if other.isdecimal()
        else cleared
    )
