"""Sites that have one address for all their pages, and tell them apart by the query."""

import pytest

from handrail_policies.actions import Field, Kind, State
from handrail_policies.cancelling import cancellation_of
from handrail_policies.risk import judge
from handrail_policies.signs.routes import route_of
from tests.support.actions import act

TOTAL = "Total €41.50"


@pytest.mark.parametrize(
    ("address", "route"),
    [
        ("/?s=cart/add&x=1", "/cart/add"),
        ("/shop/index.php?r=site%2Flogin", "/shop/index.php/site/login"),
        ("/?q=user/4/edit", "/user/4/edit"),
        ("/index.php?_a=profile", "/index.php/profile"),
        ("/?s=delete", "/"),
        ("/index.php?q=delete", "/index.php"),
        ("/index.php?title=Orders/New", "/index.php"),
        ("/login/?next=/account/delete", "/login/"),
        ("/?to=https://a.example/pay", "/"),
        ("/checkout/?via=cart/view", "/checkout/"),
        ("/admin/index.php?s=a/../../notes", "/admin/index.php"),
    ],
)
def test_a_route_continues_the_path_and_a_search_or_a_way_back_does_not(address, route):
    assert route_of(f"https://shop.example{address}") == route


@pytest.mark.parametrize(
    ("line", "body", "click", "kind"),
    [
        ("POST /?s=cart/stock", "id=3&stock=2", "+", Kind.BASKET),
        ("POST /?s=user/login", "accounts=ada&pwd=owl-tree-9", "Go", Kind.SIGN_IN),
        ("POST /?s=user/login&t=default&from=erase", "accounts=ada&pwd=owl-tree-9", "Go", Kind.SIGN_IN),
        ("POST /?s=order/create", "id=3", "Go", Kind.PAYMENT),
        ("POST /index.php?_g=rm&id=4", "", "Search", Kind.READ),
        ("POST /i/?c=api&a=updatePassword", "plain=owl-tree-9", "Submit", Kind.SECURITY),
        ("POST /i/?c=feed&a=erase", "id=4", "Next", Kind.DELETE),
    ],
)
def test_a_write_is_read_by_its_route_and_by_a_verb_under_a_short_key_of_its_query(line, body, click, kind):
    assert judge(act(line, body, click, page_total=TOTAL if kind is Kind.BASKET else "")).kind is kind


@pytest.mark.parametrize(("page", "kind"), [("profile", Kind.SECURITY), ("guestbook", Kind.EDIT)])
def test_a_page_is_about_what_its_route_names(page, kind):
    fields = (Field("email", type="email", value="eve@b.example", initial="ada@a.example"),)
    url = f"https://shop.example/index.php?_a={page}"
    sent = act(f"POST {url}", "email=eve@b.example&town=Leeds", "Update", fields=fields, page_url=url)
    assert judge(sent).kind is kind


def test_an_order_is_cancelled_by_a_route_too():
    sent = act("POST /?s=order/cancel", "id=4", "OK")
    assert cancellation_of(sent, judge(sent)).state is State.CANCELLED
