"""Searches free text, knowing nothing but the text."""

import re
from collections.abc import Iterator

from handrail_policies.redaction.checksums import luhn
from handrail_policies.redaction.findings import Finding, Sort, merge
from handrail_policies.redaction.readings import Reading, readings


def find_spans(text: str) -> list[tuple[int, int]]:
    """What to hide: sorted, merged, in code points."""
    return [(start, end) for start, end, _ in merge(each for reading in readings(text) for each in search(reading))]


def search(reading: Reading, *, secrets_only: bool = False) -> Iterator[Finding]:
    for match in re.finditer(r"(?<!\d)[2-6](?:[ -]?\d){12,18}(?!\d)", reading.text):
        if luhn(re.sub("[ -]", "", match[0])):
            yield reading.place(Finding(*match.span(), Sort.CARD))
    if not secrets_only:
        for match in re.finditer(r"(?a)[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]{1,99}\w|\b1[3-9]\d{9}\b", reading.text):
            yield reading.place(Finding(*match.span()))
