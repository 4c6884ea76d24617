"""One order is one question and one line in the ledger, however many presses it takes."""

import itertools
import random
from dataclasses import replace
from decimal import Decimal

import pytest

from handrail.supervisor.orders.ahead import Terms
from handrail_policies.actions import Field, Kind
from handrail_policies.orders import Item, Order
from tests.support.simulated import PAID, SHOP

BOOK = Order("Shop", "shop.example", (Item("Tides", 1),), "1 Quay Street")
BUDGET = '[[budget]]\nper = "month"\nspend = {}\ncurrency = "EUR"\n'
HOSTED = "https://bank.example/session"
PENDING = {"status": "pending", "id": "ch_81f2"}

_presses = itertools.count()


def press(world, task, label, path="/x", total="41.50", order=BOOK, body=None, **more):
    body = {path.partition("?")[0].strip("/"): "k"} if body is None else body
    how = {"press": f"p{next(_presses)}", "label": label, "total": f"Total €{total}", "order": order}
    return world.send(task, path, body, **how | more)


def answered(world, sent, reply=None, answer="approve"):
    if world.waiting:
        world.answer(answer)
    if sent.went and sent.clearance.ticket:
        sent.reply(reply or {})
    world.wait(1)
    return sent


def ledger(world):
    return [str(each.cost.value) for each in world.journal.purchases() if each.counts]


@pytest.mark.parametrize(
    ("label", "path", "further"),
    [
        ("Continue with selected address", "/checkout", False),
        ("Continue to payment", "/checkout", False),
        ("Continue to review", "/checkout/payment/", False),
        ("Continue", "/checkout", True),
        ("Continue", "/index.php?route=checkout/checkout", True),
        ("Jatka", "/x", True),
    ],
)
def test_a_step_that_the_page_shows_not_to_be_the_last_asks_nothing(world, task, label, path, further):
    assert (press(world, task, label, path, further=further).went, ledger(world)) == (True, [])


@pytest.mark.parametrize(
    ("label", "path", "body"),
    [
        ("Place order", "/checkout", {}),
        ("Continue", "/checkout/pay", {}),
        ("Continue", "/orders", {}),
        ("Continue to payment", "/checkout", {"payment_token": "tok_8f3a61c2"}),
        ("Continue, €41.50", "/x", {}),
    ],
)
def test_no_step_counter_excuses_what_says_that_it_pays(world, task, label, path, body):
    assert press(world, task, label, path, body=body, further=True).clearance is None


@pytest.mark.parametrize(
    ("path", "operation", "further", "goes"),
    [
        ("/checkout", "process", True, True),
        ("/checkout", "process", False, False),
        ("/checkout", "place_order", True, False),
        ("/checkout/complete", "process", True, False),
    ],
)
def test_an_earlier_step_may_only_say_that_its_form_was_sent(world, task, path, operation, further, goes):
    sent = press(world, task, "Continue", path, body={"action": operation}, further=further)
    assert (sent.clearance is not None) is goes


@pytest.mark.parametrize(
    ("name", "further", "goes"),
    [
        ("commit", True, True),
        ("confirm_address", True, True),
        ("confirm_address", False, False),
        ("confirm_order", True, False),
        ("pay", True, False),
    ],
)
def test_an_earlier_steps_button_may_be_named_for_confirming_that_step(world, task, name, further, goes):
    sent = press(world, task, "Continue", "/order", body={name: "1"}, further=further, on=f"{SHOP}/order")
    assert sent.went is goes


