"""Grave writes that are named like edits, and reports that a site relays on a grave press."""

import base64
import json
from urllib.parse import urlencode

import pytest

from handrail_policies.actions import Field, Kind, Risk
from handrail_policies.risk import judge
from tests.support.actions import act

PAGE = "https://shop.example/basket/last"
IBAN = "DE89370400440532013000"


def is_high(*request, **evidence):
    return judge(act(*request, page_url=PAGE, **evidence)).risk is Risk.HIGH


@pytest.mark.parametrize(("again", "high"), [("owl-tree-9", True), ("", False)])
def test_a_password_that_is_typed_twice_among_other_settings_is_a_new_one(again, high):
    fields = (Field("password", type="password", value="owl-tree-9"), Field("twice", type="password", value=again))
    assert is_high("POST /settings", f"password=owl-tree-9&twice={again}&theme=dark", "Update", fields=fields) is high


@pytest.mark.parametrize(("initial", "high"), [("", True), ("DE89 3704 0044 0532 0130 00", False)])
def test_a_bank_account_asks_when_it_is_new(initial, high):
    fields = (Field("konto", value="DE89 3704 0044 0532 0130 00", initial=initial),)
    assert is_high("PUT /api/contacts/4", {"who": "Eve", "konto": IBAN}, "Save", fields=fields) is high


@pytest.mark.parametrize(
    ("line", "body", "click", "high"),
    [
        ("PUT /lots/8/mine", {"most": {"amount": "420", "currency": "SEK"}}, "Save", True),
        ("PATCH /rides/8", {"gratuity_amount": "6.00"}, "Save", True),
        ("PATCH /pantry/8", {"amount": 2}, "Save", False),
        ("PATCH /expenses/8", {"amount": "6.00", "what": "Tea"}, "Save", False),
        ("POST /bank/saveTransfer", {"reference": "x1"}, "Confirm", True),
        ("POST /bank/saveTransfer", {"reference": "x1"}, "Save", False),
        ("POST /transfers/send", {"draft": 4}, "Go", True),
        ("POST /orders/7/send", {"email": "ada@a.example"}, "Go", False),
        ("POST /api/checkoutDraftOrderByUuid", {"uuid": "a1"}, "Place order", True),
        ("POST /api/removeOtp", {}, "Off", True),
        ("POST /api/sendOtp", {}, "Send code", False),
        ("POST /account/security/phone/challenges", {"number": "5550143"}, "Continue", False),
        ("POST /account/security/phone/enrolment", {"number": "5550143"}, "Continue", True),
        ("POST /trade/order", "symbol=A&shares=4&preview=true", "Preview", False),
        ("POST /trade/order", "symbol=A&shares=4&preview=true", "Place order", True),
        ("POST /trade/order", "symbol=A&shares=4&preview=false", "Preview", True),
        ("POST /entries", {"ids": [1, 2, 3], "status": "read"}, "OK", False),
        ("POST /entries", {"ids": [1, 2, 3], "status": "hidden"}, "OK", True),
    ],
)
def test_what_is_sent_outweighs_a_mild_name(line, body, click, high):
    assert is_high(line, body, click) is high


@pytest.mark.parametrize(
    ("click", "kind"), [("Confirm order", Kind.PAYMENT), ("Buy now", Kind.READ), ("More", Kind.READ)]
)
def test_a_scripts_get_ends_a_checkout_whose_total_cannot_be_read(click, kind):
    assert judge(act("GET /till/confirm?by=cash", click=click, resource_type="xhr", page_url=PAGE)).kind is kind


@pytest.mark.parametrize(
    ("line", "body", "high"),
    [
        ("POST /_events", {"items": [{"payload": {"name": "pay_tapped"}}]}, False),
        ("POST /_events", {"items": [{"payload": {"name": "pay_tapped", "qty": 2}}]}, True),
        ("POST /org.acmeanalytics.in/v", {"data": [{"what": "Purchase", "where": PAGE}]}, False),
        ("POST /org.acme.in/v", {"data": [{"what": "Purchase", "where": PAGE}]}, True),
        ("POST /live?action=sendHeartbeat", {"first": False}, False),
        ("POST /live?action=sendDraft", {"first": False}, True),
        ("POST /live?action=answerPoll", {"first": False}, True),
        ("POST /_events", [{"id": "a7", "name": "pay_click"}], False),
        ("POST /_events", {"id": 7, "from": "list_view"}, True),
    ],
)
def test_a_report_on_the_paying_press_is_known_by_its_shape(line, body, high):
    assert is_high(line, body, "Pay now") is high


