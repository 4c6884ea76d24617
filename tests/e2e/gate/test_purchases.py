"""A purchase of several requests, across a shop's page and a provider's that no list names."""

import json

import pytest

from handrail.protocol.events import QuestionAsked
from handrail_policies.actions import State
from tests.support.purchase_replay import Shops, replay
from tests.support.rig import Rig

SHOP, GATE = "https://books.example", "https://secure.cardgate.example"
CARD = {"card": {"number": "5555555555554444", "cvc": "321"}}


def step(url, body, page=f"{SHOP}/checkout", label="Pay now", kind="fetch"):
    return {
        "method": "POST",
        "url": url,
        "page_url": page,
        "body": body if isinstance(body, str) else json.dumps(body),
        "resource_type": kind,
        "page_total": "Total €41.50",
        "control": {"role": "button", "label": label},
    }


FLOWS = {
    "token": [
        step(f"{GATE}/vault", CARD),
        step(f"{GATE}/3ds/lookup", {"vaulted": "v7"}),
        step(f"{SHOP}/checkout/complete", "payment_token=v7", kind="document"),
    ],
    "popup": [
        step(f"{SHOP}/api/orders", {"cart": 7}),
        step(f"{GATE}/wallet/pay", {"session": 7}, f"{GATE}/wallet", "Confirm payment"),
        step(f"{SHOP}/api/orders/7/capture", {}),
    ],
    "hosted": [
        step(f"{SHOP}/checkout/place-order", "cart=7", kind="document"),
        step(f"{GATE}/hosted/7/card", CARD, f"{GATE}/hosted/7", "Pay"),
        step(f"{GATE}/hosted/7/charge", {"payment_token": "v7"}, f"{GATE}/hosted/7", "Pay"),
    ],
}


@pytest.fixture(scope="module")
def shops():
    with Shops() as shops, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HANDRAIL_BROWSER_ARGS", shops.browser_args)
        yield shops


@pytest.fixture(scope="module")
def shared_rig(shops, tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("home"), policy="[limits]\nspend = 50\norders = 1") as rig:
        yield rig


@pytest.fixture
def page(rig, playwright):
    """An agent that has spent nothing."""
    with rig.agent(rig.service.cdp_url(rig.service.grants.give_for_run("Shopper")), playwright) as page:
        yield page


@pytest.mark.parametrize("name", FLOWS)
def test_one_yes_sends_each_request_once_and_gives_one_receipt(rig, shops, page, name):
    shops.serve({"actions": FLOWS[name], "commits": 2})
    [asked] = replay(rig, shops, page, rig.approve)
    assert shops.arrived == [0, 1, 2]
    assert rig.outcome(asked, State.CONFIRMED).reference == "A-48213"
    assert [step.id for step in rig.steps() if step.action and not step.background] == [asked]


def test_a_page_that_carries_on_after_a_no_gets_nothing_through(rig, shops, page):
    shops.serve({"actions": [FLOWS["token"][0], FLOWS["token"][2]], "commits": 1}, stubborn=True)
    assert len(replay(rig, shops, page, rig.deny)) == 1
    assert shops.arrived == []


def test_a_late_yes_covers_all_the_requests_of_a_purchase_that_the_page_gave_up(rig, shops, page):
    shops.serve({"actions": FLOWS["token"], "commits": 2})
    page.goto(f"{SHOP}/checkout")
    page.get_by_label("Pay now").click()
    question = rig.question()
    page.evaluate("stop()")
    assert rig.approve(question)
    page.get_by_text("Order confirmed").wait_for()
    assert (shops.arrived, len(rig.of(QuestionAsked))) == ([0, 1, 2], 1)


def test_an_order_that_a_script_places_by_get_is_held_and_sent_once(rig, site, page):
    orders = "/payment/cod.confirm"
    page.goto(
        site.url + site.page(f"""<p>Total €41.50</p><button onclick="fetch('{orders}')">Confirm Order</button>""")
    )
    page.click("button")
    rig.deny(refused := rig.question())
    rig.outcome(refused.id)
    site.catch_up()
    assert site.received(orders) == []
    page.click("button")
    rig.approve(question := rig.question())
    rig.outcome(question.id)
    assert (question.headline.en.startswith("Pay €41.50"), len(site.received(orders))) == (True, 1)


def test_the_receipts_page_gives_an_amount_that_the_checkout_did_not_show(rig, site, page):
    receipt = site.page("<h1>Thank you for your order</h1><p>Order number A-7731</p><p>Total €25.00</p>")
    page.goto(site.url + site.page(f"<form method=post action={receipt}><button>Place order</button></form>"))
    page.click("button", no_wait_after=True)
    rig.approve(question := rig.question())
    rig.outcome(question.id, State.CONFIRMED)
    assert "unknown amount" in question.headline.en
    assert (rig.journal.step(question.id).action.amount, len(site.received(receipt))) == ("€25.00", 1)