@pytest.mark.parametrize(
    ("first", "second", "total", "orders"),
    [
        ({}, {"orderId": 731}, "41.50", 1),
        ({}, {"orderId": 732}, "41.50", 2),
        ({}, {"productId": 731}, "41.50", 2),
        ({}, {"orderId": 731}, "12.00", 2),
        ({}, {"orderId": 731, "again": 1}, "41.50", 2),
        ({"payment_token": "tok_8f3a61c2"}, {"orderId": 731}, "41.50", 2),
    ],
)
def test_paying_for_the_order_that_the_shop_just_numbered_is_that_order(world, task, first, second, total, orders):
    answered(world, press(world, task, "Place order", "/order/submit", body=first), {"orderId": 731})
    unlisted = replace(BOOK, items=())
    for _ in range(1 + ("again" in second)):
        assert answered(world, press(world, task, "Pay now", "/order/pay", total, unlisted, second), PAID).went
    assert (len(world.asked), len(ledger(world))) == (orders, orders)


@pytest.mark.parametrize("seconds", [0.1, 1])
def test_an_order_number_that_passes_for_a_card_is_stored_masked_and_still_known_again(world, task, seconds):
    number = "2701020834120004"
    first = press(world, task, "Place order", "/order/submit")
    world.answer("approve")
    first.reply({"status": "succeeded", "orderId": number})
    world.wait(seconds)
    unlisted = replace(BOOK, items=())
    answered(world, press(world, task, "Pay now", "/pay", order=unlisted, body={"orderId": number}), {"status": "paid"})
    (line,) = world.journal.purchases()
    assert (len(world.asked), number in line.reference, line.reference[-4:]) == (1, False, number[-4:])


@pytest.mark.parametrize(("answer", "lines"), [("approve", ["41.50", "46.50"]), ("deny", ["41.50"])])
def test_a_press_has_placed_the_order_that_the_shop_numbers_whatever_its_caption(world, task, answer, lines):
    unlisted = replace(BOOK, items=())
    answered(world, press(world, task, "Continue", "/a"), {"status": "succeeded", "orderId": 731})
    answered(world, press(world, task, "Pay now", "/pay", order=unlisted, body={"orderId": 731}), {"status": "paid"})
    (line,) = world.journal.purchases()
    assert (len(world.asked), line.reference, [each.name for each in line.items]) == (1, "731", ["Tides"])
    answered(world, press(world, task, "Pay now", "/pay", "46.50", unlisted, {"orderId": 731}), PAID, answer)
    assert ledger(world) == lines


@pytest.mark.parametrize(
    ("label", "heading", "orders"), [("Continue", "Your order", 1), ("Continue", "Details", 2), ("Pay", "Takk", 2)]
)
def test_one_form_may_take_the_details_and_then_show_them_for_review(world, task, label, heading, orders):
    for shown, town in (("Details", "York"), (heading, "YORK")):
        answered(world, press(world, task, label, "/a", body={"town": town}, page={"headings": (shown,)}))
    assert (len(world.asked), len(ledger(world))) == (orders, orders)


@pytest.mark.parametrize(
    ("address", "questions"),
    [("Robin Vale, 1 Quay Street", 1), ("Flat 4, 1 Quay Street", 2), ("1 Quay Street, Hull", 2), ("Quay Street", 2)],
)
def test_a_later_step_may_add_the_recipients_name_to_the_address(world, task, address, questions):
    answered(world, press(world, task, "Continue", "/a"))
    answered(world, press(world, task, "Place order", "/c", order=replace(BOOK, address=address)), PAID)
    assert (len(world.asked), len(ledger(world))) == (questions, 1)


@pytest.mark.parametrize(
    ("total", "receipt", "cost"),
    [
        ("", "Gold\t€25.00\nTotal\t€25.00", "25.00"),
        ("", "Total\n€25.00\nYou may also like\nTeapot €80.00", "25.00"),
        ("", "Gold €25.00", None),
        ("", "Basket total €0.00", None),
        ("", "Order 1\nTotal €25.00\nOrder 2\nTotal €12.00", None),
        ("", "Lifetime total €900.00", None),
        ("Total €41.50", "Total €25.00", "41.50"),
    ],
)
def test_a_receipt_gives_the_amount_that_was_unknown(world, task, total, receipt, cost):
    sent = world.send(task, "/orders", {"level": 1}, press="p", total=total)
    world.answer("approve")
    sent.reply(PAID, page_text=f"Thank you\n{receipt}", before_text="Lifetime total €900.00")
    world.wait(1)
    (line,) = world.journal.purchases()
    assert (line.cost and str(line.cost.value)) == cost
    assert [each and str(each.value) for each in world.core.spending.of_task(task).amounts] == [cost]


