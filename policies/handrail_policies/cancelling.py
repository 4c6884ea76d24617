"""Whether an action cancels an order or asks for its refund, and which order it names."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from urllib.parse import parse_qsl, unquote

from handrail_policies.actions import Action, Judgement, Kind, Risk, State
from handrail_policies.signs.paying import has_card, has_token
from handrail_policies.signs.press import follows_click
from handrail_policies.signs.request import Request, read_request
from handrail_policies.signs.vocabulary import Concept, read_words
from handrail_policies.sites import path_of, query_of

_ROWS = tomllib.loads(files(__package__).joinpath("cancelling.toml").read_text("utf-8"))
_MOST_PAIRS = 200
_LONGEST = 2000
_SHORT_REFERENCE = 3  # a page is full of such numbers
_NOT_AN_ORDER = Concept.SUBSCRIPTION | Concept.PLAN | Concept.RENEWAL | Concept.ACCOUNT | Concept.BASKET
_AGREES = Concept.YES | Concept.COMMIT | Concept.NEXT
_COMMAND_KEY = re.compile(r"(?:^|[^a-z])_?(?:status|state|action|op|operation|operationname|intent|do|cmd|command)\W*$")
_FLAG = re.compile(r"_?(?:cancel(?:l?ed)?|refund)(?:[_-]?order)?")


@dataclass(frozen=True, slots=True)
class Cancellation:
    state: State  # cancelled or refunded
    is_partial: bool


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile("|".join(_ROWS[name]))


def cancellation_of(action: Action, judged: Judgement) -> Cancellation | None:
    """None for whatever may also pay: money that is in doubt is counted."""
    if judged.kind in (Kind.READ, Kind.BACKGROUND) or not (action.writes or judged.risk is Risk.HIGH):
        return None
    request = read_request(action)
    caption = action.control.label[:200].lower() if action.control and follows_click(action) else ""
    named = _named(action, request)
    shown = read_words(_without_wish(caption))
    if has_card(request) or has_token(request) or action.effect == "payment" or shown.has(Concept.PAY | Concept.BUY):
        return None
    if shown.has(_NOT_AN_ORDER) or pattern("other_thing").search(f"{caption}\n{named}"):
        return None
    said = named if _state_in(named) else ""
    if not said and (pattern("keeps").search(caption) or _pays(request)):
        return None
    # A bare "Cancel" only closes a form.
    if _state_in(caption) and (said or shown.length or pattern("refund").search(caption) or judged.final):
        said = f"{caption}\n{said}"
    elif not said and shown.has(_AGREES) and not shown.has(Concept.PAY_THING | Concept.CHECKOUT):
        said = (action.dialog or "\n".join(action.headings[:1]))[:_LONGEST].lower().partition("?")[0][:120]
        said = "" if pattern("other_thing").search(said) or read_words(said).has(_NOT_AN_ORDER) else said
    is_partial = bool(pattern("part").search(f"{said}\n{request.path.lower()}"))
    return Cancellation(state, is_partial) if (state := _state_in(said)) else None


def order_named(action: Action, references: Mapping[str, str], links: Mapping[str, str]) -> str | None:
    """The key of the one order that it names. What is nearest to the request speaks first."""
    pairs = read_request(action).pairs[:_MOST_PAIRS]
    told = [f"{key} {value[:_LONGEST]}" for key, value in pairs]
    address = read_request(action).path
    places = (
        ("\n".join([address, *told]), "\n".join([address, *(each for each in told if "order" in each[:40].lower())])),
        *((text, text) for text in (action.dialog, action.row, unquote(action.page_url), "\n".join(action.headings))),
    )
    for text, may_name_others in places:
        found = [key for key, reference in references.items() if mentions(text, reference)]
        if any(names_another(may_name_others, each) for key, each in references.items() if key in found or not found):
            return None
        if found:
            return found[0] if len(found) == 1 else None
    numbers = {(key, value) for key, value in pairs if "order" in key.lower() and re.search(r"\d", value)}
    found = [
        key
        for key, link in links.items()
        if _is_under(action.page_url, link) or numbers.intersection(parse_qsl(query_of(link)))
    ]
    return found[0] if len(found) == 1 else None


def mentions(text: str, reference: str) -> bool:
    lead = rf"(?:{pattern('order').pattern}|#)\w{{0,7}}\W{{1,3}}" if len(reference) <= _SHORT_REFERENCE else ""
    return re.search(rf"{lead}(?<![a-z0-9]){re.escape(reference.lower())}(?![a-z0-9]|[.,]\d)", text.lower()) is not None


def names_another(text: str, reference: str) -> bool:
    """Whether it has a code of this reference's shape that is not this one."""
    if re.fullmatch(r"(?=.*[A-Z])[A-Z0-9]{5,}", reference):
        shape = rf"(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z0-9]{{{len(reference)}}}"
    else:
        shape = re.sub(r"\d", r"\\d", re.escape(reference))
    # A bare number is an order's only where it is called one: it may be a postcode, a port or a price.
    lead = rf"(?i:{pattern('order').pattern}|#)[^\W\d]{{0,7}}\W{{1,3}}" if reference.isdigit() else ""
    found = re.finditer(rf"{lead}(?<![A-Za-z0-9])({shape})(?![A-Za-z0-9]|[.,]\d)", text)
    return any(each[1] != reference for each in found)


def _named(action: Action, request: Request) -> str:
    """The parts of a request that say what it does. A `cancel_url` is none."""
    pairs = [(key.lower(), value.lower()) for key, value in request.pairs[:_MOST_PAIRS]]
    commands = [value[:60] for key, value in pairs if _COMMAND_KEY.search(key)]
    flags = [key for key, value in pairs if _FLAG.fullmatch(key) and value in ("1", "true", "on", "yes")]
    tail = request.path.strip("/").split("/")[-2:]
    return "\n".join([*(part[:60] for part in tail), *commands, *flags, *request.mutations]).lower()


def _pays(request: Request) -> bool:
    return request.names(Concept.PAY | Concept.BUY | Concept.CHECKOUT)


def _state_in(text: str) -> State | None:
    if pattern("cancel").search(text):
        return State.CANCELLED
    return State.REFUNDED if pattern("refund").search(text) else None


def _without_wish(text: str) -> str:
    return re.sub(rf"(?:{pattern('cancel').pattern}|{pattern('refund').pattern})[a-zà-ÿа-я]*", " ", text)


def _is_under(url: str, link: str) -> bool:
    """A page of thanks that every order gets names none."""
    codes = [part for part in re.split("[/&=]", f"{path_of(link)}/{query_of(link)}") if re.search(r"\d", part)]
    is_within = f"{path_of(url)}/".startswith(f"{path_of(link).rstrip('/')}/")
    own = [code for code in codes if len(code) > _SHORT_REFERENCE]
    return is_within and bool(own) and set(own) <= set(re.split("[/&=]", f"{path_of(url)}/{query_of(url)}"))
