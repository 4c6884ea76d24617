"""Identity numbers, licence plates, birth dates and other labelled values in free text."""

import re
from collections.abc import Iterator

from handrail_policies.redaction.checksums import is_chinese_id, is_spanish_id
from handrail_policies.redaction.cues import LINK, Cues
from handrail_policies.redaction.findings import Finding
from handrail_policies.redaction.words import HAN

_CHINESE_ID = re.compile(
    r"(?<![0-9])[1-8][0-9]{5}[ -]?(?:19|20)[0-9]{2}[ -]?(?:0[1-9]|1[0-2])[ -]?[0-3][0-9][ -]?[0-9]{3}[0-9Xx](?![0-9])"
)
_SHAPED = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
      \d{3}-\d{2}-\d{4}                                         # United States: social security
    | [A-CEGHJ-PR-TW-Z]{2}\ ?\d\d\ ?\d\d\ ?\d\d\ ?[A-D]         # United Kingdom: national insurance
    | [A-Z9]{5}\d[0156]\d[0-3]\d\d[A-Z9]{2}\d[A-Z]{2}           # United Kingdom: driving licence
    | [A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]               # Italy
    | \d{3}\.\d{3}\.\d{3}-\d\d                                  # Brazil
    | \d\d[01]\d[0-3]\d-[1-4]\d{6}                              # South Korea
    | [A-Z]{3}[PCHF][A-Z]\d{4}[A-Z]                             # India
    | [STFG]\d{7}[A-Z]                                          # Singapore
    | [A-Z]{1,2}\d{6}[(（][\dA][)）]                            # Hong Kong
    | (?P<spanish>[XYZ\d]\d{7}[A-Z])
    | (?P<chinese>[A-Z][12]\d{8}|(?:[EGHCW]\d|E[A-Z])\d{7})     # Taiwan; passports and travel permits
    | (?:[0-9A-Fa-f]{2}:){5}[0-9A-Fa-f]{2}                      # a network card
    | 0x[0-9a-fA-F]{40} | bc1[a-z0-9]{30,60}                    # wallets
    )(?![A-Za-z0-9_]|-\d)""",
    re.ASCII | re.VERBOSE,
)
_CHINESE_PLATE = re.compile(
    r"[京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼][A-Z][ ·•.-]?"
    r"(?:[A-Z0-9]{5,6}|[A-Z0-9]{4}[挂学警港澳])(?![A-Za-z0-9])"
)
_HAN = re.compile(f"[{HAN}]")

_PART = r"(?:[A-Za-z]{0,12}[0-9][A-Za-z0-9]{0,33}+|[A-Z]{1,5}(?![A-Za-z]))"
_IDENTIFIER = re.compile(
    rf"(?:{LINK}|(?: [a-z']{{1,12}}){{1,4}} is:? )({_PART}(?:[ ./-]{_PART}){{0,8}})(?![A-Za-z0-9@]|[,:][0-9]| ?[%€元])"
)
_NOT_AN_IDENTIFIER = re.compile(
    r"(?:(?:19|20)\d\d[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-](?:19|20)\d\d"
    r"|\d+\.\d\d?|(?:19|20)\d\d-(?:19|20)?\d\d)(?: .*)?"
    r"|\d+ (?:USD|EUR|GBP|CNY|RMB|JPY)|[A-Z]+[ -](?:19|20)\d\d|[A-Z-]+[ -]\d\.\d"
)
_MONTH = r"[A-Za-zäéû]{3,10}\.?"
_AFTER_CUE = {
    "birth": re.compile(
        rf"{LINK}(\d{{1,4}}[./年-] ?\d\d?[./月-] ?\d{{1,4}}日?|\d{{8}}|\d{{4}}年\d\d?月"
        rf"|\d\d?(?:st|nd|rd|th|\.)? (?:of )?{_MONTH},? \d{{4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}})"
    ),
    "postcode": re.compile(
        rf"{LINK}(\d{{2,5}}[ -]\d{{2,4}}|\d{{4}} ?[A-Z]{{2}}|\d{{4,7}}"
        rf"|[A-Z]{{1,2}}\d[A-Z\d]? ?\d[A-Z][A-Z\d])(?![A-Za-z0-9])"
    ),
    "handle": re.compile(
        r"(?: ?[:：=] ?|[是为]|(?: is|(?<= as)) (?=[a-z]{0,20}[\d_])|(?<![a-zA-Z]) ?)"
        r"([A-Za-z][A-Za-z0-9_.-]{2,40}[A-Za-z0-9])"
    ),
}


def is_whole_chinese_id(digits: str) -> bool:
    return bool(_CHINESE_ID.fullmatch(digits)) and is_chinese_id(digits)


def find_identifiers(text: str, cues: Cues) -> Iterator[Finding]:
    for match in _CHINESE_ID.finditer(text):
        if cues.label_of(match.start()) != "reference" and (
            is_chinese_id(re.sub("[ -]", "", match[0])) or _among_chinese(text, match.start())
        ):
            yield Finding(*match.span())
    for match in _SHAPED.finditer(text):
        if match["spanish"] and not is_spanish_id(match[0]):
            continue
        if (not match["chinese"] or _among_chinese(text, match.start())) and cues.label_of(
            match.start()
        ) != "reference":
            yield Finding(*match.span())


def find_plates(text: str) -> Iterator[Finding]:
    for match in _CHINESE_PLATE.finditer(text):
        # 新 and 黑 are everyday words too: "全新IPHONE", "黑XS2024".
        around = text[max(0, match.start() - 8) : match.end() + 8]
        has_digits = sum(map(str.isdigit, match[0])) >= 2
        if match[0][0] not in "新黑云青" or "车" in around or (has_digits and "全新" not in around):
            yield Finding(*match.span())


def find_labelled(text: str, cues: Cues) -> Iterator[Finding]:
    for cue in cues.all:
        if cue.kind == "identifier" and (match := _IDENTIFIER.match(text, cue.end)):
            value = match[1].removesuffix(" I").removesuffix(" A")
            enough = sum(map(str.isalnum, value)) >= 5 and any(map(str.isdigit, value))
            if enough and not _NOT_AN_IDENTIFIER.fullmatch(value) and cues.label_of(match.start(1)) != "reference":
                yield Finding(match.start(1), match.start(1) + len(value))
        elif cue.kind in _AFTER_CUE and (match := _AFTER_CUE[cue.kind].match(text, cue.end)):
            yield Finding(*match.span(1))


def _among_chinese(text: str, position: int) -> bool:
    return bool(_HAN.search(text, max(0, position - 20), position + 40))
