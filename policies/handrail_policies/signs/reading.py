"""Writes that only ask: a search, a further page, a price, or how something stands."""

import re

from handrail_policies.actions import Action, Kind
from handrail_policies.signs.keys import is_set, last_name, roles_of
from handrail_policies.signs.meaning import VERBS, Sign
from handrail_policies.signs.request import Request
from handrail_policies.signs.vocabulary import Concept as C
from handrail_policies.signs.vocabulary import read_words
from handrail_policies.wording import Wording

SEARCH = Sign(Kind.READ, Wording("It carries only a search, a filter or a page number."))
# The same request may be a switch, so a caption can still raise this one.
ASKS_AFTER = Sign(Kind.READ, Wording("It asks how something stands, and carries nothing to set."))
# A page number alone may be a form's last step, so "Pay now" raises this one too.
_FURTHER_PAGE = Sign(Kind.READ, Wording("It carries only a page number or a filter."))

_SEARCH_KEY = re.compile(r"q|query|search.*|keywords?", re.IGNORECASE)
_FILTER_KEY = re.compile(r"(?:q|query|search|filters?)[\[.]")
_REDRAWS = re.compile(r"(?i)refresh\w*(?:form|page|view|summary)")  # to refresh a listing may cost
_USUAL = frozenset({"proof", "plumbing", "operation", "ambient"})
_TICKED = frozenset({"true", "on", "1", "yes", "y", "accepted"})  # `terms` may be those of a sale


def reading_sign(action: Action, request: Request) -> Sign | None:
    """For a request whose names say nothing."""
    if request.method != "POST" or request.mutations:
        return None
    filled = [(key, roles_of(key)) for key, value in request.body.pairs if is_set(value)]
    said = [roles for _, roles in filled if "proof" not in roles]
    searches = any(_SEARCH_KEY.fullmatch(last_name(key)) for key, _ in request.body.pairs)
    if (searches and said and all("search" in roles for roles in said)) or turns_page(request):
        return SEARCH
    if action.resource_type == "document" or _commands(request):
        return None
    if _carries_stakes(request):  # a tax is worked out from an amount, and paid with one
        is_unpressed = action.control is None or read_words(action.control.label).concepts == C.NEXT
        return ASKS_AFTER if is_unpressed and request.names(C.FIGURE) and not request.values("means_to_pay") else None
    rest = [roles for _, roles in filled if not roles & _USUAL]
    if not action.page_total and _is_search_of_some_sort(request):
        return ASKS_AFTER
    if rest and all(roles & {"search", "place_in_list", "page_size"} for roles in rest):
        if any(value.lower() not in _TICKED for value in request.values("term")):
            return ASKS_AFTER
        return _FURTHER_PAGE if {"place_in_list", "period"} & request.by_role.keys() else None
    if request.place & C.PAY_THING and lists_things(request):
        return _FURTHER_PAGE
    if any(words.last & C.FIGURE for words in (request.tail, *request.operations)) or _repeats_search_box(
        action, request
    ):
        return ASKS_AFTER
    if request.names(C.STATUS | C.REFRESH) and "since" in request.by_role:
        return ASKS_AFTER  # whatever else it lists is what it has already
    polls = request.names(C.STATUS) or "since" in request.by_role
    return ASKS_AFTER if polls and all(roles & {"identifier", "since", "token", "item"} for roles in rest) else None


def _is_search_of_some_sort(request: Request) -> bool:
    """`/filter/products`, or a body that is all one query. Neither names a thing to act on."""
    if request.ends_in_identifier or {"identifier", "item"} & request.by_role.keys():
        return False
    keys = [key for key, value in request.body.pairs if is_set(value)]
    is_search_path = len(request.segments) > 1 and request.segments[-2].concepts & ~C.LIGHT == C.LOOK
    return bool(keys) and (all(map(_FILTER_KEY.match, keys)) or (is_search_path and not request.tail.concepts))


def redraws(request: Request) -> bool:
    return any(map(_REDRAWS.fullmatch, request.values("operation"))) and not _commands(request)


def turns_page(request: Request) -> bool:
    """Where a list goes on and how much of it is wanted, with nothing chosen from it."""
    if request.method != "POST" or _commands(request) or request.mutations:
        return False
    chosen = (key for key, value in request.by_role.get("selection", ()) if is_set(value))
    if _carries_stakes(request) or not all("search" in roles_of(key) for key in chosen):
        return False
    return "place_in_list" in request.by_role and any(map(str.isdecimal, request.values("page_size")))


def lists_things(request: Request) -> bool:
    """A POST to /orders that only narrows them down: to a page, a period, or those that are open."""
    keys = [key for key, value in request.body.pairs if is_set(value) and not roles_of(key) & _USUAL]
    if turns_page(request) or (keys and all(_FILTER_KEY.match(key) for key in keys) and not _commands(request)):
        return True
    filled = [roles_of(key) for key, value in request.body.pairs if is_set(value)]
    narrows = any(roles & {"period", "place_in_list"} for roles in filled) or request.tail.first & C.STATE
    said = (roles & {"period", "place_in_list", "search", "account", *_USUAL} for roles in filled)
    return bool(narrows) and all(said) and not _commands(request)


def surely_reads(action: Action, request: Request, placed: Sign | None) -> bool:
    """Whether no caption could make more of it. A script fetches a quote also on the press that orders."""
    if placed is None or placed in (ASKS_AFTER, _FURTHER_PAGE):
        return False
    if placed.kind is Kind.READ and _orders_by_name(request):
        return False
    if placed.kind is Kind.READ and any(words.first & C.CHECKOUT for words in (request.tail, *request.operations)):
        return False  # there, it may be the verb
    is_slight = placed.kind in (Kind.PREVIEW, Kind.SHIPPING_ADDRESS, Kind.BASKET)
    tried = (words for words in (request.tail, *request.operations) if words.has(C.PREVIEW))
    rehearses = any(words.has(C.PAY_THING | C.CREDENTIAL) for words in tried)
    computes = (rehearses or request.names(C.LOOK | C.FIGURE)) and not _commands(request)
    return placed.kind is Kind.READ or (is_slight and computes and action.resource_type in ("fetch", "xhr"))


def _orders_by_name(request: Request) -> bool:
    """An `option_order` with a price is an order, though its first word be one for looking things up."""
    names = (request.tail, *request.operations)
    is_order = any(words.last & C.PAY_THING and not words.first & C.OPENS for words in names)
    return is_order and bool(request.values("price"))


def _commands(request: Request) -> bool:
    return request.names(VERBS) or any(words.has(VERBS) for words in request.flags)


def _carries_stakes(request: Request) -> bool:
    return any(request.values(role) for role in ("amount", "price", "password", "means_to_pay"))


def _repeats_search_box(action: Action, request: Request) -> bool:
    typed = {field.value for field in action.fields[:200] if field.type == "search" and field.value}
    in_box = action.control is not None and action.control.role == "searchbox"
    return len(request.pairs) <= 6 and (in_box or any(value in typed for _, value in request.pairs))
