"""What the person's policy does with a judged action."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from fnmatch import fnmatchcase

from handrail_policies.actions import Action, Amount, Judgement, Kind, Risk
from handrail_policies.amounts import format_amount, may_be_same_currency
from handrail_policies.limits import Limits, Spent
from handrail_policies.policy import DEFAULT_POLICY, Handling, Policy, Reverse, Rule
from handrail_policies.sameness import operation_of
from handrail_policies.services import is_payment_provider
from handrail_policies.signs.request import read_request
from handrail_policies.signs.routes import route_of
from handrail_policies.sites import covers, host_of, is_within, whole_site
from handrail_policies.teaching import corrected
from handrail_policies.wording import Wording, paragraph

__all__ = ["Decision", "Handling", "Reverse", "decide", "forbids"]

_RANK = {Risk.LOW: 0, Risk.MEDIUM: 1, Risk.HIGH: 2}
_LEVELS = {Risk.LOW: Wording("low"), Risk.MEDIUM: Wording("medium"), Risk.HIGH: Wording("high")}
_SET_LEVEL = Wording("Your policy makes this {level} risk.")
_FORBIDDEN = Wording("A rule in your policy forbids this.")
_LEVEL_FORBIDDEN = Wording("Your policy forbids {level}-risk actions.")
_OFF_SITE = Wording("{host} is not one of the sites allowed for this task.")
_NO_MORE_ORDERS = Wording("This task has reached its limit of orders ({orders}).")
_OVER_CAP = Wording("This would bring the task's spending to {total}, past its cap of {cap}.")
_CAP_USED = Wording("This task has used up its spending cap of {cap}.")
_AMOUNT_UNKNOWN = Wording("The amount is unknown, so it cannot be checked against the cap of {cap}.")
_OTHER_CURRENCY = Wording("The amount is in another currency, so it cannot be checked against the cap of {cap}.")
_EARLIER_UNKNOWN = Wording(
    "An earlier payment's amount is unknown or in another currency, so the cap of {cap} may be passed."
)


@dataclass(frozen=True, slots=True)
class Decision:
    judgement: Judgement  # with the risk and reason that the person's rules leave
    handling: Handling
    delay_seconds: float = 0.0
    reverse: Reverse | None = None
    doubtful: bool = False  # it could not be checked against a limit or a budget
    budget: Wording | None = None  # what will be left
    over_budget: Wording | None = None  # only the person can let it go


def decide(
    policy: Policy,
    action: Action,
    judgement: Judgement,
    *,
    agent: str,
    limits: Limits,
    spent: Spent,
    spent_in_task: Spent | None = None,
) -> Decision:
    """The policy's limits count all that the agent has `spent`. The task's own `limits` count only the task's."""
    judgement = corrected(policy, action, judgement)
    rules = [rule for rule in policy.rules if _matches(rule, action, judgement, agent)]
    if any(rule.forbid for rule in rules):
        return Decision(replace(judgement, reason=_FORBIDDEN), Handling.FORBID)
    if _is_incidental(action, judgement):
        # Levels are for what the agent does. Asking about each image would make a page unusable.
        rules = [rule for rule in rules if judgement.kind is Kind.BACKGROUND and rule.kinds]
        if judgement.kind is Kind.READ or (not rules and policy.risks[Kind.BACKGROUND] is Risk.LOW):
            return Decision(judgement, Handling.RUN)

    judgement = _with_level(policy, rules, action, judgement)
    handling = policy.handling[judgement.risk]
    if handling is Handling.FORBID:
        return Decision(_adding(judgement, _LEVEL_FORBIDDEN.format(level=_LEVELS[judgement.risk])), handling)
    doubt = None
    for limit, counted in ((limits, spent_in_task or spent), (policy.limits, spent)):
        verdict, why = _check_limits(limit, action, judgement, counted)
        if why and verdict is Handling.FORBID:
            return Decision(replace(judgement, reason=why), verdict)
        doubt = doubt or why
    if doubt:
        judgement, handling = _adding(judgement, doubt), Handling.ASK
    return Decision(
        judgement,
        handling,
        delay_seconds=max((rule.delay or 0.0 for rule in rules), default=0.0),
        doubtful=doubt is not None,
        reverse=next((rule.reverse for rule in reversed(rules) if rule.reverse), None),
    )


def forbids(
    policy: Policy, action: Action, judgement: Judgement, agent: str, limits: Iterable[Limits]
) -> Wording | None:
    """Only where a request goes: for one whose action has been decided and counted already."""
    if any(rule.forbid and _matches(rule, action, judgement, agent) for rule in policy.rules):
        return _FORBIDDEN
    if _is_incidental(action, judgement):
        return None
    return next(filter(None, (_off_site(each, action, judgement) for each in limits)), None)


