"""Find the reference in a sentence, and tell it from other numbers."""

import re

from handrail_policies.outcomes.words import lower, phrases, says

_AFTER_LABEL = re.compile(
    r"(?:[ :#=\"'“”„«»「【\[(]|(?:is|was|lautet|ist|est|es|le|el)(?=[ :]|[A-Z0-9]{4})|[为為是は、]){0,8}"
    r"(?P<code>[A-Za-z0-9][A-Za-z0-9_/-]{1,62}[A-Za-z0-9]|[1-9][0-9]?(?=[.!)]?$| was | has ))"
    r"(?![A-Za-z0-9_@])(?P<rest>.{0,12})"
)
_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?(?:T\d\d)?|\d\d?[-/](?:\d\d?|[A-Za-z]{3})[-/]\d{2,4}|\d\d?/\d{2,4}")
_PHONE = re.compile(r"(?:1-)?\d{3}-\d{3}-\d{4}|0\d{1,4}-\d{2,4}-\d{3,4}|0\d{2,4}[-/]\d{6,8}|1[3-9]\d-?\d{4}-?\d{4}")
_CARD = re.compile(r"\d{4}(?:-\d{4}){3}|[xX]{2}[xX-]*\d{2,4}")
_MEASURE = re.compile(r"\d+(?:st|nd|rd|th|am|pm|h|kg|-?days?|eur|usd|gbp)|(?:eur|usd|gbp|chf|cny|jpy|rmb)\d+", re.I)
# What follows a price, a time, a date or the first group of a spaced number.
_GOES_ON = re.compile(
    r"[.,:]\d| \d{3}| ?[€$£¥%*元円年月日件]| (?:eur|euros?|usd|gbp|chf|dollars?|items?|days?|hours?)\b", re.I
)
_GLUED_LABEL = re.compile(r"(?<=\d)[A-Z][a-z]{2,}$")  # only a style sheet sets the next one apart
_LETTERS = re.compile(r"[A-Z]{5,6}|[A-Z]{14,20}")
_CAPITALS = re.compile(r"[A-Z]{5,20}")


def reference_in(sentence: str, labels: str = "reference", *, wordlike: bool = False) -> str | None:
    """The code after the first label of that kind in `words.toml`. A `wordlike` one is too weak to prove anything."""
    lowered = lower(sentence)
    for label in phrases(labels).finditer(lowered):
        if phrases("not_reference").search(lowered[max(0, label.start() - 10) : label.start()]):
            continue
        found = _AFTER_LABEL.match(sentence, label.end())
        if not found or _GOES_ON.match(found["rest"]):
            continue
        code = _GLUED_LABEL.sub("", found["code"]) if found["rest"].startswith(":") else found["code"]
        # A code may happen to have no digit. Only a lower-case sentence tells it from a word.
        if (_CAPITALS if wordlike else _LETTERS).fullmatch(code) and not sentence.isupper():
            if not any(says(kind, f"{label[0]} {code}") for kind in ("done_brief", "failed_brief", "in_progress")):
                return code
        elif any(map(str.isdigit, code)) and may_be_reference(code) and (len(code) > 2 or labels == "reference"):
            return code
    return None


def may_be_reference(code: str) -> bool:
    return not any(shape.fullmatch(code) for shape in (_DATE, _PHONE, _CARD, _MEASURE)) and not _is_card(code)


def _is_card(code: str) -> bool:
    if not re.fullmatch(r"[3-6][0-9]{14,15}", code):
        return False
    digits = [int(digit) for digit in reversed(code)]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
