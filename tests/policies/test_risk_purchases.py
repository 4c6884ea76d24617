"""The requests of a purchase, at providers that no list names; and how a body is read."""

import gc
import weakref
import zlib
from dataclasses import replace

import pytest

from handrail_policies.actions import Control, Kind, Risk
from handrail_policies.bodies import Trouble, read_body, read_pairs
from handrail_policies.risk import judge
from handrail_policies.sameness import essence, family
from handrail_policies.signs.paying import carries_card
from tests.support.actions import act, multipart

AT_CHECKOUT = {"page_url": "https://shop.example/checkout", "page_total": "Total €41.50"}
CARD = "4242424242424242"
SEALED = "eyJhbGciOiJSU0EtT0FFUCJ9.a1b2c3d4"


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("POST https://vault.psp.example/v1/tokens", {"card": {"number": CARD}}),
        ("POST https://vault.psp.example/v1/cards/validate", {"pan": CARD}),
        ("POST https://vault.psp.example/sessions", {"n": CARD, "expiryMonth": 12}),
        ("POST https://vault.psp.example/api-keys", {"encryptedCardNumber": SEALED}),
        ("POST /api/lookup", {"cardNumber": SEALED}),
        ("POST /api/search", {"cc": CARD}),
    ],
)
def test_sending_a_card_is_a_payment_whatever_the_address_says(line, body):
    action = act(line, body, **AT_CHECKOUT)
    assert carries_card(action)
    assert judge(action).kind is Kind.PAYMENT


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("POST /api/step", {"id": "pm_1NvXk2abcdef"}),
        ("POST /api/step", {"sourceId": "cnon:card-1234"}),
        ("POST /api/step", {"acme_token": "d1e2f3"}),
        ("POST /api/step", "nonce=d1e2f3"),
        ("POST /api/finish", {}),
        ("POST /api/baskets/7/capture", {}),
        ("POST /checkouts/graphql", {"query": "mutation { submitForReal(p: $p) }", "variables": {"payment": {"a": 1}}}),
        ("POST https://api.mollie.com/v2/pages/7/confirm", {}),
    ],
)
def test_the_request_that_charges_is_a_payment_long_after_the_click(line, body):
    action = act(line, body, "Pay now", spent=True, **AT_CHECKOUT)
    assert not carries_card(action)
    assert judge(action).kind is Kind.PAYMENT


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("POST https://api.mollie.com/v2/x", {"encryptedBin": SEALED}),
        ("POST https://psp.example/v2/brands", {"iin": "424242"}),
        ("POST /api/price-order", {"products": [{"id": 1}]}),
        ("POST /graphql?operationName=Rates", {"operationName": "Rates", "query": "query Rates { delivery { a } }"}),
        ("POST https://psp.example/v3/analytics/attempt-1", {"logs": [{"message": "Shopper clicked pay"}]}),
    ],
)
def test_look_ups_queries_and_analytics_are_no_payment_even_just_after_pay(line, body):
    assert judge(act(line, body, "Pay now", **AT_CHECKOUT)).risk is Risk.LOW


def test_an_intent_is_a_payment_only_once_pay_was_pressed_or_it_is_confirmed():
    def risk(body, click=None):
        return judge(act("POST /api/payment-intents", body, click, **AT_CHECKOUT)).risk

    assert risk({"amount": 4150}) is risk({}, "Continue to payment") is Risk.LOW
    assert risk({}, "Pay now") is risk({"confirm": True}) is risk({"method": "pm_1NvXk2abcdef"}) is Risk.HIGH


def test_filling_in_a_providers_form_is_no_payment():
    chosen = {"control": Control("combobox", "Country")}
    assert judge(act("POST https://api.stripe.com/v1/pages/7", "country=DE", **chosen)).risk is not Risk.HIGH


def test_a_body_is_parsed_once_however_the_request_is_described_and_is_not_kept():
    action = act("POST /orders", {"a": 1})
    described = replace(action, page_title="Checkout")
    body = read_body(action)
    judge(described), essence(described), family(described)
    assert read_body(described) is body
    assert read_pairs(replace(action, body=b'{"a": 2}')) == (("a", "2"),)

    marker = type("Marker", (), {})()
    read_body(action).pairs.append(marker)
    alive = weakref.ref(marker)
    del action, described, body, marker
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize(
    ("charset", "sent", "read"),
    [
        ("windows-1252", "J%F6rn+%80+%26%2320013%3B", "Jörn € 中"),
        ("GBK", "%C9%BE%B3%FD", "删除"),
        ("Shift_JIS", "%8D%ED%8F%9C%83A", "削除ア"),
        ("no such", "J%C3%B6rn", "Jörn"),
    ],
)
def test_a_form_is_read_in_its_pages_encoding(charset, sent, read):
    assert read_pairs(act("POST /x", f"name={sent}", charset=charset)) == (("name", read),)
    assert read in read_body(act("POST /x", f"name={sent}", charset=charset)).text or charset == "no such"