def _off_site(limits: Limits, action: Action, judgement: Judgement) -> Wording | None:
    if limits.sites is None or _may_visit(tuple(map(whole_site, limits.sites)), action, judgement):
        return None
    return _OFF_SITE.format(host=host_of(action.url) or action.url.partition(":")[0][:20] + ":")


def _is_incidental(action: Action, judgement: Judgement) -> bool:
    if judgement.risk is not Risk.LOW:
        return False
    return judgement.kind is Kind.BACKGROUND or (judgement.kind is Kind.READ and not _loads_page(action))


def _loads_page(action: Action) -> bool:
    return action.resource_type in ("document", "") and not action.in_frame


def _matches(rule: Rule, action: Action, judgement: Judgement, agent: str) -> bool:
    passive = judgement.kind in (Kind.READ, Kind.BACKGROUND) and judgement.risk is Risk.LOW
    if (judgement.kind not in rule.kinds) if rule.kinds else (passive and not rule.forbid):
        return False
    if rule.agent and rule.agent.casefold() != agent.strip().casefold():
        return False
    if rule.path and not _path_matches(rule.path, action.url):
        return False
    if rule.operation and rule.operation != operation_of(read_request(action).pairs):
        return False
    site = rule.site if rule.reverse or rule.mistaken else whole_site(rule.site)
    if not site or is_within(host_of(action.url), site):
        return True
    # A shop's page may pay through another host. Rules follow it there, but lower only the host that they name.
    return not passive and is_within(host_of(action.page_url), site)


def _path_matches(pattern: str, url: str) -> bool:
    path = posixpath.normpath("/" + route_of(url).lower().lstrip("/"))
    pattern = pattern.lower().replace("[", "[[]").rstrip("/")
    return fnmatchcase(path, pattern) or fnmatchcase(path + "/", pattern + "/*") or fnmatchcase(path + "/", pattern)


def _with_level(policy: Policy, rules: list[Rule], action: Action, judgement: Judgement) -> Judgement:
    """The last matching rule sets the level."""
    usual = policy.risks[judgement.kind]
    base = judgement.risk if usual is DEFAULT_POLICY.risks[judgement.kind] else usual
    risk = base
    for rule in rules:
        if rule.risk is None:
            continue
        elsewhere = bool(rule.site) and not is_within(host_of(action.url), rule.site)
        lowers_high = base is Risk.HIGH and not rule.allow_high
        if _RANK[rule.risk] >= _RANK[risk] or not (elsewhere or lowers_high):
            risk = rule.risk
    if risk is judgement.risk:
        return judgement
    return _adding(replace(judgement, risk=risk), _SET_LEVEL.format(level=_LEVELS[risk]))


def _adding(judgement: Judgement, more: Wording) -> Judgement:
    return replace(judgement, reason=paragraph(judgement.reason, more))


def _check_limits(
    limits: Limits, action: Action, judgement: Judgement, spent: Spent
) -> tuple[Handling, Wording | None]:
    if why := _off_site(limits, action, judgement):
        return Handling.FORBID, why
    if judgement.kind is not Kind.PAYMENT:
        return Handling.RUN, None
    if limits.orders is not None and len(spent.amounts) >= limits.orders:
        return Handling.FORBID, _NO_MORE_ORDERS.format(orders=limits.orders)
    if limits.spend is None:
        return Handling.RUN, None
    return _check_cap(limits.spend, limits.currency, judgement.amount, spent)


def _may_visit(sites: tuple[str, ...], action: Action, judgement: Judgement) -> bool:
    if covers(sites, action.url) or action.url.startswith("about:"):
        return True
    if judgement.risk is not Risk.HIGH and not judgement.caused and not _loads_page(action):
        return True
    # An allowed shop may hand over to a payment provider, and the provider's own pages may carry on.
    return is_payment_provider(action.url) and (covers(sites, action.page_url) or is_payment_provider(action.page_url))


def _check_cap(cap: Decimal, currency: str, amount: Amount | None, spent: Spent) -> tuple[Handling, Wording | None]:
    currency = currency or next((paid.currency for paid in (*spent.amounts, amount) if paid and paid.currency), "")
    counted = [paid.value for paid in spent.amounts if paid and may_be_same_currency(paid.currency, currency)]
    so_far = sum(counted, Decimal(0))
    shown_cap = format_amount(Amount(cap, currency, "request"))
    if amount is None or not may_be_same_currency(amount.currency, currency):
        if so_far >= cap:
            return Handling.FORBID, _CAP_USED.format(cap=shown_cap)
        return Handling.ASK, (_OTHER_CURRENCY if amount else _AMOUNT_UNKNOWN).format(cap=shown_cap)
    if so_far + amount.value > cap:
        total = format_amount(Amount(so_far + amount.value, currency, amount.source))
        return Handling.FORBID, _OVER_CAP.format(total=total, cap=shown_cap)
    if len(counted) < len(spent.amounts):
        return Handling.ASK, _EARLIER_UNKNOWN.format(cap=shown_cap)
    return Handling.RUN, None
