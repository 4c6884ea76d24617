"""Street addresses in spaced scripts: find one sure part, then take in the words around it."""

import re
from collections.abc import Iterator
from functools import cache

from handrail_policies.redaction.cues import Cues
from handrail_policies.redaction.findings import Finding
from handrail_policies.redaction.words import LETTER, any_of, is_ordinary, phrases, word_list

_REACH_BEFORE, _REACH_AFTER = 80, 200

_NAME = rf"(?![a-z]){LETTER}(?:{LETTER}|['.-]){{0,30}}+"
_ANY_WORD = rf"{LETTER}(?:{LETTER}|['.-]){{0,30}}+"
_HOUSE = r"\d{1,6}(?:[A-Za-z]|[/-]\d{1,4})?(?![\w%]|[.,:/]\d)"
_TOKEN = re.compile(rf"(?:{LETTER}|\d)(?>(?:{LETTER}|\d|['/-](?=\w)|\.(?={LETTER}\.))*)")
_GAP = re.compile(r"\.?[ \t,()#]*(?:\r?\n(?:[^\w\n]){0,12})?")
_NOT_PART_OF_IT = re.compile(r" ?[:@%€=]|[.,]\d|\.[a-z]|[ .-]\d{2,3}[ .-]\d{3}")
_NUMBER = re.compile(r"\d{1,6}[A-Za-z]{0,2}|\d{2,5}[/-]\d{1,4}|[A-Za-z]{1,2}-?\d{1,5}[A-Za-z]?|\d[A-Za-z]\d")
_AFTER_CUE = re.compile(r"(?:[^\d\n.!?:]{0,50}?(?: is| to| with| at|[:?]))?:?\s{1,8}")
# "2 TB Hard Drive", "10 Inch Square".
_ALSO_GOODS = frozenset({"drive", "way", "square", "circle", "close", "place", "trail", "court", "ct", "av"})


@cache
def _words(table: str) -> frozenset[str]:
    return frozenset(phrases("addresses", table))


@cache
def _address_words() -> frozenset[str]:
    tables = ("street_after", "street_after_weak", "street_before", "street_then_number", "unit", "place")
    return frozenset(word for table in tables for word in _words(table))


@cache
def _sure_part() -> re.Pattern[str]:
    tables = ("street_after", "street_after_weak", "street_before", "street_then_number", "street_ending", "particle")
    after, weak, before, then_number, ending, particle = (f"(?i:{any_of(_words(table))})" for table in tables)
    name = rf"(?:{_NAME}|\d{{1,3}}(?:st|nd|rd|th))"
    return re.compile(
        rf"""(?<![\w$€£.:/-])(?:
          {_HOUSE},?[ ](?P<street>(?:(?:{name}|{_ANY_WORD})[ ]){{1,4}}?)(?P<kind>{after})\b
        | {_HOUSE}[ ](?:{name}[ ]){{1,3}}{weak}
          (?=,?\s(?:Apt|Suite|Unit)|[,\n]\s?[A-Z][A-Za-z ]{{2,30}},?[ ][A-Z]{{2}}[ ]\d{{5}})
        | {_HOUSE},?[ ](?P<kind_first>{before})\.?[ ](?:{particle}[ ]){{0,2}}(?P<named>{_ANY_WORD})
        | (?P<kind_before>{before})\.?[ ](?P<between>(?:(?:{particle}|{_NAME}),?[ ]){{1,5}}){_HOUSE}
        | (?=[^\s\d]{{5,40}}+[ ]\d)(?P<compound>(?:{LETTER}|-){{3,30}}?{ending})\.?[ ]{_HOUSE}
        | {_NAME}[ ]{then_number}\.?[ ]{_HOUSE}
        | (?i:p\.?[ ]?o\.?[ ]box|postfach|postbus|apartado|(?:psc|unit)[ ]\d{{1,5}},?[ ]box)[ ]\d{{1,6}}
        | (?i:(?:us(?:n?s|nv|cgc)[ ]{_ANY_WORD},?\s)?[adf]po,?[ ]a[aep][ ]\d{{5}})
        | (?P<unit>(?i:apt\.?|apartment|suite|ste\.))[ ]\#?\d{{1,5}}[A-Za-z]?\b
        | {_NAME},[ ][A-Z]{{2}}[ ]\d{{5}}(?:-\d{{4}})?\b
        | [A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]?[ ]\d(?!GB|TB|MB)[ABD-HJLNP-UW-Z]{{2}}\b | [A-Z]\d[A-Z][ ]\d[A-Z]\d\b
        | (?:[Tt]he[ ])?(?:corner|intersection)[ ]of[ ](?:{_HOUSE}[ ])?(?:{_ANY_WORD}[ ]){{1,6}}?
          (?:{_HOUSE}[ ])?(?:and|&)[ ]{name}
        )""",
        re.VERBOSE,
    )


