"""What a JSON reply says about a purchase. It is confirmed only if money moved or the order stands."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from handrail_policies.actions import Action, State
from handrail_policies.outcomes import reasons
from handrail_policies.outcomes.evidence import Finding, shorten
from handrail_policies.outcomes.structured import MEANING, WORDS, Record, as_record, records_in, word
from handrail_policies.services import is_payment_provider
from handrail_policies.sites import site_of

_PAYING = WORDS["payment"]
_TOKEN = re.compile(_PAYING["token_ids"])
_SESSION = re.compile(_PAYING["session_ids"])
_PREPARING = re.compile(_PAYING["preparing"], re.IGNORECASE)
_STEPPING = re.compile(_PAYING["stepping"], re.IGNORECASE)
_BEFORE_THE_END = re.compile(r"[/-](?:pay(?:ment)?(?:[/?]|$)|(?:checkout|cart|basket)/?(?:\?|$))")
_MAX_DEPTH = 8
_MAX_PARTS = 200


def weigh_payment(stated: Finding | None, data: Any, url: str, request: Action | None) -> Finding | None:
    """`stated` is what the reply would mean for any other action. None leaves it to the page."""
    if stated and stated.state is State.FAILED:
        return stated
    reference = stated.reference if stated and not _TOKEN.match(stated.reference or "") else None
    records = records_in(data)
    parts = [*records, *islice(_parts(data, 0), _MAX_PARTS)]
    statuses = {word(value): f"{name}: {value}" for part in parts for name, value in _statuses(part)}
    meanings = {MEANING.get(status): quote for status, quote in statuses.items()}

    if refusal := meanings.get("failed") or _flag(parts, _PAYING["approval_keys"], False):
        # Of several attempts, one may have gone through.
        if any(len(tries) > 1 for part in parts for name in _PAYING["part_keys"] if (tries := _list(part.get(name)))):
            return Finding(State.UNCERTAIN, reasons.MIXED, quote=shorten(refusal))
        return Finding(State.FAILED, reasons.SAID_FAILED, quote=shorten(refusal))
    if step := meanings.get("further_step"):
        # With an id, a later reply about it can end it.
        return Finding(State.PROCESSING if reference else State.UNCERTAIN, reasons.FURTHER_STEP, reference, step)
    if waiting := meanings.get("processing"):
        return Finding(State.PROCESSING, reasons.IN_PROGRESS, reference, waiting)
    if cancelled := meanings.get("cancelled"):
        return Finding(State.UNCERTAIN, reasons.CANCELLED, quote=cancelled)
    if paid := next((statuses[status] for status in _PAYING["paid"] if status in statuses), None):
        return Finding(State.CONFIRMED, reasons.SAID_DONE, reference, paid)
    if _is_token(parts, url, stated.reference if stated else None):
        return Finding(State.UNCERTAIN, reasons.ONLY_PREPARED)
    if stated is None or stated.state is not State.CONFIRMED:
        return stated
    if _STEPPING.search(url.partition("?")[0]):
        return Finding(State.UNCERTAIN, reasons.NOTHING)
    if finished := next((statuses[status] for status in _PAYING["finished"] if status in statuses), None):
        return Finding(State.CONFIRMED, reasons.SAID_DONE, reference, finished)
    opened = next((statuses[status] for status in _PAYING["opened"] if status in statuses), None)
    if opened or _flag(records, ["paid"], False) or _hands_off(parts, url) or _SESSION.fullmatch(reference or ""):
        return Finding(State.UNCERTAIN, reasons.FURTHER_STEP, quote=opened or "")
    from_shop = request is None or not request.page_url or site_of(request.page_url) == site_of(url)
    if _has(records, _PAYING["order_keys"]) or (from_shop and stated.reason == reasons.SAID_DONE):
        return stated
    return Finding(State.UNCERTAIN, reasons.NOTHING, reference)


def _parts(value: Any, depth: int) -> Iterator[Record]:
    """The charges, captures and so on inside a reply, whose states outweigh the order's."""
    if depth > _MAX_DEPTH:
        return
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            record = as_record(item)
            yield record
            for name, inner in record.items():
                if name in _PAYING["part_keys"] or name in WORDS["wrapper_keys"]:
                    yield from _parts(inner, depth + 1)


def _statuses(part: Record) -> Iterator[tuple[str, str]]:
    names = (*WORDS["status_keys"], *_PAYING["status_keys"])
    return ((name, part[name][:60]) for name in names if isinstance(part.get(name), str))


def _is_token(parts: list[Record], url: str, reference: str | None) -> bool:
    """A stored card or a passed check "succeeds" as well, but names no amount and no order."""
    if _TOKEN.match(reference or "") or any(word(str(part.get("object"))) in _PAYING["token_keys"] for part in parts):
        return True
    about_card = _has(parts, _PAYING["token_keys"]) or _PREPARING.search(url.partition("?")[0])
    return bool(about_card) and not _has(parts, (*_PAYING["order_keys"], *_PAYING["amount_keys"]))


def _hands_off(parts: list[Record], url: str) -> bool:
    """An address on the shop's own site may be its page of thanks."""
    for part in parts:
        for name in (*WORDS["onward_keys"], *_PAYING["onward_keys"]):
            if (onward := part.get(name)) and not _stays_on_site(onward, url):
                return True
        addresses = (value for value in part.values() if isinstance(value, str) and value.startswith("https://"))
        if not is_payment_provider(url) and any(map(is_payment_provider, addresses)):
            return True
        links = (link for link in _list(part.get("links")) if isinstance(link, dict))
        if any(word(str(link.get("rel"))) in _PAYING["onward_keys"] for link in links):
            return True
    return False


def _stays_on_site(onward: object, url: str) -> bool:
    if not isinstance(onward, str) or _PREPARING.search(onward) or _BEFORE_THE_END.search(onward):
        return False
    return site_of(onward) == site_of(url) if "//" in onward else onward.startswith("/")


def _flag(parts: list[Record], names: list[str], value: bool) -> str | None:
    return next((f"{name}: {value}".lower() for part in parts for name in names if part.get(name) is value), None)


def _has(parts: list[Record], names: tuple[str, ...] | list[str]) -> bool:
    return any(part.get(name) for part in parts for name in names)


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
