"""Which of a bill's sums is the one to pay. Arithmetic decides where it can, and captions where it cannot.

The extension puts `=` before a line that only the page's structure shows to be a total, and `>` before the button's.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import IntEnum
from itertools import accumulate

from handrail_policies.actions import Amount
from handrail_policies.order_words import words

_REACH = 30  # rows that one sum may add up
_MOST_ROWS = 120
_LONGEST_LABEL = 7  # words; a longer caption is a sentence
_BRACKETS = re.compile(r"\([^()]*\)?")


@dataclass(frozen=True, slots=True)
class Sum:
    amount: Amount | None  # None if it is a sum, but it is not clear which
    start: int
    end: int


class _Rank(IntEnum):
    PARTIAL = -1
    NONE = 0
    AMOUNT = 1
    TOTAL = 2
    GRAND = 3
    DUE = 4


@dataclass(frozen=True, slots=True, eq=False)
class _Row:
    amounts: tuple[Amount | None, ...]  # several if they stand side by side
    rank: _Rank
    recurs: bool
    is_button: bool

    @property
    def value(self) -> Decimal:
        return self.amounts[-1].value if self.amounts[-1] else Decimal(0)


def amounts_to_pay(lines: Iterable[tuple[str, list[Sum]]]) -> list[Amount]:
    """Each sum that may be the one to pay; none if that is unknown."""
    every = list(_rows(lines))[:_MOST_ROWS]
    rows = [row for row in every if not row.is_button]
    pressed = [row for row in every if row.is_button and row.value > 0]
    totals = _standing(rows) + pressed
    # What recurs is a later charge or an advert, unless it is the greater and nothing is said to be due now.
    once = [row for row in totals if not row.recurs and row.value > 0]
    totals = [
        row for row in totals if not (row.recurs and any(o.rank is _Rank.DUE or o.value >= row.value for o in once))
    ]
    totals = [row for row in totals if row.value >= 0]
    if not totals:
        return []
    top = max(totals, key=lambda row: (row.value, row.rank))
    is_proved = any(row.value == top.value and (row.is_button or len(_terms(rows, row)) > 1) for row in totals)
    # Beside a sure total, a smaller one is that of an item or a parcel, unless it has the better caption.
    totals = [
        row
        for row in totals
        if row.value == top.value
        or row.is_button
        or row.rank > top.rank > _Rank.NONE
        or None in row.amounts
        or not (is_proved or row.rank < top.rank or not (row.value or top.recurs))
    ]
    amounts = [_settled(row, rows, pressed) for row in totals]
    known = [amount for amount in amounts if amount]
    if len(known) < len(amounts):
        return []
    return known if top.value else _beside_zero(known[0], rows[: rows.index(top)] or rows)


def _rows(lines: Iterable[tuple[str, list[Sum]]]) -> Iterator[_Row]:
    caption = ""
    for line, sums in lines:
        if not sums:
            caption = line  # its sum may be on the next line
            continue
        caption = "" if re.search(r"[^\W\d]", line[: sums[0].start]) else f"{caption} "
        found: list[_Row] = []
        end = 0
        for each in sums:
            caption, end = caption + line[end : each.start], each.end
            if _is_aside(each, line, sums):
                continue
            period = words("period").match(line[end:].lstrip(" |"))
            if found and not re.search(r"[^\W\d]|;", caption):
                found[-1] = replace(found[-1], amounts=(*found[-1].amounts, each.amount))
            else:
                label = _label(caption)
                recurs = bool(period or words("period").search(label))
                rank = _Rank.DUE if words("now_then").match(line[end:].lstrip(" |")) else _rank(label)
                found.append(_Row((each.amount,), rank, recurs, line.startswith(">")))
            caption, end = "", line.index(period[0], end) + len(period[0]) if period else end
        yield from found
        caption = ""


def _label(caption: str) -> str:
    """Its last sentence. In a few words, a stop after a short one only abbreviates: "Total incl. Tax"."""
    caption = caption.rpartition(";")[2]
    stop = r"(?:(?<=\w{5})\.|[!?])" if _is_label(caption) else "[.!?]"
    return re.split(rf"{stop} (?=[A-Z][a-z])", caption)[-1]


def _is_label(caption: str) -> bool:
    return len(re.findall(r"[^\W\d]+", _BRACKETS.sub("", caption))) <= _LONGEST_LABEL


def _is_aside(figure: Sum, line: str, sums: list[Sum]) -> bool:
    """An earlier price, a saving, a tax that is included, or a remark in brackets."""
    before = line[: figure.start]
    if any(words(kind, "[.:]? ?$").search(before[-16:]) for kind in ("included", "earlier")):
        return True
    brackets = [found.span() for found in _BRACKETS.finditer(line)]
    inside = {each: start for each in sums for start, end in brackets if start < each.start < end}
    return figure in inside and (len(inside) < len(sums) or bool(words("included").search(before[inside[figure] :])))


def _rank(caption: str) -> _Rank:
    if words("partial").search(caption) or caption.rstrip().endswith("+"):
        return _Rank.PARTIAL
    for rank in (_Rank.DUE, _Rank.GRAND, _Rank.TOTAL, _Rank.AMOUNT):
        if words(rank.name.lower()).search(caption):
            return rank if _is_label(caption) else _Rank.AMOUNT
    return _Rank.AMOUNT if caption.lstrip().startswith("=") or words("paying").search(caption) else _Rank.NONE


def _terms(rows: list[_Row], total: _Row, *, loosely: bool = False) -> list[_Row]:
    """The rows just above that add up to it. `loosely`, one may be an included tax, or a discount with no minus."""
    above = [row for row in rows[: rows.index(total)] if not row.recurs][-_REACH:][::-1] if total in rows else []
    equal: list[_Row] = []
    for count, so_far in enumerate(accumulate(row.value for row in above), 1):
        terms, excess = above[:count][::-1], so_far - total.value
        if not excess and count == 1:
            equal = terms
        elif terms[0].value > 0 and (
            not excess or (loosely and any(excess in (row.value, 2 * row.value) for row in terms[1:]))
        ):
            return terms
    return equal


def _standing(rows: list[_Row]) -> list[_Row]:
    """The totals that are not themselves a step towards a later one."""
    least = min(max((row.rank for row in rows), default=_Rank.NONE), _Rank.TOTAL)
    if least <= _Rank.NONE:
        charged = [row for row in rows if row.value >= 0]
        if len({row.value for row in charged}) <= 1:
            return charged
        return rows[-1:] if len(_terms(rows, rows[-1])) > 1 else []
    totals: list[_Row] = []
    for at, row in enumerate(rows):
        if row.rank is _Rank.PARTIAL:
            continue
        # "Due" may be a deposit, and a row with no caption anything, so those must add up exactly.
        terms = [] if row.recurs else _terms(rows, row, loosely=least <= row.rank < _Rank.DUE)
        carries_on = len(terms) > 1 and any(total.value == terms[0].value for total in totals)
        if row.rank < least and not carries_on:
            continue
        if len(terms) > 1:
            is_exact = sum(term.value for term in terms) == row.value
            parts = {part.value for term in terms for part in (term, *_terms(rows[:at], term))}
            totals = [
                total
                for total in totals
                if total.value not in parts or not (is_exact or total.value < row.value or total.rank < row.rank)
            ]
        totals.append(row)
    return totals


def _settled(row: _Row, rows: list[_Row], pressed: list[_Row]) -> Amount | None:
    """Of sums side by side, the first may be crossed out by a picture. The last counts if something bears it out."""
    values = [amount.value for amount in row.amounts if amount and amount.value]
    is_borne_out = (
        set(values) <= {row.value}
        or sum(values[:-1]) == row.value
        or len(_terms(rows, row)) > 1
        or any(button.value == row.value for button in pressed if button is not row)
    )
    return row.amounts[-1] if is_borne_out and None not in row.amounts else None


def _beside_zero(zero: Amount, rows: list[_Row]) -> list[Amount]:
    """A total of nothing beside priced things may only be one that the page has not worked out yet."""
    if any(None in row.amounts for row in rows):
        return []
    so_far = zero.value
    for row in rows:
        so_far = max(so_far, row.value) if row.rank is not _Rank.NONE else so_far + max(row.value, Decimal(0))
    return [replace(max((row.amounts[-1] or zero for row in rows), key=lambda each: each.value), value=so_far), zero]
