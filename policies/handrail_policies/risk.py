"""How risky an action is, and why."""

import re

from handrail_policies.actions import Action, Judgement, Kind
from handrail_policies.amounts import find_amount, read_amount
from handrail_policies.bodies import read_body
from handrail_policies.policy import DEFAULT_POLICY
from handrail_policies.sites import path_of
from handrail_policies.wording import Wording

_SIGNS = (
    (Kind.PAYMENT, r"\bpay\b|place.order|buy|book\b|/orders?/?\s|charge", Wording("It pays.", "它会付款。")),
    (Kind.DELETE, r"delete", Wording("It deletes.", "它会删除内容。")),
    (Kind.SIGN_IN, r"log.?in|sign.?in", Wording("It signs in.", "它会登录。")),
    (Kind.SECURITY, r"password|token", Wording("It changes access.", "它会更改访问权限。")),
    (Kind.BASKET, r"basket|cart", Wording("It changes the basket.", "它会更改购物车。")),
)


def judge(action: Action) -> Judgement:
    if action.method in ("GET", "HEAD", "OPTIONS"):
        return _as(Kind.READ, Wording("It only reads.", "它只读取。"))
    clicked = action.ms_since_click is not None and action.ms_since_click < 2000
    label = action.control.label if action.control and clicked else ""
    body = read_body(action)
    for kind, pattern, reason in _SIGNS:
        if re.search(pattern, f"{action.method} {path_of(action.url)} {label}".lower()):
            amount = find_amount(body.pairs, read_amount(action.page_total, "page")) if kind is Kind.PAYMENT else None
            return Judgement(DEFAULT_POLICY.risks[kind], kind, reason, amount)
    if not (clicked or action.unwatched or action.resource_type == "document"):
        return Judgement(
            DEFAULT_POLICY.risks[Kind.BACKGROUND], Kind.BACKGROUND, Wording("Background.", "后台。"), None, False
        )
    if body.trouble:
        return _as(Kind.UNREADABLE, Wording("Its body cannot be read.", "无法读取其内容。"))
    return _as(Kind.OTHER, Wording("It writes.", "它会写入。"))


def _as(kind: Kind, reason: Wording) -> Judgement:
    return Judgement(DEFAULT_POLICY.risks[kind], kind, reason)
