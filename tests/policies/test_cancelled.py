"""What shows that an order is cancelled or refunded, and what does not."""

import json
from decimal import Decimal

import pytest

from handrail_policies.actions import Action, Amount, State
from handrail_policies.cancelled import state_shown
from handrail_policies.cancelling import order_named
from handrail_policies.order_links import order_page, without_secrets
from handrail_policies.outcomes import Evidence, Reply
from handrail_policies.redaction import Redactor
from handrail_policies.redaction.masks import DOTS
from tests.support.actions import act

COST = Amount(Decimal("41.50"), "EUR", "page")
SHOP = "https://shop.example"


def shown(body, status=200, **more):
    kind, text = ("text/html", body) if isinstance(body, str) else ("application/json", json.dumps(body))
    reply = Reply(status, SHOP, {"content-type": f"{kind}; charset=utf-8"}, text.encode())
    return state_shown(Evidence((reply,), **more), "A-48213", COST)


@pytest.mark.parametrize(
    "body",
    [
        "<p>The order has been canceled.",
        "<p>Order A-48213 was cancelled, and a refund of €41.50 will follow.",
        "<p>We have cancelled your order.",
        "<p>Status: Cancelled",
        "<h1>Cancelled</h1>",
        "<p>Ihre Bestellung wurde storniert.",
        "<p>Votre commande a été annulée.",
        "<p>订单已取消",
        "<p>ご注文はキャンセルされました。",
        {"order": {"id": "order_01", "status": "canceled"}},
        {"orders": [{"number": "A-48213", "state": "Cancelled"}, {"number": "A-48000", "state": "refunded"}]},
    ],
    ids=str,
)
def test_a_site_shows_an_order_as_cancelled(body):
    assert shown(body) is State.CANCELLED


@pytest.mark.parametrize(
    "body",
    [
        "<p>Your order has been cancelled and refunded.",
        "<p>A refund of €41.50 has been issued.",
        "<p>退款成功",
        {"status": "refunded", "amount_refunded": 4150},
    ],
    ids=str,
)
def test_a_site_shows_an_order_as_refunded(body):
    assert shown(body) is State.REFUNDED


@pytest.mark.parametrize(
    "body",
    [
        "<p>We received your request to cancel the order.",
        "<p>Your refund request has been processed.",
        "<p>Your order will be cancelled.",
        "<p>Your order could not be cancelled.",
        "<p>We will email you once your order is cancelled.",
        "<p>Your order has been partially refunded.",
        "<p>One item of your order was cancelled.",
        "<p>Your order has been refunded.<p>Refund: €10.00",
        "<p>A refund of €10.00 has been issued.",
        "<p>Your order was cancelled.<p>Cancellation fee: €10.00",
        "<p>The payment for your order was cancelled.",
        "<p>Order A-48000 was cancelled.",
        "<h2>Cancelled orders</h2>",
        "<p>Order A-48213<p>Status: Open<p>Order A-48000<p>Status: Cancelled",
        "<p>Ihre Bestellung wird storniert.",
        "<p>取消申请已提交",
        {"status": "cancellation_requested"},
        {"status": "refunded", "refunded_amount": "10.00"},
        {"order": {"status": "open", "items": [{"status": "cancelled"}]}},
        {"number": "A-48000", "status": "cancelled"},
        [],
    ],
    ids=str,
)
def test_a_promise_a_part_or_another_order_shows_nothing(body):
    assert shown(body) is None


def test_neither_an_error_nor_what_stood_there_or_was_typed_shows_anything():
    said = "Your order has been cancelled."
    assert {shown(said, 500), shown(said, before_text=said), shown(said, typed=(said,))} == {None}


@pytest.mark.parametrize(
    ("path", "is_kept"), [("/orders/7", True), ("/", False), ("/checkout", False), ("/checkout/pay", False)]
)
def test_an_orders_page_is_a_new_one_that_is_safe_to_open(path, is_kept):
    evidence = Evidence(request=Action("POST", f"{SHOP}/checkout/pay", page_url=f"{SHOP}/checkout"))
    assert bool(order_page(evidence, SHOP + path)) is is_kept


@pytest.mark.parametrize("key", ["k3Jd82LxQp0a", "_k3jd82lxqp", "_qwrtzpsdfghjklx", "48213907"])
def test_an_orders_link_keeps_its_plain_words_and_its_reference_and_no_key(key):
    link = f"{SHOP}/index.php?_a=complete&order=A-48213&key="
    assert without_secrets(link + key, "A-48213") == link + DOTS


def test_the_key_in_a_guests_link_is_masked_in_every_step():
    assert "abcdefgh2ijklmno" not in Redactor().url(f"{SHOP}/order/Q3ZKP/abcdefgh2ijklmno/cancel")


@pytest.mark.parametrize(("sent", "named"), [("id_order=4", "a"), ("id_order=5", None), ("id_cart=9", None)])
def test_an_order_is_also_known_by_the_number_that_its_own_page_has_for_it(sent, named):
    link = "https://shop.example/index.php?controller=order-confirmation&id_cart=9&id_order=4"
    assert order_named(act("POST /index.php", sent, "Submit"), {"a": "CJIJAJYUO"}, {"a": link}) == named


def test_an_orders_row_may_list_its_states_with_bare_commas():
    row = "A-48213\t2027-01-02\t€41.50\t{},unpaid,not shipped"
    assert shown("", page_text=row.format("cancelled")) is State.CANCELLED
    assert shown("", page_text=row.format("not cancelled")) is None
