"""Email addresses, phone numbers and IP addresses in free text."""

import ipaddress
import re
from collections.abc import Iterator

from handrail_policies.redaction.cues import Cues
from handrail_policies.redaction.findings import Finding
from handrail_policies.redaction.words import UNSPACED

_ALNUM = rf"[^\W{UNSPACED}]"
_DOMAIN = re.compile(
    rf"(?:@| ?[\[(]at[\])] ?)(?:(?:{_ALNUM}|-){{1,63}}+(?:\.| ?[\[(]dot[\])] ?)){{1,6}}([A-Za-z]{{2,24}})"
)
_MAILBOX_BACKWARDS = re.compile(rf"(?:{_ALNUM}|[.%+'-]){{0,63}}{_ALNUM}|[{UNSPACED}]{{1,4}}")
_PICTURES = frozenset({"png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "js", "css"})

_IPV4 = re.compile(r"(?<![0-9A-Za-z])(?<![0-9]\.)(?:[0-9]{1,3}\.){3}[0-9]{1,3}(?![0-9]|\.[0-9])")
_IPV6 = re.compile(r"(?<![0-9A-Za-z])(?:[0-9A-Fa-f]{0,4}:){2,7}[0-9A-Fa-f]{0,4}(?![0-9A-Za-z])")
_PRODUCT_VERSION = re.compile(r"[A-Z][a-z]{2,12}/\Z")

_NUMBER = re.compile(
    r"(?<![0-9])(?:\(?\+ ?)?\(?(?:0[0-9]{2,4} ?/ ?(?=[0-9]{3}))?"
    r"[0-9]++(?>(?:(?:[ .-]|\)[ .-]?|[ .-]?\(| - )[0-9]++)*)"
    r"(?P<extension> ?(?:x|ext\.? ?)[0-9]{1,6})?"
)
_CHINESE_MOBILE = re.compile(
    r"(?<![0-9])(?<![0-9]\.)(?:(?:\(?\+|00)?86\)?[ -]?)?1[3-9][0-9]"
    r"(?:[ .-]?[0-9]{4}[ .-]?[0-9]{4}|[ -][0-9]{3}[ -][0-9]{5})(?![0-9]|\.[0-9])"
)
_NORTH_AMERICAN = re.compile(
    r"(?<![0-9A-Za-z-])(?:(?:\+?1|001)[ .-]?)?"
    r"(?:\([0-9]{3}\) ?[0-9]{3}[ .-]?|[2-9][0-9]{2}([ .-])[0-9]{3}\1)[0-9]{4}(?:x[0-9]{1,6})?(?![0-9]|-[0-9])"
)
_WITH_TRUNK_ZERO = re.compile(r"\(?0[0-9]{1,4}(?:\)[ .-]?|[ .-]| ?/ ?)[0-9]{2,8}(?:[ .-][0-9]{2,6}){0,4}|07[0-9]{9}")
_WITH_AREA_CODE = re.compile(r"\([0-9]{2,4}\) ?[0-9]{3,5}[ -][0-9]{3,4}")
_DATE_OR_PRICE = re.compile(
    r"(?:(?:19|20)\d\d[.-][01]?\d[.-][0-3]?\d|[0-3]?\d[.-][0-3]?\d[.-](?:19|20)\d\d"
    r"|\d\d[.-]\d\d[.-]\d\d(?= |$))(?: .*)?"
    r"|[\d ]+\.\d\d?|(?:19|20)\d\d ?- ?(?:19|20)\d\d|\d\d?\.\d\d ?- ?\d\d?\.\d\d"
)
_QUANTITY_BEFORE = re.compile(r"(?:[$€£¥￥#]|\d[,:/]|[A-Za-z]-) ?\Z")
_QUANTITY_AFTER = re.compile(r"[,:/]\d\d?(?!\d)| ?(?:[€%元円₽]|(?:USD|EUR|GBP|kr|zł)\b)|[A-Za-z]")


def find_emails(text: str) -> Iterator[Finding]:
    for domain in _DOMAIN.finditer(text):
        mailbox = _MAILBOX_BACKWARDS.match(text[max(0, domain.start() - 64) : domain.start()][::-1])
        if mailbox and domain[1].lower() not in _PICTURES:
            yield Finding(domain.start() - mailbox.end(), domain.end())


def find_ip_addresses(text: str, cues: Cues) -> Iterator[Finding]:
    for pattern, mark in ((_IPV4, "."), (_IPV6, ":")):
        for match in pattern.finditer(text) if mark in text else ():
            try:
                address = ipaddress.ip_address(match[0])
            except ValueError:
                continue
            start = match.start()
            is_version = cues.label_of(start) == "reference" or _PRODUCT_VERSION.search(text, max(0, start - 14), start)
            if not (address.is_loopback or address.is_unspecified or is_version) and len(match[0]) >= 7:
                yield Finding(*match.span())


def find_phones(text: str, cues: Cues) -> Iterator[Finding]:
    for pattern in (_CHINESE_MOBILE, _NORTH_AMERICAN):
        for match in pattern.finditer(text):
            start = match.start()
            if cues.label_of(start) != "reference" and text[start - 1 : start] not in tuple("$€£¥￥#"):
                yield Finding(*match.span())
    for match in _NUMBER.finditer(text):
        if len(match[0]) >= 7 and _is_phone(text, match, cues):
            unclosed = match[0][0] == "(" and ")" not in match[0]
            yield Finding(match.start() + unclosed, match.end())


def _is_phone(text: str, match: re.Match[str], cues: Cues) -> bool:
    start, end = match.span()
    number = match[0].removesuffix(match["extension"] or "")
    number = number if ")" in number else number.lstrip("(")
    digits = sum(map(str.isdigit, number))
    label = cues.label_of(start)
    if not 6 <= digits <= 17 or label == "reference" or _QUANTITY_AFTER.match(text, end):
        return False
    if "+" in number:
        is_offset = text[start - 1 : start].isdigit() or _DATE_OR_PRICE.fullmatch(number.lstrip("(+ "))
        return digits >= 8 and (label == "phone" or not is_offset)
    if _DATE_OR_PRICE.fullmatch(number) or _QUANTITY_BEFORE.search(text, max(0, start - 3), start):
        return False
    if label == "phone":
        return digits >= 7 or not number.isdigit()
    if text[start - 1 : start].isascii() and text[start - 1 : start].isalpha():
        return False
    if (9 <= digits <= 13 and _WITH_TRUNK_ZERO.fullmatch(number)) or _WITH_AREA_CODE.fullmatch(number):
        return True
    return digits >= 7 and (cues.near(start, "phone", 40) or cues.follows(end, "phone"))
