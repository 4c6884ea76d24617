"""The replies here are model-written, after the shapes of providers' public APIs."""

import pytest

from handrail_policies.actions import Action
from handrail_policies.outcomes import Reply, follow_up
from tests.policies.test_outcomes import CONFIRMED, FAILED, PROCESSING, UNCERTAIN, URL, data, judged, page, redirect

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
        {"status": "success", "data": {"redirect": "/lp-checkout/?no-cache=71f"}},
        {"success": True, "redirect": "/cart"},
        {"success": True, "clientSecret": "71f"},
        {"success": True, "data": {"walletUrl": "https://www.paypal.com/71f"}},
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


PLACED = "Thank you!\nYour order has been placed successfully.\nOrder YWLVM\nPayment pending\n"
TRANSFER = "Please complete your payment before Friday.\nPlease transfer the amount to our bank account.\n"
HANDED_ON = data({"success": True, "redirect": "/order/1/pay/complete"})


def server_action(target):
    return Reply(303, URL, {"content-type": "text/x-component", "x-action-redirect": f"{target};push"})


@pytest.mark.parametrize("reply", [page(""), HANDED_ON, server_action("/done")])
def test_an_order_that_is_paid_by_transfer_stands_under_its_own_number(reply):
    shown = f"{PLACED}{TRANSFER}Reference code: GALA-YWLVM"
    assert judged(reply, page_text=shown, payment=True) == (CONFIRMED, "YWLVM")


def test_a_remark_about_the_page_casts_no_doubt_on_a_numbered_order():
    shown = "<p>Your Order Number is: 3<p>We haven't updated this page yet."
    assert judged(page(shown), payment=True) == (CONFIRMED, "3")


@pytest.mark.parametrize(
    "shown",
    [
        PLACED,
        f"Order number: 5521\n{TRANSFER}",
        f"{PLACED}Your payment failed.\n{TRANSFER}",
        "Order number: 5521\nThank you for your order, please click the button below to pay.",
    ],
)
def test_an_order_that_still_waits_for_its_payment_here_is_not_confirmed(shown):
    assert judged(HANDED_ON, page_text=shown, payment=True)[0] is not CONFIRMED


@pytest.mark.parametrize(
    ("line", "reference"),
    [("Order number: 2", "2"), ("Your order number is1NKUP7ZQ", "1NKUP7ZQ"), ("Order 2 more", None),
     ("Your order number isNKUPWZQABCDEFGHJ", "NKUPWZQABCDEFGHJ"), ("ORDER TOTAL", None), ("Order PLACED", None)],
)  # fmt: skip
def test_a_server_action_is_confirmed_by_the_page_that_it_leads_to(line, reference):
    seen = {"page_text": f"Your order was placed successfully.\n{line}", "before_text": "Cart (2)"}
    assert judged(server_action("/done"), payment=True, **seen) == (CONFIRMED, reference)


def test_a_busy_button_is_no_answer_while_the_next_page_is_on_its_way():
    seen = {"page_text": "Checkout\nProcessing…", "before_text": "Checkout\nPlace order"}
    assert judged(server_action("/done"), payment=True, **seen)[0] is UNCERTAIN


def test_a_server_action_that_leads_to_signing_in_has_failed():
    assert judged(server_action("/login?next=/checkout"), payment=True)[0] is FAILED


@pytest.mark.parametrize(
    "text", ["Shipping method saved", "Your delivery details have been updated.", "Versandart gespeichert"]
)
def test_choosing_a_delivery_confirms_no_purchase(text):
    assert paid({"success": True}, "https://shop.example/checkout/shipping-method", messages=(text,))[0] is UNCERTAIN


@pytest.mark.parametrize(("name", "reference"), [("payment_id", None), ("order_id", "1")])
def test_a_choice_that_the_reply_repeats_is_no_receipt(name, reference):
    request = Action("POST", URL, body=f"{name}=1".encode(), page_url="https://shop.example/checkout")
    assert judged(data({"status": "paid", name: 1}), payment=True, request=request) == (CONFIRMED, reference)


def test_a_reference_ends_where_the_next_label_begins():
    markup = "<h1>Thank you for your order</h1><p><span>Order ID: 2701-9863</span><b>Date:</b> 1 May"
    assert judged(page(markup), payment=True) == (CONFIRMED, "2701-9863")


@pytest.mark.parametrize(
    ("path", "words", "state"),
    [
        ("/thank-you/", "Kiitos!", CONFIRMED),
        ("/thank-you/", "Your payment failed.", FAILED),
        ("/thank-you?paid=0", "Kiitos!", UNCERTAIN),
        ("/review/", "Kiitos!", UNCERTAIN),
    ],
)
def test_a_redirect_to_the_page_of_thanks_confirms_an_order_unless_it_says_otherwise(path, words, state):
    last = page(f"<h1>{words}</h1>", url=f"https://shop.example{path}")
    assert judged(redirect(path), last, payment=True) == (state, None)
