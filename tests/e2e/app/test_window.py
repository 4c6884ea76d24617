"""The real window, on a real Handrail with a real browser."""

import os

import psutil
import pytest
import shiboken6
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QLabel, QLineEdit, QPlainTextEdit

from handrail.protocol.commands import Steer
from handrail.protocol.records import TaskState
from handrail_lab import demo_agent as agent
from handrail_lab.shop import Profile
from handrail_policies.actions import State
from handrail_policies.wording import Wording
from tests.support import windows as w
from tests.support.rig import Rig
from tests.support.ways_out import form, press
from tests.support.wire import Wire


@pytest.fixture
def window(qapp, rig):
    with w.opened_window(rig) as window:
        yield window


def ask(rig, site, page, html):
    page.goto(site.url + site.page(html))
    press(page)
    return rig.question(), w.approval(page)


def choose(widget, name, option):
    choice = w.control(widget, name, QComboBox)
    choice.setCurrentText(option)
    choice.activated.emit(choice.currentIndex())


def test_the_dialog_reads_as_a_sentence_and_its_first_moment_approves_nothing(rig, window, site, page, to):
    question, dialog = ask(rig, site, page, form(to))
    QTest.mouseClick(dialog.approve, Qt.MouseButton.LeftButton)
    assert "Pay €41.50 to 127.0.0.1?" in w.shown(dialog)
    assert dialog.deny.isDefault() and "Agent" in dialog.accessibleDescription()
    w.wait_for_text(window, "1 question waits", page)
    assert [prompt.id for prompt in rig.service.questions] == [question.id]
    w.press(dialog, "Approve")
    assert rig.outcome(question.id).state is State.CONFIRMED
    assert len(site.received(to)) == 1
    w.wait_for_text(window.open_page("receipts"), "A-48213")


@pytest.mark.parametrize(
    "leave", [lambda dialog: dialog.close(), lambda dialog: QTest.keyClick(dialog, Qt.Key.Key_Return)]
)
def test_closing_the_dialog_or_pressing_enter_denies(rig, window, site, page, to, leave):
    question, dialog = ask(rig, site, page, form(to))
    w.control(dialog, "Approve")
    leave(dialog)
    assert rig.outcome(question.id).state is State.REFUSED
    assert site.received(to) == []


def test_the_dialog_closes_after_a_no_with_a_reason(rig, window, site, page, to):
    question, dialog = ask(rig, site, page, form(to))
    (reason,) = [each for each in dialog.findChildren(QLineEdit) if each.isVisible()]
    reason.setText("Too dear")
    w.press(dialog, "Deny")
    assert rig.ending(question).said == "Too dear"
    w.until(lambda: not dialog.isVisible())


def test_a_withdrawn_question_says_why_and_offers_no_approval(rig, window, site, page, to):
    page.goto(site.url + site.page("<h1>Checkout</h1><p>Total €41.50</p>"))
    page.evaluate(f"void fetch('{to}', {{method: 'POST', body: 'amount=41.50&currency=EUR'}})")
    dialog = w.approval(page)
    page.close()
    w.wait_for_text(dialog, "before it was sent")
    assert not w.controls(dialog, "Approve")


def test_markup_from_a_page_stays_text_in_the_live_timeline(rig, window, site, page):
    page.goto(site.url + site.page("<title><b>Bold</b></title><button>&lt;img src=x&gt; Next</button>"))
    page.click("button")
    window.open_task(rig.journal.tasks()[0].id)
    w.wait_for_text(window, "Clicked “<img src=x> Next”", page)
    w.press(window, "Previous step (←)")
    w.wait_for_text(window, "Opened “<b>Bold</b>”", page)
    assert {label.textFormat() for label in window.findChildren(QLabel) if label.text()} == {Qt.TextFormat.PlainText}


def test_the_undo_page_shows_old_and_new_and_restores_the_shop(rig, window, shop, page):
    agent.sign_in(page, shop.url)
    agent.edit_profile(page, shop.url)
    undo = window.open_page("undo")
    w.wait_for_text(undo, "Night Reader", page)
    assert Profile().display_name in w.shown(undo)
    w.press(undo, "Undo this")
    w.wait_for_text(undo, "The site shows the earlier values again", page)
    assert shop.store.profile() == Profile()
    assert "Handrail's task has ended" not in w.shown(window)


def test_the_welcome_starts_the_demo_in_this_window(qapp, tmp_path):
    with Rig(tmp_path) as rig, w.opened_window(rig) as window:
        w.press(window, "Watch a demo")
        w.wait_for_text(window, "Demo agent is working")
        w.until(lambda: any(step.sentence.en == "Filled in “Email”" for step in rig.steps()))
        assert "Welcome to Handrail" not in w.shown(window)
    assert not shiboken6.isValid(window.context)  # or the garbage collector deletes it, on any thread


