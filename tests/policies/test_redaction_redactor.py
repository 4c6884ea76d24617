import base64
import hashlib
import html
import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail_policies.actions import Field
from handrail_policies.redaction import FieldClass, Redactor

DOTS = "••••••••"
CARD = "4111 1111 1111 1111"
IBAN = "DE89 3704 0044 0532 0130 00"
ENCODINGS = [
    str,
    str.upper,
    quote_plus,
    html.escape,
    lambda value: quote(quote(value, safe="")),
    lambda value: json.dumps(value)[1:-1],
    lambda value: quote_plus(json.dumps(value)[1:-1]),
]


@pytest.fixture
def redactor():
    return Redactor()


def password(value, name="password"):
    return Field(name=name, type="password", value=value)


def type_into(redactor, name, value):
    for length in range(1, len(value) + 1):
        redactor.learn(Field(name=name, value=value[:length]))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("abß é密😀&<>\"'\\/+=#9", min_size=4, max_size=14))
def test_a_seen_secret_is_masked_in_every_encoding(middle):
    redactor, secret = Redactor(), f"q{middle}z"
    redactor.learn(password(secret))
    if len(" ".join(secret.replace("+", " ").split())) >= 4:
        assert {redactor.text(f"( {encode(secret)} )") for encode in ENCODINGS} == {f"( {DOTS} )"}


def test_a_seen_number_is_masked_however_it_is_spaced(redactor):
    redactor.learn(Field(name="phone", value="+49 171 2345678"))
    redactor.learn(Field(name="member_id", value="77120045"))
    assert redactor.spans("171/23 45 678") == [(0, 13)]
    assert redactor.spans("is 7712 0045.") == [(3, 12)]


def test_the_earlier_value_of_a_field_is_masked_too(redactor):
    redactor.learn(Field(name="city", value="Zwickelberg", initial="Oberau"))
    assert redactor.text("from oberau to ZWICKELBERG") == "from o••• to Z•••"


def test_short_values_leave_ordinary_text_alone(redactor):
    for name, value in [("cvc", "123"), ("pin", "4821"), ("first_name", "Al"), ("last_name", "Ash"), ("bday", "1990")]:
        redactor.learn(Field(name=name, value=value))
    text = "Order 100123: 123 items, €48.21 or €4821, no. 548210. Also cash, since 1990."
    assert redactor.text(text) == text
    assert redactor.text("Try 4821 for Ash") == f"Try {DOTS} for A•••"
    assert redactor.pairs([("order[f3]", "123"), ("amount", "123")]) == (("order[f3]", DOTS), ("amount", "123"))


def test_choices_leave_ordinary_text_alone(redactor):
    assert redactor.learn(Field(name="country", type="select-one", value="Germany")) is FieldClass.PERSONAL
    redactor.learn(Field(name="email_offers", type="checkbox", value="true"))
    assert redactor.spans("Made in Germany, true to size") == []


def test_typing_key_by_key_leaves_no_prefix_to_blot_out_text(redactor):
    type_into(redactor, "password", "orderly7-walrus")
    assert redactor.text("Place order, orderly") == "Place order, orderly"
    assert redactor.text("orderly7-walrus or orderly7-wa") == f"{DOTS} or {DOTS}"
    assert redactor.pairs([("x", "orderl")]) == (("x", DOTS),)


def test_erasing_a_secret_does_not_forget_it(redactor):
    for length in [*range(1, 12), *range(10, -1, -1)]:
        redactor.learn(password("basketquail"[:length]))
    assert redactor.text("basket, basketquail") == f"basket, {DOTS}"


def test_typing_past_another_fields_value_does_not_forget_it(redactor):
    redactor.learn(password("quillon", name="old"))
    type_into(redactor, "new_password", "quillonia")
    assert redactor.holds_secret("quillon")


def test_a_half_typed_card_shows_no_digits(redactor):
    shown = {redactor.value(Field(name="card_number", value=CARD[:length])) for length in range(1, len(CARD))}
    assert shown == {DOTS}


def test_a_shown_password_stays_secret(redactor):
    redactor.learn(Field(name="f1", type="password"))
    shown = Field(name="f1", type="text", value="plainly")
    assert redactor.learn(shown) is FieldClass.SECRET
    assert redactor.value(shown) == redactor.live_value(shown) == DOTS
    assert redactor.pairs([("f1", "x")]) == (("f1", DOTS),)


def test_a_flood_of_tokens_and_names_never_pushes_out_a_secret(redactor):
    redactor.learn(password("walrus-quartz"))
    for number in range(1200):
        redactor.learn(Field(name=f"csrf_{number % 7}", type="hidden", value=f"zq{number}kettle"))
        redactor.learn(Field(name="last_name", value=f"Zq{number}ova"))
    assert redactor.holds_secret("walrus-quartz")
    assert redactor.holds_secret("zq1199kettle")
    assert redactor.spans("zq0kettle Zq0ova") == [], "the oldest of the rest are forgotten"


def test_a_secret_longer_than_the_memory_is_masked_to_its_end(redactor):
    secret = "walrus" * 1000
    redactor.learn(password(secret))
    assert redactor.text(f"x {secret} y") == f"x {DOTS} y"


def test_my_details_replace_the_earlier_list(redactor):
    redactor.set_my_details(["Zorvan Tellick", " ", "钱多多"])
    assert redactor.text("TELLICK / zorvan  tellick / 是钱多多吗") == "T••• / z••• / 是钱•••吗"
    redactor.set_my_details([])
    assert redactor.spans("TELLICK") == []


