"""Whether a site's answer shows a whole order as cancelled or refunded. A request that it only received does not."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

from handrail_policies.actions import Amount, State
from handrail_policies.amounts import has_sum, read_amount, same_amount
from handrail_policies.cancelling import mentions, names_another, pattern
from handrail_policies.outcomes.evidence import MAX_TEXT, Evidence, Line, PagePart, Reply
from handrail_policies.outcomes.markup import decode, read_html
from handrail_policies.outcomes.prose import Known, statements
from handrail_policies.outcomes.words import key, phrases
from handrail_policies.signs.request import read_request

_STATES = dict.fromkeys(("cancelled", "canceled", "voided"), State.CANCELLED) | {"refunded": State.REFUNDED}
_STATUS_KEYS = ("status", "state", "orderstatus", "financialstatus", "paymentstatus")
_WRAPPER = re.compile(r"data|result|(?:cancel|refund)?(?:order|booking|reservation)(?:cancel)?")
_REFUND_KEY = re.compile(r"(?:total|amount)?refund(?:ed)?(?:amount|total)?")
_CLAUSE_END = re.compile(r"[;，。]|,(?!\d)| - | (?:and|but|und|aber|et|mais|y|pero) ")
_NOTICES = (PagePart.MESSAGE, PagePart.SUCCESS)
_DEEPEST = 4


def state_shown(evidence: Evidence, reference: str, cost: Amount | None) -> State | None:
    if evidence.lost or any(reply.status >= 400 or reply.status == 202 for reply in evidence.replies):
        return None
    records, lines = _read(evidence.replies[-1], reference) if evidence.replies else ([], [])
    if shown := key(evidence.page_text[:MAX_TEXT]):  # the browser knows what style sheets hide
        lines = [line for line in lines if records or key(line.text) in shown]
    lines += [Line(text, PagePart.BODY) for text in evidence.page_text[:MAX_TEXT].splitlines()]
    known = Known(evidence.before_text, evidence.typed)
    messages = statements((Line(text, PagePart.MESSAGE) for text in evidence.messages), known, fresh=True)
    said = [*messages, *statements(lines, known)]
    if any(_keeps_some(each.text.lower(), cost) for each in said):
        return None
    is_list = bool(reference) and any(names_another(line.text, reference) for line in lines)
    found = {_STATES.get(str(record.get(name)).lower()) for record in records for name in _STATUS_KEYS}
    for each in said:
        is_named = bool(reference) and mentions(each.text, reference)
        is_about_it = is_named or each.place in _NOTICES or not is_list
        if is_about_it and each.place is not PagePart.ERROR and not (reference and names_another(each.text, reference)):
            found.add(_reported(each.text.lower(), is_named=is_named, is_prominent=each.place is not PagePart.BODY))
    sums = [value for record in records for name, value in record.items() if _REFUND_KEY.fullmatch(name)]
    if evidence.request:
        sums += [value for name, value in read_request(evidence.request).pairs if key(name).endswith("amount")]
    if any(_is_another_sum(value, cost) for value in sums):
        return None
    return next((state for state in (State.REFUNDED, State.CANCELLED) if state in found), None)


def _reported(sentence: str, *, is_named: bool, is_prominent: bool) -> State | None:
    if "?" in sentence:
        return None
    found, lead = None, ""
    for clause in _CLAUSE_END.split(sentence):
        lead += f" {clause}"
        if phrases("hedge_before").search(lead):
            break
        if pattern("not_yet").search(clause) or phrases("negation").search(clause):
            continue
        for state, subjects in ((State.CANCELLED, ("order", "status")), (State.REFUNDED, ("order", "status", "money"))):
            if (word := pattern(state.value).search(clause)) is None:
                continue
            is_bare = is_prominent and len(key(sentence)) - len(key(word[0])) < 2
            # "Cancelled orders" is a list's name, and a cancelled payment leaves its order standing.
            is_label = re.match(r" \w+s\b", clause[word.end() :]) and not clause[: word.start()].strip()
            is_other = state is State.CANCELLED and pattern("money").search(clause[: word.start()])
            has_subject = is_named or is_bare or any(pattern(name).search(lead) for name in subjects)
            found = state if has_subject and not (is_label or is_other) else found
    return found


def _keeps_some(sentence: str, cost: Amount | None) -> bool:
    """Whether it says that only a part is cancelled, or that less than the whole comes back."""
    refunds = pattern("refund").search(sentence)
    if not (refunds or pattern("cancel").search(sentence)):
        return False
    if pattern("part").search(sentence):
        return True
    if not has_sum(sentence):
        return False
    amount = read_amount(sentence, "page")
    if pattern("fee").search(sentence):
        return amount is None or amount.value > 0
    return bool(refunds) and not (same_amount(amount, cost) and not (amount and amount.lesser))


def _is_another_sum(value: object, cost: Amount | None) -> bool:
    if isinstance(value, bool) or not re.fullmatch(r"\d{1,12}(?:[.,]\d{1,4})?", str(value)):
        return False
    figure = Decimal(str(value).replace(",", "."))
    return figure > 0 and not (cost and figure in (cost.value, cost.value * 100))


def _read(reply: Reply, reference: str) -> tuple[list[dict[str, Any]], list[Line]]:
    text = decode(reply)
    with suppress(ValueError, RecursionError):
        records = list(_records(json.loads(text), reference, is_own=True))
        told = (record.get("message") for record in records)
        return records or [{}], [Line(each, PagePart.MESSAGE) for each in told if isinstance(each, str)]
    return [], list(read_html(text).lines) if "html" in reply.headers.get("content-type", "") else []


def _records(data: Any, reference: str, *, is_own: bool, depth: int = 0) -> Iterator[dict[str, Any]]:
    """The objects that are the order: the reply itself, what it wraps, or an entry that has the order's reference."""
    if depth > _DEEPEST or not isinstance(data, dict | list):
        return
    if isinstance(data, list):
        for entry in data[:200]:
            yield from _records(entry, reference, is_own=False, depth=depth + 1)
        return
    record = {key(name): value for name, value in data.items()}
    codes = [str(value) for value in record.values() if isinstance(value, str | int)]
    if reference in codes or (is_own and not (reference and names_another("\n".join(codes), reference))):
        yield record
    for name, value in record.items():
        if _WRAPPER.fullmatch(name.removesuffix("s")):
            yield from _records(value, reference, is_own=is_own, depth=depth + 1)
