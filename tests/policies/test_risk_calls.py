"""A server action goes to its page's own address, which names the page and not the deed."""

import pytest

from handrail_policies.actions import Control, Field, Kind, Risk
from handrail_policies.risk import judge
from tests.support.actions import act

TOTAL = "Total €41.50"
PAGES = ["search", "orders/history", "orders/7/details", "feed", "pricing", "stats", "drafts", "settings", "preview"]


def called(page, caption, body=("k7",), query="", **evidence):
    evidence.setdefault("call", "7fa1")
    return judge(act(f"POST /{page}{query}", list(body), caption, page_url=f"https://shop.example/{page}", **evidence))


@pytest.mark.parametrize("call", ["7fa1", ""])
@pytest.mark.parametrize("page", PAGES)
def test_a_pages_name_excuses_no_press(page, call):
    assert called(page, "Pay now", call=call).kind is Kind.PAYMENT
    assert called(page, "Confirm", call=call, page_total=TOTAL).kind is Kind.PAYMENT
    assert called(page, "Cancel order", call=call).kind is Kind.DELETE
    assert called(page, "Staðfesta kaup", call=call, page_total="Samtals €41.50").risk is Risk.HIGH
    assert called(page, "Load more", call=call, page_total=TOTAL).risk is not Risk.HIGH


def test_a_call_that_names_itself_keeps_its_name():
    assert called("feed", "Pay now", body=[], query="?action=search").kind is Kind.READ
    assert called("search", "Pay now", body=[{"q": "lamp"}]).kind is Kind.READ


@pytest.mark.parametrize("page", ["settings/password", "team/members", "settings/tokens"])
def test_a_pages_name_accuses_no_call_that_only_loads(page):
    assert called(page, None).risk is Risk.LOW
    assert called(page, "Load more").risk is Risk.LOW
    assert called(page, "Save").kind is Kind.SECURITY
    assert called(page, None, call="").kind is Kind.SECURITY
    assert called(page, None, unwatched=True).kind is Kind.SECURITY


def test_a_baskets_page_may_take_the_order_too():
    assert called("cart", "Confirm", page_total=TOTAL).kind is Kind.PAYMENT
    assert called("cart", "Staðfesta kaup", page_total="Samtals €41.50").risk is Risk.HIGH
    for caption in ("+", "Delete", "Remove", "Checkout", "Continue"):
        assert called("cart", caption, page_total=TOTAL).kind is Kind.BASKET
    code = Field(label="Code", value="SPRING", initial="")
    assert called("cart", "Submit", ["SPRING"], page_total=TOTAL, fields=(code,)).kind is Kind.BASKET


def test_signing_up_on_its_own_page_sets_no_password():
    fields = (Field(type="password", value="pear-Tree-4", initial=""),) * 2
    assert called("signup", "Go", ["pear-Tree-4"] * 2, fields=fields).risk is not Risk.HIGH


@pytest.mark.parametrize(
    ("caption", "row", "asks"),
    [
        ("Select", "Pro €12 / month More things Select", True),
        ("Get started", "Studio $12/mo Get started", True),
        ("Enable", "Backups $2 per month Enable", True),
        ("选择", "年卡 ¥198/年 选择", True),
        ("Get", "500 credits $20 Get", True),
        ("Accept", "Bob requests €41.50 Accept", True),
        ("Select", "9:00 to Oslo €120 Select", False),
        ("Add", "Apples £1.20/kg Add", False),
        ("Add to basket", "Phone €600 or €20/mo Add to basket", False),
        ("Save", "3 rooms €1,200 / month Save", False),
        ("Contact", "3 rooms €1,200 / month Contact", False),
        ("♡", "3 rooms €1,200 / month ♡", False),
        ("Accept", "Bob wants to be your friend Accept", False),
    ],
)
@pytest.mark.parametrize("page", ["app", "settings"])
def test_a_price_in_a_buttons_own_card_is_in_view(page, caption, row, asks):
    assert called(page, caption, row=row).unsure is asks


def test_a_priced_card_does_not_overrule_a_request_that_says_what_it_does():
    row = "Pro €12 / month Select"
    assert judge(act("POST /checkout/sessions/create", {"plan": "p"}, "Select", row=row)).risk is not Risk.HIGH
    assert not judge(act("POST /x", ["k7"], control=Control("link", "Select"), row=row)).unsure


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("POST /livewire/update", {"components": [{"memo": {"method": "GET"}, "calls": [{"method": "zap"}]}]}),
        ("POST /Default.aspx", "__EVENTTARGET=b1&__VIEWSTATE=abc"),
        ("SEND wss://shop.example/cable", {"command": "message", "data": {"target": "Card#zap"}}),
        ("POST /?v-r=uidl", {"csrfToken": "ab-12", "rpc": [{"type": "event", "node": 12, "event": "click"}]}),
        ("POST /query", {"id": "ab12cd", "variables": {"id": "k7"}}),
        ("POST /search.data", "id=k7"),
    ],
)
def test_the_words_of_a_frameworks_one_address_excuse_no_order(line, body):
    page = "https://shop.example/search"
    assert judge(act(line, body, "Confirm", page_url=page, page_total=TOTAL)).kind is Kind.PAYMENT
    assert judge(act(line, body, "Load more", page_url=page, page_total=TOTAL)).risk is not Risk.HIGH


@pytest.mark.parametrize(
    ("caption", "heading", "is_line"),
    [
        ("+", "Checkout", True),
        ("×", "Your bag", True),
        ("🗑", "Your bag", True),
        ("Delete", "Shopping cart", True),
        ("Delete", "Invoices", False),
        ("Delete account", "Shopping cart", False),
        ("→", "Shopping cart", False),
    ],
)
def test_a_sign_beside_a_baskets_line_changes_that_line(caption, heading, is_line):
    judged = called("app", caption, page_total=TOTAL, headings=(heading,))
    assert judged.kind is Kind.BASKET if is_line else judged.risk is Risk.HIGH
