"""A stretch of text that must be hidden."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple


class Sort(IntEnum):
    """How much of a finding may show. Where findings overlap, the greater wins."""

    PERSONAL = 1
    CARD = 2
    SECRET = 3


class Finding(NamedTuple):
    start: int
    end: int
    sort: Sort = Sort.PERSONAL


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """Sort findings, and join those that touch."""
    merged: list[Finding] = []
    for finding in sorted(findings):
        if merged and finding.start <= merged[-1].end:
            last = merged[-1]
            merged[-1] = Finding(last.start, max(last.end, finding.end), max(last.sort, finding.sort))
        elif finding.start < finding.end:
            merged.append(finding)
    return merged