def test_the_browser_opens_for_signing_in_at_the_site_that_is_named(rig, window, site, monkeypatch):
    monkeypatch.setenv("HANDRAIL_BROWSER_ARGS", f"{os.environ['HANDRAIL_BROWSER_ARGS']} --headless")
    agents, path = window.open_page("agents"), site.page("<h1>Sign in</h1>")
    w.control(agents, "Sites", QLineEdit).setText(f" {site.url}{path}, shop.example")
    w.press(agents, "Open the browser to sign in")
    w.until(lambda: site.received(path))
    w.wait_for_text(agents, "No agent can connect until you quit it")
    next(each for each in psutil.Process().children() if path in " ".join(each.cmdline())).terminate()
    w.until(lambda: rig.service.status.extension and "No agent can connect" not in w.shown(agents))
    w.control(agents, "Sites", QLineEdit).setText("shop!example")
    w.press(agents, "Open the browser to sign in")
    w.wait_for_text(agents, "shop!example")


def test_connecting_an_agent_needs_sites_gives_a_working_snippet_and_can_be_revoked(rig, window):
    agents = window.open_page("agents")
    w.press(agents, "Give access")
    w.wait_for_text(agents, "Name at least one site")
    w.control(agents, "Sites", QLineEdit).setText(" Shop.Example,https://bank.example/login ")
    choose(agents, "Tool", "Another tool")
    w.press(agents, "Give access")
    w.press(agents, "Copy")
    [grant] = rig.journal.grants()
    assert (grant.sites, bool(grant.expires_at)) == (("shop.example", "bank.example"), True)
    with Wire(QApplication.clipboard().text()) as wire:
        wire.send("Browser.getVersion")
        w.wait_for_text(agents, "Last used")
        w.press(agents, "Revoke")
        w.press(w.dialog(), "Revoke now")
        w.wait_for_text(agents, "Nobody yet")
    assert rig.journal.tasks()[0].state is TaskState.STOPPED


def test_the_policy_page_edits_the_file_and_keeps_its_comments(rig, window):
    with rig.policy("# My own note\n[handling]\nlow = 'run'  # and another\n"):
        page, policy = window.open_page("policy"), lambda: rig.service.policy_file.policy
        choose(page, "Medium risk", "Ask me each time")
        w.control(page, "Spend at most", QLineEdit).setText("1.234,56 €")
        w.press(page, "Save limits")
        w.control(page, "Site", QLineEdit).setText("Bank.Example")
        w.press(page, "Add rule")
        w.wait_for_text(page, "bank.example")
        assert (policy().handling["medium"], str(policy().limits.spend), policy().rules[0].forbid) == (
            "ask",
            "1234.56",
            True,
        )
        assert w.control(page, "High risk", QComboBox).count() == 2
        choose(page, "Kind of action", "Payments")
        choose(page, "Effect", "Treat as low risk")
        w.press(page, "Add rule")
        w.wait_for_text(page, "allow_high")
        w.press(page, "Remove rule")
        w.until(lambda: not policy().rules)
        assert "# My own note" in (text := rig.home.policy_file.read_text()) and "# and another" in text


def test_a_mistake_saved_by_hand_is_in_sight_and_the_last_good_policy_stays(rig, window):
    with rig.policy("question_seconds = 77"):
        rig.home.policy_file.write_text("\nquestion_secnds = 1")
        w.wait_for_text(window, "Policy has a mistake")
        w.wait_for_text(window.open_page("policy"), "Line 2")
        assert rig.service.policy_file.policy.question_seconds == 77


def test_pause_resume_and_stop_are_buttons(rig, window, page):
    page.title()
    w.press(window.bar, "Pause")
    w.until(lambda: rig.service.status.paused)
    w.press(window.bar, "Resume")
    w.until(lambda: not rig.service.status.paused)
    w.press(window.bar, "Stop")
    w.until(lambda: rig.journal.tasks()[0].state is TaskState.STOPPED)


def test_one_of_two_halted_agents_is_resumed_alone(rig, window):
    grants = [rig.call(lambda name=name: rig.service.grants.give(name)) for name in ("Buyer", "Reader")]
    for grant in grants:
        task = rig.call(lambda grant=grant: rig.core.tasks.start(grant))
        window.context.command(Steer(command="pause", task=task.id))
    w.wait_for_text(window.bar, "2 agents are paused")
    w.press(window.bar, "Resume")
    next(each for each in window.bar.steering.menu.actions() if each.text() == "Resume Buyer").trigger()
    window.bar.steering.menu.close()
    w.until(lambda: [each.agent for each in rig.service.status.halted] == ["Reader"])


def test_settings_switch_the_language_and_mask_my_details(rig, window):
    settings = window.open_page("settings")
    rig.call(lambda: None)
    w.settle()
    w.control(settings, "My details", QPlainTextEdit).setPlainText(" Quillfeather \n\n")
    w.press(settings, "Save my details")
    w.wait_for_text(settings, "Saved.")
    assert "Quillfeather" not in rig.core.redactor.text("a quillfeather or Quillfeather")
    choose(settings, "Language", "简体中文")
    w.wait_for_text(window, "撤销")
    assert rig.core.timeline.say(Wording.given({"en": "Undo", "zh": "撤销"})) == "撤销"


def test_the_launcher_entry_starts_this_python(window, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr("sys.executable", "/opt/100% $ure/python")
    tick = next(each for each in window.open_page("settings").findChildren(QCheckBox) if "menu" in each.text())
    tick.click()
    entry = (tmp_path / "applications/handrail.desktop").read_text()
    assert 'Exec="/opt/100%% \\\\$ure/python" -m handrail_desktop\n' in entry
    tick.click()
    assert not (tmp_path / "applications/handrail.desktop").exists()