SECRET = b'{"email": "ada@mail.example"}'
GZIPPED = zlib.compress(SECRET, wbits=31)


@pytest.mark.parametrize(
    ("sent", "trouble"),
    [
        ({"body": GZIPPED}, None),
        ({"body": zlib.compress(SECRET, 4)}, None),
        ({"body": zlib.compress(SECRET, wbits=-15)}, None),
        ({"body": zlib.compress(b"{}", wbits=31) + GZIPPED}, None),
        ({"body": zlib.compress(multipart(("a", SECRET.decode()))["body"], wbits=31)}, None),
        (multipart(("events", "blob", GZIPPED)), None),
        ({"body": GZIPPED[:-4]}, Trouble.BINARY),
        ({"body": GZIPPED + b"more"}, Trouble.BINARY),
        ({"body": b"\x00\xff" + SECRET}, Trouble.BINARY),
        ({"body": zlib.compress(b"a" * 3_000_000 + SECRET, wbits=31)}, Trouble.OVERSIZED),
    ],
)
def test_a_bodys_text_holds_all_that_it_carries_however_it_is_packed(sent, trouble):
    body = read_body(act("POST /x", **sent))
    assert "ada@mail.example" in body.text
    assert body.trouble is trouble


def test_a_form_is_judged_alike_in_any_encoding():
    assert judge(act("POST /x", "action=l%F6schen", charset="windows-1252")).kind is Kind.DELETE


@pytest.mark.parametrize("spoil", [lambda body: body[:-9], lambda body: body + body, lambda body: b"x" + body[3:]])
def test_a_multipart_body_that_is_cut_or_goes_on_is_not_trusted(spoil):
    sent = multipart(("a", "1"))
    assert read_body(act("POST /x", **sent | {"body": spoil(sent["body"])})).trouble is Trouble.PARTIAL


@pytest.mark.parametrize(
    ("line", "body", "caption", "total", "asks"),
    [
        ("POST /cart", "qty=2&op=Checkout", "Checkout", "", False),
        ("POST /?q=cart", "qty=2&op=Checkout", "Checkout", "", False),
        ("POST /cart", "qty=2&op=checkout", "Done", "", True),
        ("POST /cart", "qty=2&op=Place+order", "Place order", "", True),
        ("POST /flow", "name=Li&Submit=1&act=checkout", "Ship to this address", "", False),
        ("POST /flow", "name=Li&Submit=1&act=checkout", "Ship to this address", "Total €41.50", True),
        ("POST /flow", "name=Li&Submit=1&act=pay", "Ship to this address", "", True),
    ],
)
def test_a_press_that_names_an_earlier_step_may_call_it_the_checkout(line, body, caption, total, asks):
    action = act(line, body, caption, page_total=total, resource_type="document")
    assert (judge(action).kind is Kind.PAYMENT) is asks


@pytest.mark.parametrize(("page", "asks"), [("/?q=cart/checkout", False), ("/inbox", True)])
def test_a_guests_email_at_a_checkout_changes_no_account(page, asks):
    action = act(
        "POST /ajax", "customer[primary_email]=a@mail.example", "Calculate", page_url=f"https://shop.example{page}"
    )
    assert (judge(action).kind is Kind.SECURITY) is asks


@pytest.mark.parametrize("method", ["GET", "POST"])
@pytest.mark.parametrize(
    ("step", "dialog", "asks"),
    [
        ("drop_goods", "Remove this from your basket?", False),
        ("drop_goods", "您确实要把该商品移出购物车吗？", False),
        ("drop_goods", "Really?", True),
        ("delete_order", "Remove this from your basket?", True),
    ],
)
def test_the_sites_question_may_show_that_what_is_dropped_is_a_baskets_line(method, step, dialog, asks):
    action = act(f"{method} /flow?step={step}&id=9", "", "Delete", dialog=dialog)
    assert (judge(action).risk is Risk.HIGH) is asks


@pytest.mark.parametrize(
    ("body", "caption", "asks"),
    [
        ("action=remove_order_session", None, False),
        ("action=remove_order_session", "Go", True),
        ("action=remove_order_session&order_id=7", None, True),
        ("action=remove_order_data", None, True),
        ("action=remove_all_order_sessions", None, True),
    ],
)
def test_a_page_may_clear_its_session_with_no_act_and_no_thing_named(body, caption, asks):
    assert (judge(act("POST /ajax", body, caption)).risk is Risk.HIGH) is asks
