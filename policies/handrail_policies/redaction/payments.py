"""Card numbers and IBANs in free text."""

import re
from collections.abc import Iterator

from handrail_policies.redaction.checksums import is_iban, is_whole_card, luhn
from handrail_policies.redaction.cues import Cues
from handrail_policies.redaction.findings import Finding, Sort
from handrail_policies.redaction.identifiers import is_whole_chinese_id

_IBAN_START = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{2}[0-9]{2}(?=(?:[ -]?[A-Za-z0-9]){11})")
_IBAN_GROUPS = re.compile(r"[A-Za-z0-9]{15,34}+|[A-Za-z0-9]{4}(?:[ -][A-Za-z0-9]{1,12}+){1,8}")
_IBAN_GROUP = re.compile(r"[A-Za-z0-9]+")
_RUN = re.compile(r"[0-9](?>(?:(?:[ .\t\n-]|  | - )?[0-9]){11,})")
_GROUP = re.compile(r"[0-9]+")
_ISSUED = re.compile(r"(?:2[2-7]|[3-6]\d|8[12])\d{11,17}|(?:1800|2131)\d{11}")
_FRACTION = re.compile(r"(?<=\d\.)\d{12}")
_MAJOR_BRAND = re.compile(r"4|5[1-5]|2[2-7]|3[457]|6[025]")


def find_payment_numbers(text: str, cues: Cues) -> Iterator[Finding]:
    ibans = list(_ibans(text))
    yield from ibans
    in_iban = {position for iban in ibans for position in range(iban.start, iban.end)}
    for run in _RUN.finditer(text):
        groups = [group for group in _GROUP.finditer(text, *run.span()) if group.start() not in in_iban]
        first = 0
        while first < len(groups):
            count = _groups_in_card(text, groups, first, cues)
            if count:
                yield Finding(groups[first].start(), groups[first + count - 1].end(), Sort.CARD)
            first += count or 1


def _ibans(text: str) -> Iterator[Finding]:
    for start in _IBAN_START.finditer(text):
        candidate = _IBAN_GROUPS.match(text, start.start())
        compact, end = "", 0
        for group in _IBAN_GROUP.finditer(text, *candidate.span()) if candidate else ():
            compact += group[0]
            is_word = group[0].isalpha() and not group[0].isupper()
            if not is_word and is_iban(compact) and sum(map(str.isdigit, compact)) >= 8:
                end = group.end()
        if end:
            yield Finding(start.start(), end)


def _groups_in_card(text: str, groups: list[re.Match[str]], first: int, cues: Cues) -> int:
    """How many groups of digits, from this one on, make a card number. An expiry date may follow in the same run."""
    start = groups[first].start()
    if first == 0 and 6 <= len(groups) <= 19 and is_whole_card("".join(group[0] for group in groups)):
        return len(groups)
    if len(groups[first][0]) < 4:
        return 0
    candidates, digits = [], ""
    for count, group in enumerate(groups[first : first + 5], start=1):
        digits += group[0]
        if 12 <= len(digits) <= 19:
            candidates.append((count, digits))
        if len(group[0]) < 4:
            break
    if not candidates or (first <= 1 and _FRACTION.match(text, start)):
        return 0
    label = cues.label_of(start)
    glued = text[start - 1 : start].isascii() and text[start - 1 : start].isalpha()
    # Sixteen digits are likelier than nineteen: the three after them are often the security code.
    for count, digits in sorted(candidates, key=lambda each: (not is_whole_card(each[1]), each[0])):
        if text[start - 1 : start] == "+" and len(digits) < 16 and text[start - 2 : start - 1] in ("", " ", ":"):
            continue
        if not luhn(digits) or is_whole_chinese_id(digits):
            continue
        if label == "reference" or glued:
            if is_whole_card(digits) and _MAJOR_BRAND.match(digits):
                return count
        elif _ISSUED.fullmatch(digits) or cues.near(start, "card", 40):
            return count
    # A mistyped number gives away nearly all of the real one.
    count, digits = candidates[-1]
    looks_like_one = len(groups) == count == 4 and len(digits) == 16 and _MAJOR_BRAND.match(digits)
    union_pay = digits.startswith("62") and len(digits) in (16, 19)
    named = label == "card" or (len(digits) >= 15 and cues.near(start, "card", 20))
    return count if named or (label != "reference" and not glued and (looks_like_one or union_pay)) else 0