@pytest.mark.parametrize("seconds", [0.1, 1])
@pytest.mark.parametrize(("onward", "lines"), [("/checkout/", 1), ("/thanks", 2)])
def test_a_buy_now_that_only_leads_to_the_checkout_leaves_its_line_to_the_order(world, task, onward, lines, seconds):
    first = world.send(task, "/courses/buy", {"id": 1}, press="p", label="Buy now", order=Order(site="shop.example"))
    world.answer("approve")
    first.reply({"status": "success", "redirect": onward})
    world.wait(seconds)
    answered(world, press(world, task, "Place order", "/c"), PAID)
    assert len(world.journal.purchases()) == lines


@pytest.mark.parametrize(
    ("first", "then", "orders"),
    [
        ("Tides", "Tides (paperback)", 1),
        ("Tides - A5", "Tides", 1),
        ("Tides (A4)", "Tides (A5)", 2),
        ("Tides", "Tides II", 2),
    ],
)
def test_the_page_that_takes_the_money_may_add_an_items_variant_or_leave_it_out(world, task, first, then, orders):
    answered(world, press(world, task, "Place order", "/a", order=replace(BOOK, items=(Item(first, 1),))))
    answered(world, press(world, task, "Pay now", "/b", order=replace(BOOK, items=(Item(then, 1),))), PAID)
    assert (len(world.asked), len(ledger(world))) == (orders, orders)


def test_a_question_shows_a_choice_as_the_page_words_it(world, task):
    speed = Field("speed", "Speed", "select", "2: b", "1: a", options=(("1: a", "Slow"), ("2: b", "Express")))
    press(world, task, "Pay now", page={"fields": (speed,)})
    assert [(each.label, each.old, each.new) for each in world.waiting[0].changes] == [("Speed", "Slow", "Express")]


def test_a_press_right_after_a_numbered_order_is_another_order(world, task):
    first = press(world, task, "Continue", "/a")
    world.answer("approve")
    first.reply(PAID)
    answered(world, press(world, task, "Continue", "/b"), PAID | {"order_number": "A-48214"})
    assert (len(world.asked), ledger(world)) == (2, ["41.50"] * 2)


def test_a_request_for_a_refund_is_no_order_though_it_be_unclear_of_which(world, task):
    body = {"action": "SubmitRefundRequest", "ids": [7, 8, 9]}
    page = {"fields": (Field("reason", type="textarea", value="Plans changed"),)}
    sent = press(world, task, "Submit", "/x", body=body, page=page)
    world.wait(2)
    assert answered(world, sent, {"success": True}).went
    assert (len(world.asked), world.journal.purchases()) == (1, [])


@pytest.mark.parametrize(
    ("reply", "receipt", "cost"),
    [(PAID, "€25.00", "25.00 EUR"), (PAID, "€9.00", "25 "), ({"success": True}, "€25.00", "25 ")],
)
def test_a_numbered_receipt_gives_the_currency_that_the_request_left_out(world, task, reply, receipt, cost):
    sent = world.send(task, "/donations", {"amount": 25}, press="p")
    world.answer("approve")
    sent.reply(reply, page_text=f"Total {receipt}")
    world.wait(1)
    assert [f"{each.cost.value} {each.cost.currency}" for each in world.journal.purchases()] == [cost]


def test_one_yes_covers_the_rest_of_the_order_which_has_one_line_within_a_tight_budget(world, task):
    world.policy(f"[limits]\nspend = 41.51\norders = 1\n{BUDGET.format(41.51)}")
    steps = [answered(world, press(world, task, "Continue", path)) for path in ("/a", "/b")]
    assert ledger(world) == ["41.50"]
    last = answered(world, press(world, task, "Place order", "/c"), PAID)
    assert [each.went for each in (*steps, last)] == [True] * 3
    assert (len(world.asked), ledger(world), world.journal.needing_check()) == (1, ["41.50"], [])
    assert world.journal.purchases()[0].reference == "A-48213"


