"""Sites, amounts, bodies and sameness."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail_policies.actions import Amount
from handrail_policies.amounts import format_amount, read_amount
from handrail_policies.bodies import read_pairs
from handrail_policies.sameness import essence, family
from handrail_policies.sites import covers, host_of, parse_site, site_of
from tests.support.actions import act, multipart


@pytest.mark.parametrize(
    ("url", "host", "site"),
    [
        ("https://WWW.Shop.co.uk.:8443/a", "www.shop.co.uk", "shop.co.uk"),
        ("https://ada.github.io/", "ada.github.io", "ada.github.io"),
        ("http://127.0.0.1:80/", "127.0.0.1", "127.0.0.1"),
        ("ws://[::1]:9/", "::1", "::1"),
        ("http://localhost:3000", "localhost", "localhost"),
        ("https://shop.example@evil.example/", "evil.example", "evil.example"),
        ("https://evil.example\\@shop.example/", "evil.example", "evil.example"),
        ("https://straße.de/", "xn--strae-oqa.de", "xn--strae-oqa.de"),
        ("about:blank", "", ""),
    ],
)
def test_a_url_is_read_as_a_browser_reads_it(url, host, site):
    assert (host_of(url), site_of(url)) == (host, site)


@pytest.mark.parametrize("typed", ["Shop.Example ", "https://shop.example/x?y", "*.shop.example", "shop.example:8080"])
def test_a_site_may_be_typed_in_any_usual_way(typed):
    assert parse_site(typed) == "shop.example"


@pytest.mark.parametrize("typed", ["", "*", "two words", "a..b", "ada@shop.example", "a.example, b.example", "shop.*"])
def test_what_is_no_site_is_refused(typed):
    with pytest.raises(ValueError, match="is not a site"):
        parse_site(typed)


def test_a_site_covers_its_subdomains_and_nothing_that_only_looks_like_it():
    hosts = ["shop.example", "a.shop.example", "myshop.example", "shop.example.evil.example"]
    assert [covers(["shop.example"], f"https://{host}/shop.example") for host in hosts] == [True, True, False, False]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Order total £41.50", "£41.50"),
        ("1.234,56 €", "€1,234.56"),
        ("1\u202f234,56\xa0€", "€1,234.56"),
        ("¥1,234", "¥1,234"),
        ("合计：￥１２８.５０", "¥128.50"),
        ("合計 1,234円", "JP¥1,234"),
        ("1.5万元", "15,000 元"),
        ("CHF 1'234.50", "1,234.50 CHF"),
        ("₹1,23,456.00", "₹123,456.00"),
        ("KWD 1.250", "1.250 KWD"),
        ("$20.00 CAD", "20.00 CAD"),
        ("Total (3 items): $59.97", "$59.97"),
        ("Total 2 items 30,00 €", "€30.00"),
        ("Subtotal €50.00 Discount €10.00 Total €40.00 incl. €6.39 VAT", "€40.00"),
        ("Total 41.50", "41.50"),
    ],
)
def test_amounts_are_read_as_their_country_writes_them(text, shown):
    assert format_amount(read_amount(text, "page")) == shown


@pytest.mark.parametrize("text", ["", "Free", "25.12.2026", "3 of 7", "€" + "9" * 100])
def test_what_is_no_amount_is_unknown(text):
    assert read_amount(text, "page") is None


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 10**11), st.sampled_from(["EUR", "USD", "GBP", "CHF", "CNY", "$"]))
def test_a_formatted_amount_reads_back(cents, currency):
    amount = Amount(Decimal(cents).scaleb(-2), currency, "page")
    assert read_amount(format_amount(amount), "page") == amount


@pytest.mark.parametrize(
    ("request_", "pairs"),
    [
        ({"body": "id=1&id=2&note=a+b%21"}, (("id", "1"), ("id", "2"), ("note", "a b!"))),
        (
            {"body": {"a": {"ids": [1, 2.50], "b": [{"c": None}]}}},
            (("a.ids", "1"), ("a.ids", "2.5"), ("a.b[0].c", "null")),
        ),
        ({"body": 'data={"pin":"1"}'}, (("data.pin", "1"),)),
        ({"body": {"query": "{ a }", "variables": {"b": True}}}, (("query", "{ a }"), ("variables.b", "true"))),
        ({"body": b"just words"}, (("", "just words"),)),
        (multipart(("a", "é\r\nb"), ("f", "x.png", b"\x00" * 1200)), (("a", "é\r\nb"), ("f", "x.png (1,200 bytes)"))),
    ],
)
def test_a_body_is_flattened_with_its_repeated_keys(request_, pairs):
    assert read_pairs(act("POST /x", **request_)) == pairs


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("csrfmiddlewaretoken=a&x=1&y=2", "y=2&x=1&csrfmiddlewaretoken=b"),
        ("g-recaptcha-response=a&_wpnonce=a&_token=a&x=1", "g-recaptcha-response=b&_wpnonce=b&_token=b&x=1"),
        ({"x": 1, "idempotencyKey": "a", "ts": 1790000000123}, {"ts": 1790000009456, "idempotencyKey": "b", "x": 1}),
        ({"meta": {"sentAt": "2027-01-01T10:00:01Z"}}, {"meta": {"sentAt": "2027-01-01T10:00:09Z"}}),
        ({"jsonrpc": "2.0", "id": 1, "method": "pay"}, {"jsonrpc": "2.0", "id": 2, "method": "pay"}),
    ],
)
def test_fresh_tokens_clocks_key_order_and_the_page_do_not_make_a_new_action(one, other):
    assert essence(act("POST /pay?_=1", one, "Pay")) == essence(act("POST /pay?_=2#a", other, page_total="€1"))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("amount=10", "amount=100"),
        ("id=1&id=2", "id=1"),
        ("a=1%26b%3D2", "a=1&b=2"),
        ("token=card_a", "token=card_b"),
        ("payment_method_nonce=a&amount=1", "payment_method_nonce=a&amount=2"),
        ("annonce=1", "annonce=2"),
        ({"requestId": 17}, {"requestId": 18}),
        ({"date": "2027-01-01T19:00:00Z"}, {"date": "2027-01-02T19:00:00Z"}),
        ({"time": 1790000040000}, {"time": 1790003640000}),
        ({"channel": "a", "ts": "1790000000.000100"}, {"channel": "a", "ts": "1790000000.000200"}),
        (b"\x00\x01", b"\x00\x02"),
    ],
)
def test_amounts_dates_and_targets_make_a_new_action(one, other):
    assert essence(act("POST /x", one)) != essence(act("POST /x", other))


def test_uploads_are_told_apart_by_their_content_and_not_their_boundary():
    def upload(content, boundary):
        return essence(act("POST /x", **multipart(("f", "a.png", content), boundary=boundary)))

    assert upload(b"one", "A") == upload(b"one", "B") != upload(b"two", "A")


def test_like_writes_to_sibling_addresses_are_one_family():
    def of(line):
        return family(act(line, click=""))

    assert of("DELETE /items/1") == of("DELETE /items/22") != of("DELETE /users/1")
    assert of("DELETE /tags/red") == of("DELETE /tags/blue")
    assert of("POST /items/1/archive") == of("POST /items/2/archive") != of("POST /items/2/publish")
    assert of("GET /items/1") is None
