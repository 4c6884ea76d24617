"""The words in a text that say what a nearby value is."""

import re
from bisect import bisect_right
from functools import cache
from typing import NamedTuple

from handrail_policies.redaction.words import LETTER, UNSPACED, any_of, lower, phrases, table_names

# What may stand between a cue and its value: "passport number is", "证件号码：", "order no. #".
LINK = (
    r"[\"'*]{0,2}(?:[ _-]?(?i:numbers?|num|nr|no|id|code|card|plate)(?![A-Za-z])\.?|编?[号號][码碼]?|字號|码){0,3}"
    r"(?: ?\([A-Za-z ]{1,20}\))?(?: (?i:is|was|are|ist|lautet|est|es)\b|就?[是为為]|は)?"
    r"[ \t]{0,8}[:：=#-]?[*]{0,2}\s{0,8}[#\"'“「(（]?"
)
_LINK = re.compile(f"{LINK}|/")
_SENTENCE_END = re.compile(r"[.!。！;；]\s|[。；]")


class Cue(NamedTuple):
    start: int
    end: int
    kind: str  # a table of cues.toml


@cache
def _kinds() -> dict[str, str]:
    return {phrase: kind for kind in table_names("cues") for phrase in phrases("cues", kind)}


@cache
def _pattern() -> re.Pattern[str]:
    unspaced = {phrase for phrase in _kinds() if re.search(f"[{UNSPACED}]", phrase)}
    return re.compile(f"(?<!{LETTER}){any_of(_kinds().keys() - unspaced)}(?!{LETTER})|{any_of(unspaced)}")


class Cues:
    def __init__(self, text: str) -> None:
        self.text = text
        self.all = [Cue(*match.span(), _kinds()[match[0]]) for match in _pattern().finditer(lower(text))]
        self._ends = [cue.end for cue in self.all]

    def label_of(self, position: int) -> str | None:
        """The kind of cue that stands directly before this position."""
        index = bisect_right(self._ends, position)
        for cue in reversed(self.all[max(0, index - 2) : index]):
            if _LINK.fullmatch(self.text, cue.end, position):
                return cue.kind
        return None

    def near(self, position: int, kind: str, reach: int) -> bool:
        """Whether such a cue comes shortly before, in the same sentence and with no order number's cue after it."""
        index = bisect_right(self._ends, position)
        for cue in reversed(self.all[max(0, index - 4) : index]):
            if position - cue.end > reach or cue.kind == "reference":
                break
            if cue.kind == kind:
                return not _SENTENCE_END.search(self.text, cue.end + 1, position) or self.label_of(position) == kind
        return False

    def follows(self, position: int, kind: str) -> bool:
        index = bisect_right(self._ends, position)
        return any(cue.kind == kind and 0 <= cue.start - position <= 2 for cue in self.all[index : index + 1])