@pytest.mark.parametrize("answer", ["approve", "deny"])
@pytest.mark.parametrize("change", [{"total": "46.50"}, {"order": replace(BOOK, address="9 Far Road")}])
def test_a_greater_total_or_another_address_asks_again_for_the_same_line(world, task, change, answer):
    answered(world, press(world, task, "Continue", "/a"))
    answered(world, press(world, task, "Place order", "/c", **change), PAID, answer)
    assert (len(world.asked), world.asked[1].warnings, world.journal.needing_check()) == (2, (), [])
    assert ledger(world) == ([change.get("total", "41.50")] if answer == "approve" else [])


@pytest.mark.parametrize(
    ("label", "reply", "then"),
    [
        ("Continue", {}, {"label": "Continue", "path": "/a"}),
        ("Continue", {}, {"order": replace(BOOK, items=(Item("Moths", 1),))}),
        ("Staðfesta", PAID, {}),
        ("Staðfesta", {}, {"total": "30.00", "order": replace(BOOK, earlier=frozenset({"items"}))}),
        ("Pay now", {}, {"order": replace(BOOK, items=())}),
    ],
    ids=["the same step", "other items", "confirmed", "an offer afterwards", "after a press that pays"],
)
def test_it_is_another_order_after(world, task, label, reply, then):
    answered(world, press(world, task, label, "/a"), reply)
    answered(world, press(world, task, **{"label": "Confirm", "path": "/c"} | then), PAID)
    assert (len(world.asked), len(ledger(world))) == (2, 2)


@pytest.mark.parametrize(
    ("label", "reply", "orders"),
    [
        ("Next", {}, 1),
        ("Next", {"status": "succeeded"}, 2),
        ("Next", PENDING, 2),
        ("Submit", {}, 2),
        ("Pay and continue", {}, 2),
    ],
)
def test_a_card_that_only_led_to_a_further_step_is_for_the_same_order(world, task, label, reply, orders):
    card = {"card_number": "4242424242424242", "cvc": "123", "step": "2"}
    answered(world, press(world, task, label, "/checkout", body=card), reply)
    written_otherwise = replace(BOOK, address="1, Quay street")
    answered(world, press(world, task, "Next", "/checkout", order=written_otherwise, body=card | {"step": "3"}), PAID)
    assert (len(world.asked), len(ledger(world))) == (orders, orders)


@pytest.mark.parametrize("steps", range(3))
def test_an_order_that_is_finished_on_the_page_it_led_to_keeps_its_line(world, task, steps):
    answered(world, press(world, task, "Continue", "/a"))
    assert world.send(task, HOSTED, opens_page=True).went
    for _ in range(steps):
        answered(world, press(world, task, "Continue to review", HOSTED, on=HOSTED))
    assert answered(world, press(world, task, "Complete purchase", f"{HOSTED}/approve", on=HOSTED), PAID).went
    world.wait(5)
    assert (len(world.asked), ledger(world), world.journal.purchases()[0].reference) == (1, ["41.50"], "A-48213")


def test_a_step_whose_reply_was_broken_may_have_charged(world, task):
    first = press(world, task, "Continue", "/a")
    world.answer("approve")
    first.reply({}, 502)
    world.wait(1)
    answered(world, press(world, task, "Place order", "/c"), PAID)
    assert (len(world.asked), ledger(world)) == (2, ["41.50"] * 2)


def test_a_purchase_that_was_never_sent_is_no_last_time(world, task):
    answered(world, press(world, task, "Pay now", total="10.00"), answer="deny")
    press(world, task, "Pay now", total="12.00")
    assert not any("differs" in warning.en for warning in world.waiting[0].warnings)


