"""Every state of the contract, in the practice shop."""

import pytest

from handrail.protocol.commands import Settle
from handrail.protocol.events import OutcomeFound
from handrail_lab import demo_agent as agent
from handrail_lab.shop import DECLINED_CARD
from handrail_policies.actions import State
from tests.support.ways_out import form


def ask_to_pay(rig, shop, page, card=agent.CARD):
    agent.sign_in(page, shop.url)
    agent.reach_checkout(page, shop.url)
    agent.fill_card(page, card)
    page.get_by_role("button", name="Pay").click(no_wait_after=True)
    return rig.question()


def only_outcome(rig):
    [found] = rig.until(lambda: rig.of(OutcomeFound), "an outcome")
    return found, rig.journal.step(found.action_id).action


def test_an_order_is_confirmed_with_its_number_as_a_receipt(rig, shop, page):
    rig.approve(ask_to_pay(rig, shop, page))
    found, _ = only_outcome(rig)
    assert (found.state, found.reference) == (State.CONFIRMED, shop.store.orders()[0].number)
    assert [step.id for step in rig.journal.receipts(found.task_id)] == [found.action_id]


def test_a_declined_card_has_failed_with_the_shops_reason(rig, shop, page):
    rig.approve(ask_to_pay(rig, shop, page, DECLINED_CARD))
    found, action = only_outcome(rig)
    assert (found.state, shop.store.orders()) == (State.FAILED, [])
    assert "declined" in action.evidence


def test_a_lost_reply_is_uncertain_disputes_the_agents_claim_and_can_be_settled(rig, shop, page):
    shop.switches.lose_next_order_reply = True
    rig.approve(ask_to_pay(rig, shop, page))
    found, action = only_outcome(rig)
    assert (found.state, action.needs_check, len(shop.store.writes("/checkout"))) == (State.UNCERTAIN, True, 1)
    task = rig.core.tasks.get(found.task_id)
    rig.call(lambda: rig.service.end_task(task, claimed=True))
    assert rig.journal.task(task.id).disputed
    rig.do(Settle(id=found.action_id, worked=True))
    assert not rig.journal.task(task.id).disputed


def test_a_bare_thanks_is_uncertain_but_does_not_nag(rig, shop, page):
    agent.sign_in(page, shop.url)
    agent.send_feedback(page, shop.url)
    found, action = only_outcome(rig)
    assert (found.state, action.needs_check) == (State.UNCERTAIN, False)


def test_a_toast_that_vanishes_is_evidence(rig, shop, page):
    agent.sign_in(page, shop.url)
    agent.edit_preferences(page, shop.url)
    found, action = only_outcome(rig)
    assert (found.state, action.evidence) == (State.CONFIRMED, "Preferences saved")


def test_an_accepted_purchase_is_processing_until_it_completes(rig, shop, page):
    agent.sign_in(page, shop.url)
    page.goto(f"{shop.url}/gift-cards")
    page.get_by_label("Recipient's email").fill("friend@shop.example")
    page.get_by_role("button", name="Buy gift card").click()
    rig.approve(question := rig.question())
    assert rig.outcome(question.id, State.CONFIRMED).reference == shop.store.gift_cards()[0].id
    assert [found.state for found in rig.of(OutcomeFound)] == [State.PROCESSING, State.CONFIRMED]


def test_a_payment_that_is_refused_left_or_unanswered_never_reaches_the_shop(rig, shop, page):
    rig.deny(refused := ask_to_pay(rig, shop, page))
    page.get_by_text("Handrail did not send this").first.wait_for()
    with rig.policy("question_seconds = 3"):
        left_unanswered = ask_to_pay(rig, shop, page)
    page.goto(shop.url)
    assert [rig.outcome(question.id).state for question in (refused, left_unanswered)] == [State.REFUSED, State.EXPIRED]
    assert shop.store.writes("/checkout") == []


@pytest.mark.parametrize("words", ["Your payment failed.", "Your order has been placed."])
def test_words_that_a_style_sheet_hides_decide_nothing(rig, site, page, words):
    review = site.page(f"<style>.later {{display: none}}</style><h1>Check it over</h1><p class=later>{words}</p>")
    page.goto(site.url + site.page(form(review)))
    page.get_by_role("button").click(no_wait_after=True)
    rig.approve(rig.question())
    assert only_outcome(rig)[0].state is State.UNCERTAIN
