"""People's names in spaced scripts, where the words or their context show them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from handrail_policies.redaction.findings import Finding
from handrail_policies.redaction.words import LETTER, any_of, is_ordinary, lower, phrases, unaccented, word_list

MAX_NAME_WORDS = 4

_WORD = re.compile(rf"(?<![\d_@/])(?<!{LETTER})(?<!\w\.){LETTER}++(?:(?:-|'(?![sS]\b)){LETTER}++){{0,3}}(?![\d_@])")
_CLAUSE_BREAK = re.compile(r"[\n|·•:\"“”«»()]| [-—] ")
_LOWER_WORD = re.compile(r"(?<![\w'])(?!(?:an?|and|at|by|for|from|in|of|on|or|the|to|with|de|van|von)\b)[a-z]{2}")
_LISTED = re.compile(r", ?|,? (?:and|&|or) ")
_THEN_A_PRONOUN = re.compile(
    r" (?:is|was|ha[sd]|will|[a-z]{2,12}ed)\b.{0,60}?\b(?:[Ss]?[Hh]e|him|[Hh]is|[Hh]er|person)\b"
)
_NEXT_LINE = re.compile(r"\n[^\n]{1,50}\n")
_ENGLISH = re.compile(r"\b(?:the|a|and|of|to|is|was|by|for|with|my|you|it|at|but|this|that|from)\b")


@cache
def _table(name: str) -> frozenset[str]:
    return frozenset(phrases("names", name))


@cache
def _before() -> re.Pattern[str]:
    tables = ("things", "title", "label", "before", "before_weak")
    things, title, label, strong, weak = (any_of(_table(name)) for name in tables)
    return re.compile(
        rf"\b(?:{things} name\b|(?P<title>{title})\.? |(?P<label>{label}) ?[:：?]\s{{0,8}}"
        rf"|(?P<strong>{strong})[,:]?\s{{1,4}}|(?P<weak>{weak})[,:]?\s{{1,8}})"
    )


@cache
def _after() -> re.Pattern[str]:
    return re.compile(rf",? {any_of(_table('after'))}\b|: ?[\"“]", re.IGNORECASE)


@cache
def _surname_ending() -> re.Pattern[str]:
    return re.compile(rf"^(?:mc|o')\w{{3}}|\w{{3}}{any_of(_table('surname_ending'))}$")


@dataclass(frozen=True, slots=True)
class _Word:
    start: int
    end: int
    small: str
    given: bool
    surname: bool
    ordinary: bool

    @property
    def is_initial(self) -> bool:
        return len(self.small) == 1


def _word(match: re.Match[str]) -> _Word:
    small = match[0].lower()
    bare = unaccented(small)
    first = bare.partition("-")[0]
    given = first in word_list("given_names")
    listed = first in word_list("surnames")
    ordinary = small in word_list("ordinary") or small in word_list("function_words")
    if not (given or listed):
        ordinary = ordinary or all(is_ordinary(part) for part in small.split("-"))
    surname = listed or (not ordinary and bool(_surname_ending().search(small)))
    return _Word(*match.span(), small, given, surname, ordinary)


def find_names(text: str, others: list[Finding]) -> Iterator[Finding]:
    """`others` is what has been found so far: a name often stands above an address or beside a phone number."""
    caseless = text.islower()
    runs = list(_runs(text, caseless))
    if not runs:
        return
    cues = {match.end(): match for match in _before().finditer(lower(text)) if match.lastgroup}
    beside = {position for other in others for position in range(other.start - 4, other.start + 1)}
    for left, right in pairwise(runs):
        if (
            left[0].given
            and right[0].given
            and not right[0].ordinary
            and right[0].start == left[-1].end + 2
            and text[left[-1].end] == ","
        ):
            beside.add(left[-1].end)
    parts: set[str] = set()
    named: dict[int, list[_Word]] = {}
    for index, run in enumerate(runs):
        if name := _name_in(text, run, cues, beside, caseless):
            named[index] = name
            parts.update(word.small for word in name if not word.ordinary and not word.is_initial)
    if not named:
        return
    # The other names in a list of names, and a name's later mentions.
    for index, step in [*((i, -1) for i in range(1, len(runs))), *((i, 1) for i in range(len(runs) - 2, -1, -1))]:
        left, right = runs[min(index, index + step)], runs[max(index, index + step)]
        fits = len(runs[index]) <= 3 and all(not word.ordinary or word.given for word in runs[index])
        if index + step in named and fits and _LISTED.fullmatch(text, left[-1].end, right[0].start):
            named.setdefault(index, runs[index])
    yield from (Finding(name[0].start, name[-1].end) for name in named.values())
    yield from (Finding(word.start, word.end) for run in runs for word in run if word.small in parts)


def _runs(text: str, caseless: bool) -> Iterator[list[_Word]]:
    """Neighbouring words with capitals; in a text without any, neighbouring words that are not ordinary."""
    run: list[_Word] = []
    for match in _WORD.finditer(text):
        is_particle = match[0] in _table("particle")
        if not (caseless or match[0][0].isupper() or (run and is_particle)):
            continue
        word = _word(match)
        if word.small in _table("title") or (caseless and word.ordinary and not (run and word.is_initial)):
            continue
        gap = text[run[-1].end : word.start] if run and word.start - run[-1].end <= 2 else ""
        if run and not (gap in (" ", "  ") or (gap == ". " and run[-1].is_initial)):
            yield from _trimmed(text, run)
            run = []
        if run or match[0] not in _table("particle"):
            run.append(word)
    yield from _trimmed(text, run)


def _trimmed(text: str, run: list[_Word]) -> Iterator[list[_Word]]:
    while run and (run[-1].small in ("i", "a") or text[run[-1].start : run[-1].end] in _table("particle")):
        run.pop()
    if run:
        yield run


def _name_in(
    text: str, run: list[_Word], cues: dict[int, re.Match[str]], beside: set[int], caseless: bool
) -> list[_Word]:
    for index, word in enumerate(run):
        cue = cues.get(word.start)
        is_acronym = len(word.small) <= 4 and text[word.start : word.end].isupper() and word is run[-1]
        if (
            cue
            and not cue["weak"]
            and (cue["label"] or cue["title"] or not is_acronym)
            and (name := _after_strong_cue(run[index : index + MAX_NAME_WORDS], cue, caseless))
        ):
            return name
    # A sentence's first word has a capital too: "Ask Maria Lopez".
    skipped = 0
    while skipped < len(run) and run[skipped].ordinary and not _opens_a_name(run[skipped : skipped + 3]):
        skipped += 1
    name = run[skipped:]
    if not 0 < len(name) <= MAX_NAME_WORDS or any(word.ordinary and not _may_follow(word) for word in name[1:]):
        return []
    start, end = name[0].start, name[-1].end
    full = [word for word in name if not word.is_initial and word.small not in _table("particle")]
    if not full:
        return []
    cued = start in cues or end in beside
    if len(full) == 1:
        word = full[0]
        if word.ordinary or len(word.small) < 3:
            return []
        if not caseless and not skipped and _after().match(text, end):
            return name
        if word.given or (word.surname and not caseless and _is_english(text, start)):
            return name if (cued and word.given) or (skipped <= 1 and _in_a_sentence(text, start, end)) else []
        speaks = start in cues and cues[start]["weak"] in _table("speech")
        return name if not caseless and (speaks or (not skipped and _THEN_A_PRONOUN.match(text, end))) else []
    initials = [word for word in name[1:-1] if word.is_initial and not (caseless and word.small in "aàeoy")]
    has_initial = bool(initials) and not full[0].ordinary and not full[-1].ordinary
    known = full[0].given or (full[-1].surname and not full[0].ordinary) or has_initial
    if known:
        alone = not skipped and _is_whole_clause(text, start, end)
        return name if cued or alone or _in_a_sentence(text, start, end) else []
    if caseless or any(word.ordinary for word in full):
        return []
    hinted = any(word.given or word.surname or not word.small.isascii() for word in full)
    hinted = hinted and _is_english(text, start)
    introduced = start in cues and cues[start]["weak"] not in _table("prepositions")
    line_end = _NEXT_LINE.match(text, end)
    heads_a_block = line_end and line_end.end() in beside and _is_whole_clause(text, start, end)
    shown = end in beside or introduced or heads_a_block or _after().match(text, end)
    return name if shown or (hinted and (cued or _in_a_sentence(text, start, end))) else []


def _after_strong_cue(words: list[_Word], cue: re.Match[str], caseless: bool) -> list[_Word]:
    first = words[0]
    if cue["strong"] == "name is" and not caseless and len(words) == 1:
        return words
    if first.ordinary and not (first.given or first.surname or first.is_initial):
        return []
    if caseless and not (cue["title"] or cue["label"] or first.given or cue["strong"].startswith(("name ", "call"))):
        return []
    if first.ordinary and not cue["title"] and len(words) == 1 and not (cue["label"] and first.given):
        return []
    name = words[:1]
    for word in words[1:]:
        if word.ordinary and not _may_follow(word):
            break
        name.append(word)
    return name if len(name) > 1 or not first.is_initial else []


def _opens_a_name(words: list[_Word]) -> bool:
    """Whether an ordinary word such as "Mark" is a given name here."""
    return words[0].given and any(word.surname and not word.ordinary for word in words[1:])


def _may_follow(word: _Word) -> bool:
    return word.surname or word.given or word.is_initial or word.small in _table("particle")


def _is_english(text: str, position: int) -> bool:
    """German gives every noun a capital, so weak signs count only in English."""
    return bool(_ENGLISH.search(text, max(0, position - 60), position + 60))


def _clause_around(text: str, start: int, end: int) -> tuple[str, str]:
    before = _CLAUSE_BREAK.split(text[max(0, start - 100) : start])[-1]
    return before, _CLAUSE_BREAK.split(text[end : end + 100], maxsplit=1)[0]


def _is_whole_clause(text: str, start: int, end: int) -> bool:
    before, after = _clause_around(text, start, end)
    return not any(map(str.isalnum, before.rpartition(",")[2] + after.partition(",")[0]))


def _in_a_sentence(text: str, start: int, end: int) -> bool:
    """A title such as "Oliver Twist and Other Stories" has no lower-case word but the smallest."""
    before, after = _clause_around(text, start, end)
    is_sentence = not text.islower() or (before + after).count(" ") >= 3
    return is_sentence and bool(_LOWER_WORD.search(f"{before} {after}"))