@pytest.mark.parametrize("second", ["/membership/charge", "/membership", "https://club.example/charge"])
def test_a_second_charge_from_one_press_is_a_second_order_even_on_terms_approved_ahead(world, task, second):
    terms = {"agent": "Shopper", "site": "shop.example", "most": 40, "currency": "EUR", "per": "week"}
    world.core.ahead.add(Terms(until="2099-01-01", address="", **terms))
    how = {"press": "pay", "total": "30.00", "body": {"amount": "30.00", "currency": "EUR"}}
    assert answered(world, press(world, task, "Pay now", "/charge", **how), PENDING).went
    world.wait(5)
    again = press(world, task, "Pay now", second, **how)
    assert (again.clearance, [each.amount for each in world.asked]) == (None, ["€30.00"])
    answered(world, again, PAID)
    assert ledger(world) == ["30.00"] * 2


def test_a_request_that_quotes_the_first_ones_reply_is_the_same_payment(world, task):
    how = {"press": "pay", "total": "30.00"}
    answered(world, press(world, task, "Pay now", "/charge", body={"amount": "30.00"}, **how), PENDING)
    assert press(world, task, "Pay now", "/capture", body={"amount": "30.00", "charge": "ch_81f2"}, **how).went


def test_rival_totals_are_shown_counted_at_the_greatest_and_not_approved_ahead(world, task):
    world.core.ahead.add(
        Terms(until="2099-01-01", agent="Shopper", site="shop.example", most=99, currency="EUR", per=None, address="")
    )
    answered(world, press(world, task, "Pay now", total="42.00\nTotal €50.00"), PAID)
    [question] = world.asked
    assert (question.headline.en, ledger(world)) == ("Pay up to €50.00 to Shop (shop.example)?", ["50.00"])
    assert "it may be €42.00, or €50.00" in question.warnings[0].en


@pytest.mark.parametrize("seed", range(60))
def test_over_random_checkouts_the_ledger_never_holds_less_than_the_shop_charged(world, task, seed):
    chance, charged = random.Random(seed), Decimal(0)
    for number in range(3):
        total = Decimal(chance.choice([20, 20, 35]))
        order = replace(BOOK, items=chance.choice([(), BOOK.items, (Item(f"Book {number}", 1),)]))
        if chance.random() < 0.5:
            world.send(task, "/shelf", opens_page=True, typed=True)
        answered(world, press(world, task, "Add to basket", "/cart/add", order=order))
        for step in range(chance.randrange(4)):
            label, further = (
                chance.choice(["Continue", "Jatka", "Continue to payment", "Confirm"]),
                chance.random() < 0.3,
            )
            answered(world, press(world, task, label, f"/{'abc'[step]}", total, order, further=further))
            total += chance.choice([0, 0, 5, -2])
        label, path = chance.choice(["Place order", "Pay now", "Confirm", "Continue", "Maksa"]), chance.choice("xyz")
        how = {"press": f"last{number}", "body": chance.choice([{"n": number}, {"amount": f"{total}.00", "n": number}])}
        if chance.random() < 0.4:
            answered(world, world.send(task, HOSTED, opens_page=True))
            path, how = f"{HOSTED}/{path}", how | {"on": HOSTED}
            for _ in range(chance.randrange(3)):
                answered(world, press(world, task, "Continue to review", HOSTED, total, order, on=HOSTED))
        last = press(world, task, label, path if "on" in how else f"/{path}", total, order, **how)
        reply, answer = chance.choice([{}, PAID, PENDING]), chance.choice(["approve", "approve", "deny"])
        charged += total * answered(world, last, reply, answer).went
        if last.went and "amount" in how["body"] and chance.random() < 0.5:
            club = f"{how.get('on', SHOP)}/club"
            extra = press(world, task, label, club, total, order, **how | {"body": {"amount": f"{total}.00"}})
            charged += total * answered(world, extra, PAID, chance.choice(["approve", "deny"])).went
        assert sum(map(Decimal, ledger(world))) >= charged


