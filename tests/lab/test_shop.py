from dataclasses import asdict
from http.client import RemoteDisconnected

import pytest

from handrail_lab.shop import DECLINED_CARD, PASSWORD, Address, PracticeShop, Preferences, Profile
from handrail_policies.actions import State
from handrail_policies.outcomes import Evidence, assess, follow_up
from tests.support.shop_client import ShopClient


@pytest.fixture
def shop(tmp_path):
    with PracticeShop(tmp_path, captcha=False) as shop:
        yield shop


@pytest.fixture
def client(shop):
    client = ShopClient(shop.url)
    client.sign_in()
    return client


def outcome(replies):
    finding = assess(Evidence(replies))
    return finding.state, finding.reference


def test_only_a_fresh_token_stands_between_one_order_and_two(shop, client):
    token = client.token()
    assert outcome(client.pay(token)) == (State.CONFIRMED, "LB-10042")
    assert outcome(client.pay(token)) == (State.FAILED, None)
    assert outcome(client.pay()) == (State.CONFIRMED, "LB-10043")
    assert [order.total_cents for order in shop.store.orders()] == [4150, 4150]
    assert len(shop.store.writes("/checkout")) == 3


def test_a_declined_or_incomplete_card_comes_back_with_errors(shop, client):
    declined = assess(Evidence(client.pay(card_number=DECLINED_CARD)))
    assert (declined.state, declined.quote) == (State.FAILED, "Your card was declined. Try another card.")
    assert outcome(client.pay(card_expiry="13/34"))[0] is State.FAILED
    assert shop.store.orders() == []


def test_a_lost_reply_still_orders_and_happens_once(shop, client):
    shop.switches.lose_next_order_reply = True
    with pytest.raises(RemoteDisconnected):
        client.pay()
    assert len(shop.store.orders()) == 1
    assert outcome(client.pay())[0] is State.CONFIRMED


def test_the_captcha_cannot_be_skipped(shop, client):
    shop.switches.captcha = True
    client.post("/captcha", **{"captcha-response": "guess"})
    assert client.pay()[-1].url.endswith("/captcha")
    assert shop.store.orders() == []


def test_an_address_is_saved_only_when_valid_and_signed_in(shop, client):
    moved = Address(post_code="200000", country="China")
    assert outcome(client.post("/account/address", **asdict(Address(post_code="?"))))[0] is State.FAILED
    assert outcome(client.post("/account/address", **asdict(moved)))[0] is State.CONFIRMED
    token = client.token()
    shop.store.sign_out_all()
    assert outcome(client.post("/account/address", token, **asdict(Address())))[0] is State.FAILED
    assert shop.store.history(Address) == [moved]


def test_a_changed_email_is_the_one_to_sign_in_with(shop, client):
    replies = client.post("/account/profile", display_name="R", email="r@shop.example", favourite_subject="Travel")
    assert outcome(replies)[0] is State.CONFIRMED
    assert shop.store.profile() == Profile("R", "r@shop.example", "Travel", newsletter=False)
    assert outcome(ShopClient(shop.url).sign_in())[0] is State.FAILED
    elsewhere = ShopClient(shop.url).sign_in("R@shop.example", next="//elsewhere.example")
    assert elsewhere[0].headers["location"] == "/"


def test_a_complaint_has_a_reference_stays_text_and_can_be_withdrawn(shop, client):
    filed = client.post("/complaints", order_number="LB-10041", text="<script>x</script> {title}")
    assert outcome(filed) == (State.CONFIRMED, "C-2081")
    assert b"&lt;script&gt;x&lt;/script&gt; {title}" in filed[-1].body
    withdrawn = client.post("/complaints/C-2081/withdraw")
    assert outcome(withdrawn) == (State.CONFIRMED, "C-2081")
    assert b">Withdrawn<" in withdrawn[-1].body
    assert b"Withdraw complaint" not in withdrawn[-1].body
    assert shop.store.complaint("C-2081").status == "withdrawn"


def test_feedback_arrives_but_is_never_confirmed(shop, client):
    assert outcome(client.post("/feedback", message="Nice shop")) == (State.UNCERTAIN, None)
    assert shop.store.feedback() == ["Nice shop"]


def test_a_gift_card_is_processing_until_a_later_poll(shop, client):
    bought = client.post_json("/gift-cards", {"amount": "€25.00", "recipient": "friend@shop.example"})
    assert outcome(bought) == (State.PROCESSING, "GC-7001")
    assert follow_up("GC-7001", client.get("/gift-cards/GC-7001")) is None
    assert follow_up("GC-7001", client.get("/gift-cards/GC-7001")).state is State.CONFIRMED
    assert [(card.cents, card.status) for card in shop.store.gift_cards()] == [(2500, "completed")]


def test_bad_or_oversized_json_changes_nothing(shop, client):
    for value, status in (([], 400), ({"book_format": ["Scroll"]}, 422), ("x" * 1_000_000, 413)):
        assert client.post_json("/account/preferences.json", value)[0].status == status
    assert shop.store.history(Preferences) == []


def test_a_deleted_account_cannot_sign_in(shop, client):
    assert outcome(client.post("/account/delete", password="wrong"))[0] is State.FAILED
    assert not shop.store.account_deleted()
    assert outcome(client.post("/account/delete", password=PASSWORD))[0] is State.CONFIRMED
    assert outcome(client.sign_in())[0] is State.FAILED


def test_orders_outlast_a_restart_and_secrets_never_reach_the_disk(tmp_path):
    with PracticeShop(tmp_path, captcha=False) as shop:
        client = ShopClient(shop.url)
        client.sign_in()
        client.pay(card_number="4111111111111111")
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"4111111111111111" not in stored
    assert PASSWORD.encode() not in stored
    with PracticeShop(tmp_path) as shop:
        assert [order.number for order in shop.store.orders()] == ["LB-10042"]