def find_addresses(text: str, cues: Cues) -> Iterator[Finding]:
    caseless = not any(map(str.isupper, text.replace("I ", "")[1:]))
    reached = 0
    for match in _sure_part().finditer(text):
        if match.end() > reached and _is_sure(match, caseless, cues):
            start = _grow_back(text, match.start(), caseless)
            reached = _grow(text, match.end(), caseless)
            if not match["unit"] or (start, reached) != match.span() or match["unit"].lower().startswith("ap"):
                yield Finding(start, reached)
    for cue in cues.all:
        if cue.kind == "address" and (found := _after_cue(text, cue.end, caseless)):
            yield found


def _is_sure(match: re.Match[str], caseless: bool, cues: Cues) -> bool:
    ordinary = word_list("ordinary")
    if cues.label_of(match.start()) == "reference":
        return False
    if match["street"]:
        words = match["street"].split()
        if any(word.lower() in word_list("function_words") for word in words):
            return False
        if all(not word.islower() or word[0].isdigit() or word in _words("particle") for word in words):
            return not (
                match["kind"].lower() in _ALSO_GOODS and any(word.lower() in word_list("goods") for word in words)
            )
        return caseless and match["kind"] not in _ALSO_GOODS and len(words) <= 3
    if match["kind_first"]:
        return match["named"].lower() not in ordinary and match["kind_first"] not in ("via", "al")
    if match["kind_before"]:
        names = [word for word in match["between"].lower().replace(",", "").split() if word not in _words("particle")]
        is_english = match["kind_before"] in ("via", "route") or match["kind_before"].lower() == "place"
        return not is_english and not all(word in ordinary for word in names)
    if match["compound"]:
        word = match["compound"].lower()
        return (
            (caseless or match["compound"][0].isupper())
            and word not in ordinary
            and word not in word_list("given_names")
        )
    if match["unit"]:
        before = match.string[max(0, match.start() - 30) : match.start()].split()[-1:]
        return not (before and before[0].lower() in ordinary - _address_words() and match["unit"].lower() == "suite")
    return True


def _after_cue(text: str, position: int, caseless: bool) -> Finding | None:
    """With a cue, a street needs no known word: a number and a name are enough."""
    direct = re.match(r":?\s{1,8}", text[position : position + 9])
    linked = _AFTER_CUE.match(text, position)
    for start in {position + direct.end() if direct else None, linked.end() if linked else None}:
        first = _TOKEN.match(text, start, start + 40) if start else None
        if not first or not _firmness(first[0], caseless):
            continue
        end = _grow(text, first.start(), caseless)
        words = _TOKEN.findall(text, first.start(), end)
        named = any(word.isalpha() and len(word) > 2 and not is_ordinary(word.lower()) for word in words)
        if named and any(word[0].isdigit() for word in words):
            return Finding(first.start(), end)
    return None


def _firmness(word: str, caseless: bool) -> int:
    """2 if the word can end an address, 1 if it can only lie inside one, else 0."""
    small = word.lower()
    if any(map(str.isdigit, word)):
        return 2 if _NUMBER.fullmatch(word) else 0
    if word.islower() and small in _words("particle"):
        return 1
    if small in word_list("function_words") and not (word.isupper() and len(word) == 2):
        return 0
    if word.islower() and not caseless:
        return int(small in _address_words() or not word.isascii() or not is_ordinary(small))
    return 2 if small in _address_words() or not is_ordinary(small) else 1


def _grow(text: str, end: int, caseless: bool) -> int:
    position, previous, doubts = end, _TOKEN.findall(text, max(0, end - 8), end)[-1:], 0
    for token in _TOKEN.finditer(text, end, end + _REACH_AFTER):
        gap = text[position : token.start()]
        firmness = _firmness(token[0], caseless)
        abbreviated = bool(previous) and len(previous[0]) <= 4 and previous[0].isalpha()
        goes_on = abbreviated or token[0].lower() in _words("unit") or "\n" in gap or "," in gap
        if not firmness or not _GAP.fullmatch(gap) or (gap[:1] == "." and not goes_on):
            break
        if _NOT_PART_OF_IT.match(text, token.end()) or gap[-1:] in tuple("$€£¥+"):
            break
        doubts = 0 if firmness == 2 else doubts + 1
        if doubts > 2 or ("\n" in gap and token[0].lower() in word_list("form_words")):
            break
        position, previous = token.end(), [token[0]]
        if firmness == 2:
            end = position
    return end


def _grow_back(text: str, start: int, caseless: bool) -> int:
    """Takes in house numbers and the start of the street's name."""
    position, numbered = start, text[start].isdigit()
    after_street = text[start : start + 3].lower() in ("apt", "apa", "sui", "ste")
    for token in reversed(list(_TOKEN.finditer(text, max(0, start - _REACH_BEFORE), start))):
        gap, is_number = text[token.end() : position], token[0][0].isdigit()
        firmness = _firmness(token[0], caseless)
        if not firmness or not _GAP.fullmatch(gap) or re.match(r"[$€£¥#.,:]", text[token.start() - 1 : token.start()]):
            break
        if (numbered and (gap.strip(" ") or not is_number)) or ("\n" in gap and not after_street):
            break
        if not is_number and (gap[:1] == "." and len(token[0]) > 4):
            break
        position = token.start()
        after_street = after_street and "\n" not in gap
        if firmness == 2:
            start = position
    return start
