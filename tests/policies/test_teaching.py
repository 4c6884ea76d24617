"""What the person teaches Handrail."""

import pytest

from handrail_policies import policy_edit
from handrail_policies.actions import Kind
from handrail_policies.bodies import read_pairs
from handrail_policies.deciding import Handling, decide
from handrail_policies.policy import Limits, PolicyError, Spent, load_policy
from handrail_policies.risk import judge
from handrail_policies.teaching import draft_asking, draft_mistake
from tests.support.actions import act


def decided(rule, action):
    policy = load_policy(policy_edit.add_rule("[limits]\norders = 5\n", rule))
    return decide(policy, action, judge(action), agent="a", limits=Limits(), spent=Spent())


def mistake(action):
    found = judge(action)
    return draft_mistake(action.url, read_pairs(action), found.kind, found.reason)


NEEDLESS = act("POST /lists/17/order?action=rank", {"by": "name"}, "Order")


def test_this_is_not_a_payment_lowers_that_address_for_any_record():
    found = decided(mistake(NEEDLESS), act("POST /lists/4/order?action=rank", {"by": "date"}, "Order"))
    assert (found.handling, found.judgement.kind, found.judgement.amount) == (Handling.KEEP, Kind.OTHER, None)


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("POST /lists/17/order?action=checkout", {}),
        ("POST /lists/17/order", {}),
        ("POST /lists/17/order/pay?action=rank", {}),
        ("POST /lists/17/cart/order?action=rank", {}),
        ("POST /lists/basket/order?action=rank", {}),
        ("POST https://pay.shop.example/lists/17/order?action=rank", {}),
        ("DELETE /lists/17/order?action=rank", {}),
        ("POST /lists/17/order?action=rank", {"n": "4242424242424242"}),
        ("POST /lists/17/order?action=rank", {"paymentToken": "a1"}),
        ("POST /lists/17/order?action=rank", {"newPassword": "a1"}),
    ],
)
def test_it_lowers_nothing_else_and_no_card_or_password(line, body):
    assert decided(mistake(NEEDLESS), act(line, body, "Order")).handling is Handling.ASK


@pytest.mark.parametrize("body", [{"cardNumber": "4242424242424242"}, {"password": "a", "password2": "a"}])
def test_no_rule_is_drafted_from_a_card_or_a_password(body):
    assert mistake(act("POST /x", body, "Save")) is None


def test_a_mistaken_rule_must_be_narrow():
    with pytest.raises(PolicyError, match="needs a site, a kind and a path"):
        load_policy('[[rule]]\nsite = "shop.example"\nmistaken = true')


@pytest.mark.parametrize("click", ["Frobnicate", None])
def test_always_ask_about_this_asks_about_that_operation_only(click):
    action = act("POST /ajax", "action=frob&id=1", click)
    rule = draft_asking(action.url, read_pairs(action), judge(action).kind)
    assert decided(rule, act("POST /ajax", "action=frob&id=2", click)).handling is Handling.ASK
    assert decided(rule, act("POST /ajax", "action=heartbeat", click)).handling is Handling.RUN


@pytest.mark.parametrize(("route", "handling"), [("list/order", Handling.KEEP), ("buy/order", Handling.ASK)])
def test_on_a_site_with_one_address_only_that_route_is_lowered(route, handling):
    rule = mistake(act("POST /?s=list/order", {"by": "name"}, "Order"))
    assert decided(rule, act(f"POST /?s={route}", {"by": "date"}, "Order")).handling is handling