@pytest.mark.parametrize(
    ("field", "stored", "live"),
    [
        (password("x"), DOTS, DOTS),
        (password(CARD), DOTS, DOTS),
        (password(""), "", ""),
        (Field(name="cardnumber", value=CARD), "•••• 1111", "•••• 1111"),
        (Field(name="phone", value="13812345678"), "138****5678", "13812345678"),
        (Field(name="email", value="ann@example.com"), "a•••@example.com", "ann@example.com"),
        (Field(name="iban", value=IBAN), "D•••", IBAN),
        (Field(name="note", value=f"{IBAN} or {CARD}"), "D••• or •••• 1111", f"{IBAN} or •••• 1111"),
        (Field(name="quantity", value="2"), "2", "2"),
    ],
)
def test_values_are_stored_masked_and_shown_live_without_secrets(redactor, field, stored, live):
    redactor.learn(field)
    assert (redactor.value(field), redactor.live_value(field)) == (stored, live)
    assert redactor.pairs([(field.name, field.value)], live=True)[0][1] in (live, "•••• 1111")


def test_a_password_typed_into_the_wrong_field_shows_nothing(redactor):
    redactor.learn(password("walrus-quartz"))
    field = Field(name="username", value="walrus-quartz")
    assert redactor.value(field) == redactor.live_value(field) == DOTS


def test_an_order_number_in_a_body_stays_readable(redactor):
    body = [("orderId", "13812345678"), ("x", "13812345678")]
    assert redactor.pairs(body) == (("orderId", "13812345678"), ("x", "138****5678"))


@pytest.mark.parametrize(
    "url",
    [
        "http://127.0.0.1:8123/accounts/orders/100023/",
        "http://192.168.1.20/catalogue/the-shellcoders-handbook-2nd-edition_209/?page=2&q=a%20b+c#reviews",
        "https://shop.example/orders/550e8400-e29b-41d4-a716-446655440000/13812",
        "https://shop.example/orders/13812345678",
        "http://[::1]:80/?",
        "about:blank",
        "",
    ],
)
def test_an_ordinary_url_is_unchanged(redactor, url):
    assert redactor.url(url) == url


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://ann:p@ss@a.example:8/x", f"https://{DOTS}@a.example:8/x"),
        ("/cb?code=a1b2c3d4&page=2#access_token=x", f"/cb?code={DOTS}&page=2#access_token={DOTS}"),
        ("/?user%5Bemail%5D=ann%40example.com", "/?user%5Bemail%5D=a•••@example.com"),
        ("/?next=%2Fa%3Ftoken%3Dabc", f"/?next=/a?token={DOTS}"),
        ("/#/reset?otp=123456", f"/#/reset?otp={DOTS}"),
        ("/reset/MQ/c5x3yz-9f86d081884c7d659a2feaa0c55ad015/", f"/reset/MQ/{DOTS}/"),
        ("/verify/550e8400-e29b-41d4-a716-446655440000", f"/verify/{DOTS}"),
        ("/people/ann%40example.com/;jsessionid=AB12", f"/people/a•••@example.com/;jsessionid={DOTS}"),
        ("data:text/plain;base64,aHVudGVyMg==", f"data:text/plain,{DOTS}"),
    ],
)
def test_the_private_parts_of_a_url_are_masked(redactor, url, expected):
    assert redactor.url(url) == expected


def test_a_live_url_shows_personal_values_but_no_secrets(redactor):
    assert redactor.live_url("/?email=ann%40example.com&pin=1") == f"/?email=ann%40example.com&pin={DOTS}"


def test_a_sites_host_can_be_kept_readable(redactor):
    sentence = "Pay €41.50 to 10.1.2.3?"
    assert redactor.text(sentence) != sentence
    redactor.keep_readable("10.1.2.3:8123")
    assert redactor.text(sentence) == sentence
    assert redactor.spans("10.1.2.30") == [(0, 9)]


def test_masking_twice_changes_nothing_more(redactor):
    once = redactor.text(f"password: hunter2, card {CARD}, ann@example.com, 13812345678, token=abc")
    assert redactor.text(once) == once


def test_one_thread_can_mask_while_another_learns(redactor):
    redactor.learn(password("walrus-quartz"))
    with ThreadPoolExecutor(1) as pool:
        masking = pool.submit(lambda: {tuple(redactor.spans("a walrus-quartz")) for _ in range(500)})
        for number in range(1500):
            redactor.learn(Field(name="city", value=f"Zq{number}ville"))
    assert masking.result() == {((2, 15),)}


@pytest.mark.parametrize(("name", "value"), [("email", "Robin.Marsh@post.example"), ("password", "Zebra?>Quill~7741")])
def test_a_seen_value_is_masked_in_base64_and_as_a_hash(name, value):
    redactor = Redactor()
    redactor.learn(Field(name=name, type=name, value=value))
    for before in ("", "u", "u:", "robin:"):
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            encoded = encode(f"{before}{value};".encode()).decode()
            assert encoded[12:20] not in redactor.text(f"v {encoded}") + redactor.url(
                f"https://a.example/?v={quote(encoded)}"
            )
    digest = hashlib.sha256((value.lower() if name == "email" else value).encode()).hexdigest()
    assert digest[8:20] not in redactor.url(f"https://ads.example/tr?ud={digest}")


@pytest.mark.parametrize("secret", ["key=abcdefgh", "d4=31a95b4ca1c17cad29faad985c52c3aa", "password=owltree9"])
def test_a_query_that_is_parted_by_semicolons_keeps_no_secret(redactor, secret):
    masked = redactor.url(f"https://forum.example/?action=edit;{secret};topic=21")
    assert secret.partition("=")[2] not in masked
    assert "action=edit;" in masked
