"""Narrow rules that the person makes from one action, and what the one that lowers may never lower."""

import re
from collections.abc import Iterable

from handrail_policies.actions import Action, Judgement, Kind, Risk
from handrail_policies.bodies import read_query
from handrail_policies.policy import Policy, Rule
from handrail_policies.sameness import operation_of, path_shape
from handrail_policies.signs.keys import roles_of
from handrail_policies.signs.paying import CARD, has_card, has_token
from handrail_policies.signs.request import read_request
from handrail_policies.signs.routes import route_of
from handrail_policies.sites import host_of
from handrail_policies.wording import Wording

MISTAKEN = Wording("A rule in your policy says that Handrail misjudges this address.")
_SECRETS = frozenset({"password", "new_password", "sealed_card", "card_detail", "payment_token"})
_MASK = "•"

Pairs = Iterable[tuple[str, str]]


def draft_mistake(url: str, pairs: Pairs, kind: Kind, reason: Wording) -> Rule | None:
    """For "This is not a payment", from the masked record. None where nothing may be lowered."""
    sent = [*read_query(Action("GET", url)).pairs, *pairs]
    if CARD.reason.en in reason.en or any(value and roles_of(key) & _SECRETS for key, value in sent):
        return None
    operation = operation_of(sent)
    if not host_of(url) or _MASK in operation:
        return None
    return Rule(host_of(url), kinds=(kind,), path=_pattern(url), operation=operation, mistaken=True)


def draft_asking(url: str, pairs: Pairs, kind: Kind) -> Rule | None:
    """For "Always ask about this"."""
    operation = operation_of([*read_query(Action("GET", url)).pairs, *pairs])
    # A rule without kinds leaves background traffic alone.
    kinds = tuple(each for each in Kind if each is not Kind.READ or kind is Kind.READ)
    rule = Rule(
        host_of(url),
        kinds=kinds if kind in (Kind.READ, Kind.BACKGROUND) else (),
        path=_pattern(url),
        operation="" if _MASK in operation else operation,
        risk=Risk.HIGH,
    )
    return rule if rule.site else None


def corrected(policy: Policy, action: Action, judgement: Judgement) -> Judgement:
    """A write that a rule calls `mistaken` is only a write that Handrail cannot place."""
    if not any(rule.mistaken and judgement.kind in rule.kinds and _is_exactly(rule, action) for rule in policy.rules):
        return judgement
    request = read_request(action)
    values = {value for _, value in request.pairs}
    typed_password = any(field.type == "password" and field.value and field.value in values for field in action.fields)
    if has_card(request) or has_token(request) or typed_password or any(map(request.values, _SECRETS)):
        return judgement
    return Judgement(Risk.MEDIUM, Kind.OTHER, MISTAKEN, caused=judgement.caused)


def _is_exactly(rule: Rule, action: Action) -> bool:
    """No subdomain, nothing below the path, and the same operation. A `*` stands for one identifier."""
    parts, wanted = path_shape(action.url), rule.path.strip("/").split("/")
    written = route_of(action.url).strip("/").split("/")
    fits = len(parts) == len(wanted) and all(
        want.casefold() in (part.casefold(), text.casefold())
        for want, part, text in zip(wanted, parts, written, strict=True)
    )
    return fits and host_of(action.url) == rule.site and operation_of(read_request(action).pairs) == rule.operation


def _pattern(url: str) -> str:
    return "/" + "/".join("*" if re.search(f"[{_MASK}?]", part) else part for part in path_shape(url))
