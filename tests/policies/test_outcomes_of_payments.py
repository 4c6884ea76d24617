"""The replies here are model-written, after the shapes of providers' public APIs."""

import pytest

from handrail_policies.actions import Action
from handrail_policies.outcomes import follow_up
from tests.policies.test_outcomes import CONFIRMED, FAILED, PROCESSING, UNCERTAIN, URL, data, judged, page

PROVIDER = "https://pay.example.net/v1/calls"


def paid(value, url=URL, status=200, **rest):
    request = Action("POST", url, page_url="https://shop.example/checkout")
    return judged(data(value, status, url), payment=True, request=request, **rest)


def captured(*statuses):
    captures = [{"id": "c1", "status": status} for status in statuses]
    return {"id": "o1", "status": "COMPLETED", "purchase_units": [{"payments": {"captures": captures}}]}


@pytest.mark.parametrize("url", [URL, PROVIDER])
@pytest.mark.parametrize(
    "value",
    [
        {"id": "tok_1", "object": "token", "card": {"last4": "4242"}},
        {"id": "pm_1", "object": "payment_method"},
        {"id": "s1", "object": "setup_intent", "status": "succeeded"},
        {"id": "east-71f"},
        {"success": True, "token": "71f"},
        {"data": {"tokenizeCreditCard": {"token": "71f"}}},
        {"transaction": {"token": "71f", "succeeded": True, "state": "succeeded"}},
        {"id": "5O190127TN364715T", "status": "CREATED"},
        {"id": "o1", "status": "APPROVED"},
        {"orderID": "5O190127TN364715T"},
        {"orderId": "o1", "links": [{"rel": "approve", "href": "https://pay.example.net/o1"}]},
        {"result": "success", "redirect": "https://bank.example.org/challenge"},
        {"result": "success", "redirect": "#confirm-pi-71f"},
        {"success": True, "clientSecret": "71f"},
        {"resultCode": "IdentifyShopper", "action": {"type": "threeDS2"}},
        captured("DECLINED", "COMPLETED"),
    ],
)
def test_a_token_or_an_opened_payment_is_not_confirmed_and_gives_no_receipt(value, url):
    assert paid(value, url) == paid(value, url, 201) == (UNCERTAIN, None)


@pytest.mark.parametrize(
    ("value", "url", "expected"),
    [
        ({"id": "pi_1", "status": "succeeded", "amount": 41, "payment_method": "pm_1"}, PROVIDER, (CONFIRMED, "pi_1")),
        ({"id": "pi_1", "status": "requires_action"}, PROVIDER, (PROCESSING, "pi_1")),
        ({"resultCode": "Authorised", "pspReference": "881"}, PROVIDER, (CONFIRMED, "881")),
        ({"resultCode": "Refused"}, PROVIDER, (FAILED, None)),
        ({"id": "p1", "approved": False}, PROVIDER, (FAILED, None)),
        ({"ok": True}, PROVIDER, (UNCERTAIN, None)),
        ({"state": "succeeded"}, "https://pay.example.net/3ds2/authenticate", (UNCERTAIN, None)),
        ({"ok": True}, URL, (CONFIRMED, None)),
        ({"orderNumber": "A-19"}, URL, (CONFIRMED, "A-19")),
        ({"result": "success", "order_id": 12, "redirect": "https://shop.example/thanks/12"}, URL, (CONFIRMED, "12")),
        (captured("COMPLETED"), URL, (CONFIRMED, "o1")),
        (captured("PENDING"), URL, (PROCESSING, "o1")),
        (captured("DECLINED"), URL, (FAILED, None)),
    ],
)  # fmt: skip
def test_a_purchase_is_confirmed_when_money_moved_or_the_order_stands(value, url, expected):
    assert paid(value, url) == expected


def test_the_page_decides_where_the_reply_gives_only_an_id():
    assert paid({"id": 71}, messages=("Thank you for your order.",)) == (CONFIRMED, "71")


@pytest.mark.parametrize(
    "text",
    ["Your card has been saved.", "Authentication was successful", "Added to basket", "Card added", "验证成功"],
)  # fmt: skip
def test_a_step_on_the_way_to_paying_confirms_no_purchase(text):
    assert judged(page(f"<p class='alert alert-success'>{text}"), payment=True)[0] is UNCERTAIN


def test_a_poll_ends_a_purchase_only_by_its_capture():
    assert follow_up("o1", data({"id": "o1", "status": "APPROVED"}), payment=True) is None
    assert follow_up("o1", data(captured("DECLINED")), payment=True).state is FAILED
    assert follow_up("o1", data(captured("COMPLETED")), payment=True).state is CONFIRMED
