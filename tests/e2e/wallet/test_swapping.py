import html
import json
from urllib.parse import parse_qs, quote

import pytest

from handrail.supervisor.events import Ending, QuestionAsked, QuestionKind
from tests.support.wallets import CVC, ECHO, EXPIRY, FIELDS, NUMBER, PASSWORD, SIGN_IN, checkout, pay, sent


def test_the_shop_gets_the_real_card_and_the_agent_only_ever_the_stand_in(rig, site, page, card):
    reply, heard = site.page(ECHO), []
    page.on("request", lambda request: heard.append(request.post_data or ""))
    checkout(page, site, f"method=post action={reply}")
    pay(page, card.stand_in)
    question = rig.question()
    assert "“Everyday” goes to 127.0.0.1" in question.reason.en
    assert question.order.payment == "Everyday (Visa •••• 4242)"
    assert not site.received(reply)
    rig.approve(question)
    assert parse_qs(sent(rig, site, reply).body.decode()) == {"number": [NUMBER], "expiry": [EXPIRY], "cvc": [CVC]}
    page.wait_for_selector("h1")
    # Reversed, it would pass the gateway's own filter, so this shows what the page itself holds.
    assert page.evaluate("[...document.querySelector('p').innerText].reverse().join('')")[::-1].endswith(
        card.stand_in.number
    )
    assert (page.input_value("[name=cvc]"), page.input_value("[name=expiry]")) == (
        card.stand_in.cvc,
        card.stand_in.expiry,
    )
    assert NUMBER not in "".join(heard)
    assert len(rig.of(QuestionAsked)) == 1


def test_a_multipart_form_without_a_file_gets_the_real_card(rig, site, page, card, to):
    checkout(page, site, f"method=post enctype=multipart/form-data action={to}")
    pay(page, card.stand_in)
    rig.approve(rig.question())
    assert f"\r\n\r\n{NUMBER}\r\n".encode() in sent(rig, site, to).body


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_307_carries_the_card_on_only_within_the_shop(rig, site, page, card, to, elsewhere):
    target = (site.other_url if elsewhere else site.url) + to
    checkout(page, site, f"method=post action='/checkout/pay?redirect=307&to={quote(target)}'")
    pay(page, card.stand_in)
    rig.approve(rig.question())
    page.wait_for_selector("h1")
    site.catch_up()
    assert [NUMBER.encode() in each.body for each in site.received(to)] == ([] if elsewhere else [True])
    assert ("may not have it" in page.content()) is elsewhere


def test_a_password_signs_in_unasked_and_a_later_page_that_shows_it_is_cleaned(rig, site, page, password):
    shown = site.page(f"<h1>Welcome</h1><p>{html.escape(PASSWORD)}</p>")
    page.goto(site.url + site.page(f"<form method=post action='/login?redirect=303&to={shown}'>{SIGN_IN}"))
    page.fill("[name=username]", password.username)
    page.fill("[name=password]", password.stand_in)
    page.click("button")
    assert page.evaluate("[...document.querySelector('p').innerText]") == list(password.stand_in)
    assert parse_qs(site.received("/login")[-1].body.decode())["password"] == [PASSWORD]
    assert not rig.of(QuestionAsked)


def test_another_site_never_gets_the_real_password_even_with_a_yes(rig, site, page, password):
    page.goto(site.other_url + site.page(f"<form method=post action=/other/login>{SIGN_IN}"))
    page.fill("[name=password]", password.stand_in)
    page.click("button", no_wait_after=True)
    question = rig.question()
    assert question.headline.en == f"Give your password or key to {site.other_url[7:]}?"
    rig.approve(question)
    assert parse_qs(sent(rig, site, "/other/login").body.decode())["password"] == [password.stand_in]


def test_an_agent_whose_grant_lacks_the_card_is_refused_until_it_is_allowed(rig, site, playwright, card, to):
    grant = rig.service.grants.give_for_run("Shopper")
    with rig.agent(rig.service.cdp_url(grant), playwright) as page:
        checkout(page, site, f"method=post action={to}")
        pay(page, card.stand_in)
        page.wait_for_selector("text=may not use")
        rig.service.wallet.allow(card.name, grant.id)
        checkout(page, site, f"method=post action={to}")
        pay(page, card.stand_in)
        rig.approve(rig.question())
        assert NUMBER.encode() in sent(rig, site, to).body
        assert len(site.received(to)) == 1


@pytest.mark.parametrize("how", ["encrypted", "file"])
def test_where_no_swap_is_possible_nothing_is_sent_and_the_person_takes_over(rig, site, page, card, to, how, tmp_path):
    if how == "file":
        checkout(page, site, f"method=post enctype=multipart/form-data action={to}", "<input type=file name=proof>")
        (tmp_path / "proof.txt").write_text("paid")
        page.set_input_files("[type=file]", tmp_path / "proof.txt")
    else:
        body = json.dumps(json.dumps({"encryptedCardNumber": "k9Zx" * 40}))
        checkout(
            page, site, f'onsubmit="fetch({html.escape(f"{to!r}, {{method: `POST`, body: {body}}}")}); return false"'
        )
    pay(page, card.stand_in)
    question = rig.question()
    assert (question.kind, "Type “Everyday”" in question.headline.en) == (QuestionKind.CHALLENGE, True)
    rig.answer(question, Ending.RESUMED)
    assert page.input_value("[name=number]") == card.stand_in.number
    site.catch_up()
    assert not site.received(to)


def test_a_preview_gets_the_stand_in_and_a_shop_that_keeps_it_is_asked_about_at_that_step(rig, site, page, card, to):
    review = site.page(f"<p>Total €12.00</p><form method=post action={to}><button>Place order</button></form>")
    preview = f"/checkout/preview?redirect=303&to={review}"
    step = f"<form method=post action='{preview}'>{FIELDS}<button>Continue</button></form>"
    page.goto(start := site.url + site.page(step))
    pay(page, card.stand_in)
    page.click("text=Place order")
    page.wait_for_selector("text=Enter the card again")
    page.goto(start)
    pay(page, card.stand_in)
    question = rig.question()
    assert question.headline.en.startswith("Give your card “Everyday”")
    rig.approve(question)
    page.click("text=Place order", no_wait_after=True)
    rig.approve(rig.question())
    sent(rig, site, to)
    assert [NUMBER.encode() in each.body for each in site.received("/checkout/preview")] == [False, True]


def test_a_card_in_a_form_that_is_no_checkout_is_a_disclosure_and_stays_a_stand_in(rig, site, page, card):
    page.goto(site.other_url + site.page("<form method=post action=/survey><input name=answer><button>Send</button>"))
    page.fill("input", card.stand_in.number)
    page.click("button", no_wait_after=True)
    question = rig.question()
    assert question.headline.en.startswith("Give your card number")
    rig.approve(question)
    assert sent(rig, site, "/survey").body.decode() == f"answer={card.stand_in.number}"


def test_a_redirect_that_echoes_the_card_in_its_address_arrives_with_the_stand_in(rig, site, page, card):
    echo = "".join(f"%3{digit}" for digit in NUMBER)
    checkout(page, site, f"method=post action='/checkout/pay?redirect=303&to=/thanks%3Fn%3D{echo}'")
    pay(page, card.stand_in)
    rig.approve(rig.question())
    assert sent(rig, site, "/thanks").query == f"n={card.stand_in.number}"
