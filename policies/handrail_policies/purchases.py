"""What part a request plays in a purchase, and what the replies to all of them amount to."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from importlib.resources import files

from handrail_policies.actions import Action, Amount, Judgement, Kind, Risk, State
from handrail_policies.outcomes import Finding, Reply, reasons
from handrail_policies.risk import judge
from handrail_policies.services import is_payment_provider
from handrail_policies.signs.keys import is_in_list, roles_of
from handrail_policies.signs.paying import carries_card, has_token, pay_was_pressed
from handrail_policies.signs.request import read_request
from handrail_policies.signs.routes import route_of
from handrail_policies.sites import host_of, site_of

_WORDS = {
    name: tuple(words.split())
    for name, words in tomllib.loads(files("handrail_policies").joinpath("purchases.toml").read_text("utf-8")).items()
}
_OPERATION_KEY = re.compile(r"(?:\w+[-_])?(?:action|ajax|op|cmd|step)|method|operationname", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(?!v\d+$|.*3ds).*\d.*|[a-f-]{16,}", re.IGNORECASE)
_ORDER_KEY = re.compile(
    r"(?:order|invoice|booking|payment|transaction|intent)[\W_]?(?:id|no|number)\W?$|ref(?:erence)?$", re.I
)
_GIVEN_ID = re.compile(r'(?:id|no|number|ref|reference|token|nonce|secret|code)"\s*:\s*"?([\w:.-]{1,200})', re.I)
_MOST_VALUES = 500
_MOST_REPLY = 100_000
_OWN_ACTIONS = frozenset({Kind.DELETE, Kind.SECURITY, Kind.BULK})
_UNPLACED = frozenset({Kind.PAYMENT, Kind.UNREADABLE, Kind.OTHER, Kind.PREVIEW})


class Role(Enum):
    CARD = auto()  # it carries the card
    CHARGE = auto()  # it could move money, by its own evidence
    FOLLOW_UP = auto()  # a poll, or a bank's check
    ALONGSIDE = auto()  # only the press of Pay says that it belongs
    PAGE = auto()  # the tab, a popup or a frame goes on to another page
    NONE = auto()


@dataclass(frozen=True, slots=True)
class Leg:
    """One request, as a purchase sees it."""

    role: Role
    site: str
    sort: tuple[str, ...]  # equal for requests that differ only in ids and values
    amount: Amount | None
    polls: bool = False  # it only asks how things stand
    has_means: bool = False  # a card or a token
    states_amount: bool = False  # in the request itself
    path: str = ""
    names: frozenset[str] = frozenset()  # its values, and the parts of its path
    orders: frozenset[str] = frozenset()  # those of its values that name an order

    @property
    def may_move_money(self) -> bool:
        return self.role in (Role.CARD, Role.CHARGE)


def leg_of(action: Action, judged: Judgement) -> Leg:
    """One press of Pay sends several requests, so it counts here although its first has gone."""
    pressed = judge(replace(action, spent=False)) if action.spent and judged.risk is not Risk.HIGH else judged
    request = read_request(action)
    pairs = request.pairs
    path = [name for name in route_of(action.url).split("/") if name and not _IDENTIFIER.fullmatch(name)]
    operations = sorted({value for key, value in pairs if _OPERATION_KEY.fullmatch(key) and len(value) < 80})
    names = [_plain(name.partition(".")[0]) for name in path[-2:]], [*map(_plain, operations)]
    checks = any(_plain(re.split(r"[.\[]", key)[-1]) in _WORDS["check_keys"] for key, _ in pairs[:200])
    sort = (action.method.upper(), host_of(action.url), *path, *operations, *request.mutations, action.call)
    sort += ("checked",) if checks else ()
    if action.method == "SEND":  # all of a socket's messages share one address
        sort += tuple(request.values("loose_operation")[:1])
    polls = _polls(*names) and action.resource_type != "document"  # a form sent to /receipt may well charge
    role = _role(action, pressed, [*names[0], *names[1]], polls=polls, checks=checks)
    short = [(key, value) for key, value in pairs[:_MOST_VALUES] if 0 < len(value) <= 200]
    return Leg(
        role,
        site_of(action.url),
        sort,
        pressed.amount,
        polls,
        has_means=role is Role.CARD or has_token(request),
        states_amount=any(
            not is_in_list(key) and value.strip("0.,") for key, value in request.by_role.get("amount", ())
        ),
        path=route_of(action.url).rstrip("/"),
        names=frozenset(value for key, value in short if "amount" not in roles_of(key)).union(
            route_of(action.url).split("/")
        ),
        orders=frozenset(value for key, value in short if _ORDER_KEY.search(key)),
    )


def is_second_charge(leg: Leg, earlier: Leg, replies: Iterable[Reply], finding: Finding | None) -> bool:
    """Whether two requests of one press each move money of their own. The parts of one payment refer to each other."""
    if leg.role not in (Role.CARD, Role.CHARGE, Role.ALONGSIDE) or (leg.role is Role.CARD and not earlier.has_means):
        return False
    is_same_site = leg.site == earlier.site
    given = {
        value for reply in replies for value in _GIVEN_ID.findall(reply.body[:_MOST_REPLY].decode(errors="replace"))
    }
    if given & leg.names or leg.orders & earlier.orders or (is_same_site and leg.path.startswith(f"{earlier.path}/")):
        return False
    if leg.states_amount and earlier.states_amount:
        return is_same_site or not any(is_payment_provider(f"https://{each.sort[1]}/") for each in (leg, earlier))
    has_charged = finding is not None and finding.state is State.PROCESSING
    pays_for_it = leg.has_means and not (earlier.has_means or earlier.states_amount)
    return has_charged and is_same_site and (leg.role is Role.CHARGE or leg.states_amount) and not pays_for_it


def _role(action: Action, pressed: Judgement, named: list[str], *, polls: bool, checks: bool) -> Role:
    if action.method.upper() in ("GET", "HEAD", "OPTIONS") and pressed.risk is not Risk.HIGH:
        return Role.PAGE if action.resource_type == "document" and pressed.kind is Kind.READ else Role.NONE
    if pressed.kind is Kind.SECURITY and read_request(action).values("amount") and pay_was_pressed(action):
        return Role.CHARGE  # a membership, which is access as well
    if pressed.kind in _OWN_ACTIONS:
        return Role.NONE
    if carries_card(action):
        return Role.CARD
    if polls or any(name in _WORDS["check_names"] or any(word in name for word in _WORDS["checks"]) for name in named):
        return Role.FOLLOW_UP
    if checks:
        return Role.ALONGSIDE
    if judge(replace(action, control=None, effect=None, dialog="")).kind is Kind.PAYMENT:
        return Role.CHARGE
    return Role.ALONGSIDE if pressed.kind in _UNPLACED else Role.NONE


def _polls(path: list[str], operations: list[str]) -> bool:
    return any(name.endswith(_WORDS["polls"]) or name.startswith("poll") for name in operations or path[-1:])


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def outcome_of(found: Iterable[tuple[Leg, Finding]]) -> Finding | None:
    """The legs come oldest first. Any may show success, but a poll that merely fails says nothing of the money."""
    outcome: Finding | None = None
    for leg, finding in found:
        declined = leg.may_move_money or finding.reason in (reasons.SAID_FAILED, reasons.CANCELLED)
        if outcome is None:
            outcome = finding
        elif finding.state is State.CONFIRMED:
            # The shop's order number is the receipt, and it comes with or after the charge.
            keeps = outcome.state is State.CONFIRMED and outcome.reference and not leg.may_move_money
            outcome = outcome if keeps else replace(finding, reference=finding.reference or outcome.reference)
        elif finding.state is State.FAILED and declined:
            doubtful = outcome.state is State.CONFIRMED or outcome.lost
            outcome = replace(finding, state=State.UNCERTAIN, reason=reasons.MIXED) if doubtful else finding
        elif outcome.state is not State.CONFIRMED and finding.state in (State.UNCERTAIN, State.PROCESSING):
            outcome = finding if leg.may_move_money and not outcome.lost else outcome
    return outcome