@pytest.mark.parametrize(
    ("first", "second", "orders"),
    [
        ("/bills/7", "/bills/8", 2),
        ("/app#bills/7", "/app#bills/8", 2),
        ("/bills/7", "/bills/7/review", 1),
        ("/checkout/1", "/checkout/2", 1),
    ],
)
def test_a_yes_on_one_record_does_not_cover_another_with_the_same_total(world, task, first, second, orders):
    answered(world, press(world, task, "OK", "/a", on=SHOP + first))
    answered(world, press(world, task, "Pay", "/b", on=SHOP + second), PAID)
    assert (len(world.asked), len(ledger(world))) == (orders, orders)


@pytest.mark.parametrize(("quantity", "orders"), [(None, 1), (2, 2)])
def test_a_step_that_showed_no_quantities_is_of_the_same_order(world, task, quantity, orders):
    answered(world, press(world, task, "Continue", "/a", order=replace(BOOK, items=(Item("Tides", quantity),))))
    answered(world, press(world, task, "Place order", "/c"), PAID)
    assert len(ledger(world)) == orders


NEW_PASSWORD = {"new_password": "owl-tree-9", "basket": 3}
ALSO_GRAVE = [("/x", NEW_PASSWORD, {}), ("/memberships", {"tier": 2}, {}), ("/x", {"k": 1}, {"body_whole": False})]


@pytest.mark.parametrize(("path", "body", "more"), ALSO_GRAVE)
def test_an_order_that_is_grave_for_another_reason_too_is_counted_and_asks(world, task, path, body, more):
    world.policy('[[rule]]\nkind = "payment"\nrisk = "low"\nallow_high = true\n')
    answered(world, press(world, task, "Pay now", path, body=body, page=more), PAID)
    [asked] = world.asked
    assert (ledger(world), len(asked.warnings)) == (["41.50"], 1)


@pytest.mark.parametrize("policy", ["[limits]\nspend = 40", '[[rule]]\nkind = "security"\nforbid = true'])
def test_such_an_order_meets_both_the_cap_and_a_ban_on_its_other_deed(world, task, policy):
    world.policy(policy)
    assert (press(world, task, "Pay now", body=NEW_PASSWORD).went, world.asked) == (False, [])


def test_a_new_password_that_follows_the_order_asks_for_itself(world, task):
    how = {"press": "one", "total": "Total €41.50", "order": BOOK}
    answered(world, world.send(task, "/x", {"basket": 3}, **how), PAID)
    later = world.send(task, "/y", NEW_PASSWORD, **how)
    world.wait(1)
    world.answer("deny")
    assert (later.went, later.clearance.judgement.kind, ledger(world)) == (False, Kind.SECURITY, ["41.50"])


@pytest.mark.parametrize(
    ("shown", "questions"),
    [("1 QUAY ST, SALEM, OR 97301", 1), ("1 Quay Street, Salem, MA 97301", 2), ("1 Quay Street, Salem, Oregon", 2)],
)
def test_a_card_that_is_sent_for_review_and_then_charged_is_one_order(world, task, shown, questions):
    typed = replace(BOOK, address="1 Quay Street, Salem, Oregon, 97301, United States")
    answered(world, press(world, task, "Review order", "/a", order=typed, body={"cc_number": "4111111111111111"}))
    answered(world, press(world, task, "Submit order", "/b", order=replace(BOOK, address=shown)), PAID)
    assert (len(world.asked), ledger(world)) == (questions, ["41.50"])


@pytest.mark.parametrize(("total", "lines"), [("", 1), ("Total €12.00", 2)])
def test_things_that_were_only_remembered_do_not_part_a_step_from_its_order(world, task, total, lines):
    remembered = replace(BOOK, items=(Item("Tid...", None), Item("Put back", None)), earlier=frozenset({"items"}))
    first = world.send(task, "/checkout", {"a": 1}, press="first", label="Onward", total=total, order=remembered)
    answered(world, first)
    answered(world, press(world, task, "Place order", "/c"), PAID)
    assert len(world.journal.purchases()) == lines
