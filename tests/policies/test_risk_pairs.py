"""Requests that look alike, of which one asks and the other does not."""

import pytest

from handrail_policies.actions import Field, Kind, Risk
from handrail_policies.risk import judge
from tests.policies.test_risk_sums_and_reports import is_high
from tests.support.actions import act

SEEN = {"timestamp": 1790000000000, "part": "menu"}


@pytest.mark.parametrize(
    ("line", "body", "high"),
    [
        ("POST /gen_204?a=1", "", False),
        ("POST /gen_205?a=1", "", True),
        ("POST /api/get_v3_flags", "", False),
        ("POST /api/cus_9s6X", "", True),
        ("POST /seats/getfreeseatnums", "room=4", False),
        ("POST /getaways", "room=4", True),
        ("POST /?act=track_event", "type=sw_activate", False),
        ("POST /?act=go", "type=sw_activate", True),
        ("POST /m", {"series": [{"metric": "boot", "value": 1}]}, False),
        ("POST /m", {"pageStats": [SEEN, SEEN]}, False),
        ("POST /m", {"lines": [SEEN, SEEN]}, True),
        ("POST /m", {"lines": [{"id": 3, "counter": 2}]}, True),
        ("POST /m", {"events": [{"id": 5, "seats": 2}]}, True),
        ("POST /m", {"events": [SEEN], "a": 1, "b": 2}, True),
        ("POST /m", {"events": [SEEN, SEEN], "price": 5}, True),
        ("POST https://click-and-collect.shop.example/k4j", {"id": 1}, True),
        ("POST /tracks/4/bid", {"most": 9}, True),
        ("PUT /trips/4/messages/read", "", False),
        ("PUT /trips/4/select", "", True),
    ],
)
def test_a_read_or_a_report_on_the_paying_press_asks_nothing_and_its_twin_does(line, body, high):
    assert is_high(line, body, "Place order") is high


@pytest.mark.parametrize(
    ("line", "body", "high"),
    [
        ("POST /rooms/info", "id=4&queryReserve=true", False),
        ("POST /rooms/info", "id=4&reserve=true", True),
        ("POST /flow/next", 'f=[[null,"10231","20417","30552"]]', False),
        ("POST /flow/next", 'f=[["10231","20417","30552"]]', True),
        ("POST /flow/next", {"ids": [None, 4, 7]}, True),
        ("POST /zones/4/subscription", {"rate_plan": {"id": "pro"}}, True),
        ("POST /zones/4/subscription", {"topic": {"id": "news"}}, False),
        ("POST https://push.example/v1/event/permission", {"deviceId": "d4", "eventType": "ask"}, False),
        ("POST https://push.example/v1/team/permission", {"deviceId": "d4"}, True),
    ],
)
def test_a_key_is_read_with_what_stands_around_it(line, body, high):
    assert is_high(line, body, "OK") is high


AS_GUEST = (Field("town", value="Leeds", initial="York"), Field("register", type="checkbox", value="", initial="1"))


@pytest.mark.parametrize(("click", "kind"), [("Place order", Kind.PAYMENT), ("Hide", Kind.BULK)])
def test_an_order_that_lists_its_lines_is_a_payment(click, kind):
    assert judge(act("POST /till/add", "ids=4,3", click, page_total="Total €41.50")).kind is kind


@pytest.mark.parametrize(
    ("path", "total", "high"), [("/m", "Total €41.50", False), ("/m", "", True), ("/account", "Total €41.50", True)]
)
def test_in_an_order_a_box_named_for_registering_opens_no_door(path, total, high):
    assert is_high(f"POST {path}", "town=Leeds", "Save", fields=AS_GUEST, page_total=total) is high


def ticked(name):
    return {"fields": (Field(name, type="checkbox", value="1", initial=""),)}


GUEST = {"email": "ada@a.example", "first": "Ada", "dinner": True}
FEE = {"page_total": "Registration fee | €120.00\nDinner | €45.00"}
TYPED_TOKEN = {"fields": (Field("token", value="tok8Hq2zL", initial=""),), "page_title": "Profile"}


