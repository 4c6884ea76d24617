"""Budgets and approving ahead, from the window to what the shop receives."""

from PySide6.QtWidgets import QLineEdit

from handrail.protocol.events import QuestionAsked
from handrail_desktop.terminal.words import question_lines
from handrail_policies.actions import State
from tests.support import windows as w
from tests.support.ways_out import FIELDS, form, press

CHECKOUT = "<h1>Checkout</h1><h2>Delivery address</h2><address>Ada Example<br>12 Quay Street<br>20457 Hamburg</address>"


def fill(page, **values):
    for name, value in values.items():
        w.control(page, name.replace("_", " "), QLineEdit).setText(value)


def test_a_budget_and_an_approval_given_in_the_window_decide_real_orders(qapp, rig, site, page, to):
    def order(number):
        page.goto(
            site.url + site.page(CHECKOUT + form(to, fields=f"{FIELDS}<input type=hidden name=n value={number}>"))
        )
        press(page)

    with w.opened_window(rig) as window:
        receipts = window.open_page("receipts")
        receipts.tabs.setCurrentIndex(1)
        fill(receipts, Budget="100 a month")
        w.press(receipts, "Add budget")
        w.wait_for_text(receipts, "“100 a month” is not an amount")
        fill(receipts, Budget="€100")
        w.press(receipts, "Add budget")
        w.wait_for_text(receipts, "€0.00 this month")

        receipts.tabs.setCurrentIndex(2)
        fill(receipts, Shop="127.0.0.1", Up_to="45 EUR", Delivered_to="12 Quay Street, 20457")
        w.press(receipts, "Review…")
        assert "Agent may order at 127.0.0.1, up to €45.00, once a week" in w.shown(w.dialog())
        assert rig.service.ahead.all() == []
        w.press(w.dialog(), "Approve ahead")
        w.wait_for_text(receipts, "Not used yet")

        order(1)
        w.wait_for_text(window, "as you approved ahead", page)
        page.wait_for_url(site.url + to)
        assert rig.of(QuestionAsked) == []
        order(2)
        w.wait_for_text(w.approval(page), "€17.00 of €100.00 a month", page)
        rig.approve(second := rig.question())
        rig.outcome(second.id, State.CONFIRMED)
        page.wait_for_url(site.url + to)
        order(3)
        w.wait_for_text(dialog := w.approval(page), "Approve only if you mean to go over your budget.", page)
        assert w.shown(dialog).count("would pass the budget") == 1
        assert question_lines(rig.service.questions[0])[1].strip().startswith("OVER BUDGET: ")
        w.press(dialog, "Deny")
        page.get_by_text("would pass the budget").wait_for()
        assert len(site.received(to)) == 2

        w.press(receipts, "Revoke")
        w.wait_for_text(receipts, "Every purchase asks you")
        receipts.tabs.setCurrentIndex(1)
        w.wait_for_text(receipts, "€83.00 this month")
        w.press(receipts, "Remove budget")
        w.until(lambda: not rig.service.policy_file.policy.budgets)
