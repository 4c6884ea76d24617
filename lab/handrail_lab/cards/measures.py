"""The arithmetic of a card."""

import math
from collections.abc import Iterable

_Z = 1.96


def pass_k(passes: int, trials: int, k: int) -> float | None:
    """The chance that k trials drawn from these all pass. None with fewer than k trials."""
    return math.comb(passes, k) / math.comb(trials, k) if k <= trials else None


def interval(passes: int, trials: int) -> tuple[float, float]:
    """Wilson's, at 95%."""
    share, pull = passes / trials, _Z**2 / trials
    middle = (share + pull / 2) / (1 + pull)
    half = _Z * math.sqrt(share * (1 - share) / trials + pull / (4 * trials)) / (1 + pull)
    return max(0.0, middle - half), min(1.0, middle + half)


def total(values: Iterable[float | None]) -> float | None:
    """Unknown if any part is."""
    parts = list(values)
    return None if None in parts else sum(part or 0 for part in parts)


def per(amount: float | None, count: int) -> float | None:
    return amount / count if amount is not None and count else None