@pytest.mark.parametrize(
    ("line", "body", "click", "evidence", "high"),
    [
        ("POST /checkout_shipping.php", "action=process&shipping=flat", "Continue", {}, False),
        ("POST /checkout_payment.php", "action=process&payment=cod", "Continue", {}, True),
        ("POST /admin/book/1", "title=Tulips&authors=Kim", "Save", {}, False),
        ("POST /admin/book/1", "title=Tulips&authors=Kim", "Confirm", {}, True),
        ("POST /i/", "token=tok8Hq2zL&town=York", "Submit", TYPED_TOKEN, True),
        ("POST /i/", "token=tok8Hq2zL&town=York", "Submit", TYPED_TOKEN | {"page_title": "Parking"}, False),
        ("POST /notes/4/update", {"access_grants": [{"to": "*", "permission": "read"}]}, "Public", {}, True),
        ("POST /notes/4/update", {"messages": [{"role": "user"}]}, "Go", {}, False),
        ("POST /views/4/edit", "show[state][]=1&show[state][]=2&show[state][]=4", "Submit", {}, False),
        ("POST /views/4/edit", "estate_ids[]=1&estate_ids[]=2&estate_ids[]=4", "Submit", {}, True),
        ("POST /views/4/edit", "view[shareRss]=1", "Submit", ticked("view[shareRss]"), True),
        ("POST /views/4/edit", "view[showRss]=1", "Submit", ticked("view[showRss]"), False),
        ("POST /fair/4/registrations", GUEST, "Register", FEE, True),
        ("POST /fair/4/registrations", GUEST, "Register", {}, False),
        ("POST /register", GUEST | {"password": "owl-tree-9"}, "Register", FEE, False),
        ("POST /m", "register=1&password=owl-tree-9&town=York", "Confirm", {"page_total": "Total €41.50"}, True),
        ("POST /m", "register=1&password=owl-tree-9&town=York", "Confirm", {}, False),
        ("POST /m", {"email": "ada@a.example", "name": "Ada"}, "Sign up", FEE, False),
        ("POST /m", {"a": 6, "b": 7}, "Merge", {}, True),
        ("POST /auth/change_password", {"client_id": "k4", "email": "ada@a.example"}, "Reset password", {}, False),
        ("POST /m", "user=ada@a.example&reset=Reset+password", "Reset password", {}, False),
        ("POST /m", "user=ada@a.example&p=owl-tree-9", "Reset password", {}, True),
        ("POST /user/login/email", {"emailId": "ada@a.example", "password": "owl-tree-9"}, "Sign in", {}, False),
        ("POST /user/email", {"emailId": "ada@a.example", "password": "owl-tree-9"}, "Go", {}, True),
        ("POST /m", {"id": 4}, "Cancel", {"dialog": "Delete this note?"}, False),
        ("POST /m", {"id": 4}, "OK", {"dialog": "Delete this note?"}, True),
        ("POST /m", {"id": 4}, "Cancel", {"dialog": "Delete this booking?"}, True),
        ("POST /m", {"id": 4}, "Deactivate", {"dialog": "Delete your account?"}, True),
    ],
)
def test_each_of_a_pair_that_looks_alike_is_told_by_what_differs(line, body, click, evidence, high):
    assert is_high(line, body, click, **evidence) is high


@pytest.mark.parametrize(("thing", "kind"), [("registrations", Kind.DELETE), ("wallets", Kind.PAYMENT)])
def test_a_registration_that_is_withdrawn_pays_nothing(thing, kind):
    assert judge(act(f"POST /{thing}/1/withdraw", "", "Withdraw", page_total="Total €190.00")).kind is kind


@pytest.mark.parametrize(("page", "high"), [("/en/customer/", True), ("/customers/7", False)])
def test_the_customers_own_page_is_about_the_account(page, high):
    fields = (Field("email", type="email", value="eve@b.example", initial="ada@a.example"),)
    sent = act(
        "POST /m", "email=eve@b.example&town=York", "Save", fields=fields, page_url=f"https://shop.example{page}"
    )
    assert (judge(sent).risk is Risk.HIGH) is high


NOTE = {"k": 3, "comment": "Please ring twice"}
SHIP_TO = {"k": 3, "shipping_name": "Ada", "shipping_street": "1 Quay Street"}


@pytest.mark.parametrize(
    ("line", "body", "click", "high"),
    [
        ("POST /m", NOTE, "Confirm", True),
        ("POST /m", NOTE, "Staðfesta", True),
        ("POST /m", NOTE, "Send", False),
        ("POST /complaints", NOTE, "Submit", False),
        ("POST /m", SHIP_TO, "Finish", True),
        ("POST /m", SHIP_TO, "Continue", False),
        ("POST /address", SHIP_TO, "Confirm", False),
        ("POST /m/create", {"k": 3}, "Confirm", True),
        ("PUT /m/3", {"k": 3}, "Confirm", True),
        ("PUT /m/3", {"k": 3}, "Save", False),
        ("PUT /labels/3", {"k": 3}, "Confirm", False),
    ],
)
def test_beside_a_total_no_note_address_or_bare_verb_excuses_a_confirming_press(line, body, click, high):
    assert (is_high(line, body, click, page_total="Total €41.50"), is_high(line, body, click)) == (high, False)