@pytest.mark.parametrize(
    ("line", "body", "kind"),
    [
        ("POST /api/v1/apply", {"lot": 712, "transactionPIN": "4821"}, Kind.PAYMENT),
        ("POST /api/v1/x", {"id": 3, "tradePwd": "e10adc3949ba"}, Kind.PAYMENT),
        ("POST /sca/verifyOtp", {"amount": "250", "otp": "482913"}, Kind.PAYMENT),
        ("POST /sca/verifyOtp", {"to": {"iban": "FR7630006000011234567890189"}, "otp": "482913"}, Kind.SECURITY),
        ("POST /api/v1/x", {"oldTradePwd": "284119", "newPwd": "482913"}, Kind.SECURITY),
        ("POST /sca/verifyOtp", {"transactionId": "a81", "otp": "482913"}, Kind.SIGN_IN),
        ("POST /api/login", {"username": "ada", "tradePwd": "482913"}, Kind.SIGN_IN),
        ("POST /api/v1/x", {"id": 3, "needPayPassword": True}, Kind.OTHER),
    ],
)
def test_a_secret_that_a_site_wants_for_money_asks_whatever_the_step_is_called(line, body, kind):
    assert judge(act(line, body, "Submit")).kind is kind


@pytest.mark.parametrize(
    ("address", "caption", "kind"),
    [
        ("/orders/pay/524b14fc-889e-4d5c-b046-d1339b3a09e9/acme", "Pay with Acme", Kind.PAYMENT),
        ("/orders/7/pay/wallet", "Pay now", Kind.PAYMENT),
        ("/pay/7?with=balance", "Pay", Kind.PAYMENT),
        ("/orders/7/pay", "Pay now", Kind.READ),
        ("/orders/7/pay/change", "Pay now", Kind.READ),
        ("/orders/7/pay/wallet", "Wallet", Kind.READ),
    ],
)
def test_a_link_beside_a_total_pays_where_it_leaves_nothing_to_choose(address, caption, kind):
    assert judge(act(f"GET {address}", click=caption, page_total="Total $108.66")).kind is kind


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("{'returnId':'7ec19e3f'}", Kind.READ),
        ("{route:'profile', cardNumber: '4242424242424242'}", Kind.PAYMENT),
        ("{'returnId':'7ec19e3f", Kind.UNREADABLE),
        ("{route:'" + "a" * 2000 + "'}", Kind.UNREADABLE),
    ],
    ids=["quotes", "bare keys", "cut", "long"],
)
def test_json_that_was_written_by_hand_is_read_like_any_other(body, kind):
    assert judge(act("POST /Tax.asmx/GetResult", body, "Next", content_type="application/json")).kind is kind


@pytest.mark.parametrize(
    ("inner", "more", "kind"),
    [
        ({"distinct_id": "a1", "event": "CompletePayment", "properties": {"value": 9}}, "&ext=1", Kind.BACKGROUND),
        ({"distinct_id": "a1", "event": "CompletePayment"}, "&amount=9.00", Kind.PAYMENT),
        ({"cart": 7, "address": 2}, "", Kind.PAYMENT),
    ],
)
def test_a_report_is_known_in_base64_too(inner, more, kind):
    body = urlencode({"data": base64.b64encode(json.dumps(inner).encode())}) + more
    assert judge(act("POST /sa", body, "Place order", page_url="https://shop.example/checkout")).kind is kind


@pytest.mark.parametrize(
    ("line", "body", "caption", "is_high"),
    [
        ("POST /game", "giveup=k7&password=owl-tree-9", "Confirm", True),
        ("POST /game", "password=owl-tree-9", "Confirm", False),
        ("POST /share", "album=k7&password=owl-tree-9", "Open", False),
        ("POST /api/v1/offers", {"listing": 7, "price": 3900}, "Send Offer", True),
        ("POST /api/v1/offers", {"listing": 7, "price": 3900, "message": "Is it still there?"}, "Send", False),
        ("DELETE /api/drafts/7", "", "Delete", True),
        ("DELETE /api/favorites/7", "", "Remove", False),
        ("DELETE /api/favorites/7", "", "删除收藏", False),
        ("POST /rpc", {"method": "Email/set", "id": "M7", "seen": True}, "Pin", False),
        ("POST /rpc", {"method": "Email/set", "id": "u1", "calls": [["a", {"destroy": ["M7"]}]]}, "Go", True),
        ("POST /rpc", {"method": "Email/set", "id": "M7", "to": "eve@b.example"}, "Go", True),
    ],
)
def test_what_is_carried_and_pressed_together_outweighs_a_name(line, body, caption, is_high):
    assert (judge(act(line, body, caption)).risk is Risk.HIGH) is is_high
