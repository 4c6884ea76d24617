"""A paired phone in a real browser, against a headless Handrail."""

import json

import pytest
from playwright.sync_api import Error

from handrail.browser.watch.remote import Remote
from handrail.protocol.events import Ending, QuestionEnded, QuestionKind
from handrail_lab import demo_agent
from handrail_lab.shop import Address
from handrail_lab.shop.captcha import code_of
from handrail_policies.wording import Wording
from tests.support import phones, ways_out
from tests.support import windows as w
from tests.support.keyrings import MemoryKeyring
from tests.support.phones import button, in_tab, place_of, post, touch
from tests.support.rig import Rig
from tests.support.ways_out import form, press


@pytest.fixture
def ask(rig, site, page, to):
    def ask(html=None):
        page.goto(site.url + site.page(html or form(to)))
        press(page)
        return rig.question()

    return ask


def yes(question, **more):
    return {"command": "answer", "id": question.id, "revision": question.revision, "answer": "approve"} | more


def sent(site, to):
    site.catch_up()
    return len(site.received(to))


def test_a_yes_sends_once_and_leaves_a_receipt_and_a_replay(rig, site, to, handset, ask):
    handset.get_by_role("link", name="Receipts").tap()
    question = ask()
    handset.get_by_role("heading", name=question.headline.en).wait_for()
    button(handset, "Approve").tap()
    assert rig.ending(question).by == "phone"
    handset.get_by_text("A-48213", exact=True).wait_for()
    assert sent(site, to) == 1
    handset.get_by_role("link", name="Receipts").tap()
    handset.locator("article", has_text="A-48213").get_by_role("link").first.tap()
    handset.get_by_role("link", name="Back").wait_for()
    handset.get_by_text("High risk").wait_for()


def test_a_payment_with_no_clear_outcome_comes_first_until_the_person_has_checked(rig, site, handset, ask):
    question = ask(form(site.page("Gateway time-out", status=504)))
    rig.approve(question)
    handset.get_by_text("Needs checking").wait_for()
    assert handset.get_by_text("Nothing waits for you").count() == 0
    button(handset, "It did not").tap()
    rig.outcome(question.id, "failed")
    handset.get_by_text("Nothing waits for you").wait_for()


def test_a_no_sends_nothing_and_the_agent_reads_the_reason(rig, site, page, to, handset, ask):
    ask()
    handset.get_by_role("textbox").fill("Too dear")
    button(handset, "Deny").tap()
    page.get_by_text("Too dear").wait_for()
    assert sent(site, to) == 0


def test_a_finger_that_came_down_in_the_first_moment_approves_nothing(rig, site, to, handset, ask):
    handset.evaluate("""new MutationObserver((_, observer) => {
      const approve = document.querySelector(".approval .primary");
      if (!approve) return;
      observer.disconnect();
      approve.click();
      approve.dispatchEvent(new PointerEvent("pointerdown"));
    }).observe(document.body, { subtree: true, childList: true })""")
    question = ask()
    approve = handset.locator(".approval .primary:enabled")
    approve.dispatch_event("click")
    post(handset, "commands", {"command": "extend", "id": question.id})
    assert [prompt.id for prompt in rig.service.questions] == [question.id]
    approve.tap()
    rig.outcome(question.id, "confirmed")


def test_an_old_revision_approves_nothing_and_answers_from_two_places_send_once(rig, site, to, handset, ask):
    question = ask()
    rig.call(lambda: rig.core.questions.amend(rig.core.questions._open[question.id], why="<b>It</b> has grown"))
    handset.get_by_text("<b>It</b> has grown").wait_for()
    assert "has just changed" in post(handset, "commands", yes(question))[1]
    assert sent(site, to) == 0
    handset.locator(".approval .primary:enabled").evaluate("(approve) => setTimeout(() => approve.click())")
    rig.approve(question)
    rig.outcome(question.id)
    assert "not waiting" in post(handset, "commands", yes(question, revision=2))[1]
    assert len([ended for ended in rig.of(QuestionEnded) if ended.id == question.id]) == 1
    assert sent(site, to) == 1


def test_without_a_connection_no_question_is_shown_and_one_that_ended_meanwhile_does_not_return(rig, handset, ask):
    question = ask()
    button(handset, "Approve").wait_for()
    handset.context.set_offline(True)
    handset.get_by_text("Connecting…").wait_for()
    assert button(handset, "Approve").count() == 0
    rig.deny(question)
    handset.context.set_offline(False)
    handset.get_by_role("heading", name="Lately").wait_for()
    assert button(handset, "Approve").count() == 0


def test_a_yes_sends_a_purchase_that_the_page_gave_up(rig, site, page, to, handset, ask):
    call = f"fetch('{to}', {{method: 'POST', body: {ways_out.BODY}, signal: control.signal}})"
    ask(ways_out.button(f"control = new AbortController(); {call}"))
    page.evaluate("control.abort()")
    button(handset, "Approve").tap()
    rig.until(lambda: site.received(to))
    assert sent(site, to) == 1


def test_pause_resume_stop_and_undo(rig, shop, page, handset):
    demo_agent.sign_in(page, shop.url)
    demo_agent.change_address(page, shop.url)
    button(handset, "Pause").tap()
    rig.until(lambda: rig.service.status.paused)
    button(handset, "Resume").tap()
    rig.until(lambda: not rig.service.status.paused)
    handset.get_by_role("link", name="Undo").tap()
    handset.locator("article", has_text="Can be restored").get_by_role("link").tap()
    button(handset, "Undo this").tap()
    handset.get_by_text("Undone", exact=True).wait_for()
    assert shop.store.history(Address)[-1] == Address()
    handset.get_by_role("link", name="Waiting").tap()
    button(handset, "Stop").tap()
    handset.get_by_text("is stopped until you resume it").wait_for()


def at_captcha(rig, shop, page, kind, selector):
    """Returns the question, and the box of that element in the tab."""
    demo_agent.sign_in(page, shop.url)
    shop.switches.captcha, shop.switches.captcha_kind = True, kind
    page.evaluate("setTimeout(() => location.assign('/captcha'))")
    question = rig.question()
    assert question.kind is QuestionKind.CHALLENGE
    return question, in_tab(rig, question, f"document.querySelector('{selector}').getBoundingClientRect().toJSON()")


def assert_agent_goes_on(rig, shop, page, question):
    assert rig.ending(question).ending is Ending.RESUMED
    page.wait_for_url("**/basket")  # where a passed check leads, with nothing to pay for
    page.get_by_role("link", name="Orders").click()
    page.wait_for_url("**/orders")


def test_a_slider_is_dragged_by_touch_and_the_agent_goes_on(rig, shop, page, handset):
    question, track = at_captcha(rig, shop, page, "slider", "#captcha")
    y = track["y"] + track["height"] / 2
    touch(handset, [place_of(handset, track["x"] + 25 + step * track["width"] / 6, y) for step in range(7)])
    assert_agent_goes_on(rig, shop, page, question)
    assert post(handset, f"questions/{question.id}/tab", {"inputs": [{"do": "key", "key": "Enter"}]})[0] == 404
    assert handset.evaluate(f"fetch('handrail/questions/{question.id}/tab').then((reply) => reply.status)") == 404


def test_an_image_code_is_zoomed_tapped_and_typed_and_the_agent_goes_on(rig, shop, page, handset):
    question, field = at_captcha(rig, shop, page, "image", "#captcha-response")
    x, y = place_of(handset, field["x"] + 40, field["y"] + field["height"] / 2)
    touch(handset, [(x - 10, y), (x - 15, y), (x - 25, y)], [(x + 10, y), (x + 15, y), (x + 25, y)])
    assert handset.locator(".stage img").bounding_box()["width"] > 2 * 390
    assert in_tab(rig, question, "document.activeElement.tagName") == "BODY"
    touch(handset, [place_of(handset, field["x"] + 40, field["y"] + field["height"] / 2)])
    code = code_of(in_tab(rig, question, "document.forms.form.puzzle.value"))
    handset.get_by_role("textbox").press_sequentially(f"{code.lower()}é")
    handset.keyboard.press("Backspace")
    handset.keyboard.press("Enter")
    assert_agent_goes_on(rig, shop, page, question)


def test_in_a_hand_over_the_person_types_and_closes_a_dialog_and_none_of_it_is_kept(rig, site, page, handset):
    field = "<input style='position:fixed;inset:0;width:100%;height:100%' onchange='sure = confirm(`Sure?`)'>"
    page.goto(site.url + site.page(field))
    [task] = rig.core.tasks.running()
    rig.call(lambda: rig.core.pauses.hand_over(task, Wording.verbatim("Sign in"), Wording.verbatim("Please")))
    touch(handset, [place_of(handset, 300, 300)])
    handset.get_by_role("textbox").press_sequentially("marmalade")
    button(handset, "Next field").tap()
    handset.get_by_text("The page says: “Sure?”").wait_for()
    button(handset, "OK").tap()
    button(handset, "OK").wait_for(state="detached")
    button(handset, "Resume").tap()
    rig.ending(rig.question())
    assert page.evaluate("[document.querySelector('input').value, sure]") == ["marmalade", True]
    assert "marmalade" not in repr(rig.steps())


def test_a_password_typed_on_the_phone_can_be_kept_from_there(rig, site, page, handset):
    style, done = "position:fixed;inset:0;width:100%;height:100%", "event.key === 'Enter' && fetch('/entered')"
    page.goto(site.url + site.page(f'<input type=password style="{style}" onkeydown="{done}">'))
    [task] = rig.core.tasks.running()
    rig.call(lambda: rig.core.pauses.hand_over(task, Wording.verbatim("Sign in"), Wording.verbatim("Please")))
    touch(handset, [place_of(handset, 300, 300)])
    handset.get_by_role("textbox").press_sequentially("quince jelly")
    handset.keyboard.press("Enter")
    rig.until(lambda: site.received("/entered"), "the last key")
    button(handset, "Resume").tap()
    handset.get_by_text("Keep your password for 127.0.0.1?").first.wait_for()
    button(handset, "Approve").tap()
    [item] = rig.until(lambda: rig.call(rig.service.wallet.read), "the item")
    rig.service.wallet.remove(item.name)
    assert item.real == "quince jelly"


@pytest.mark.parametrize("ends", [False, True])
def test_a_key_that_is_not_passed_on_is_a_failure_unless_its_question_has_ended(rig, page, handset, monkeypatch, ends):
    async def fail(*_):
        if ends:
            rig.core.pauses.resume(task.grant.id)
        return False

    monkeypatch.setattr(Remote, "pass_on", fail)
    [task] = rig.core.tasks.running()
    rig.call(lambda: rig.core.pauses.hand_over(task, Wording.verbatim("Sign in"), Wording.verbatim("Please")))
    with handset.expect_response("**/tab") as reply:
        button(handset, "Next field").tap()
    assert reply.value.status == (404 if ends else 502)
    if not ends:
        handset.get_by_text("That did not reach the tab.").wait_for()
        button(handset, "Resume").tap()
    rig.ending(rig.question())


def test_an_approvals_tab_cannot_be_seen_or_worked(rig, handset, ask):
    question = ask()
    assert post(handset, f"questions/{question.id}/tab", {"inputs": [{"do": "key", "key": "Enter"}]})[0] == 404


def test_a_used_link_pairs_nobody_and_a_phone_cannot_confirm_another(rig, phone, handset, new_handset):
    link, first, second = rig.call(phone.invite), new_handset(), new_handset(locale="zh-CN")
    first.goto(link)
    question = rig.question()
    assert post(first, "commands", yes(question))[0] == 401
    assert "not waiting" in post(handset, "commands", yes(question))[1]
    assert button(handset, "Approve").count() == 0
    second.goto(link)
    second.locator("html[lang=zh] .message:not(#connecting)").wait_for()
    assert second.context.cookies() == []
    assert rig.deny(question)
    first.get_by_text("This phone is not paired").wait_for()


def test_a_revoked_phone_is_cut_off_with_its_page_open(rig, site, to, phone, handset, ask):
    question = ask()
    button(handset, "Approve").wait_for()
    phone.store.revoke(phone.store.secrets.devices[-1].id)
    assert post(handset, "commands", yes(question))[0] == 401
    handset.get_by_text("This phone is not paired").wait_for()
    assert sent(site, to) == 0


def test_another_origin_on_the_paired_phone_gets_nowhere(rig, site, to, phone, handset, ask):
    question = ask()
    handset.goto(site.url + site.page("Another site on the same host"))
    script = """([url, body]) => fetch(url, { method: "POST", mode: "no-cors", credentials: "include", body })"""
    with handset.expect_event("requestfailed"):
        handset.evaluate(
            f"{script}.catch(() => {{}})", [f"{phone.serving.url}/handrail/commands", json.dumps(yes(question))]
        )
    assert [prompt.id for prompt in rig.service.questions] == [question.id]
    assert not any("key-" in received.headers.get("cookie", "") for received in site.log)


def test_an_agents_tab_cannot_open_the_page_or_a_pairing_link(rig, phone, page):
    link = rig.call(phone.invite)
    for host in ("127.0.0.1", "localhost", "phone.localhost", "127.1", "2130706433"):
        with pytest.raises(Error, match="BLOCKED_BY_CLIENT"):
            page.context.new_page().goto(link.replace("127.0.0.1", host))
    assert phone.store.invitation(link.rpartition("/")[2]).state == "open"


def test_an_order_over_a_budget_says_so_above_the_facts_and_beside_the_answers(rig, site, to, handset, ask):
    with rig.policy('version = 1\n[[budget]]\nper = "day"\nspend = 1\ncurrency = "EUR"'):
        ask()
        handset.get_by_text("Over budget", exact=True).wait_for()
        assert handset.get_by_text("would pass the budget").count() == 1
        assert "go over your budget" in handset.locator(".approval .foot").inner_text()
        button(handset, "Approve").tap()
        rig.until(lambda: sent(site, to) == 1)


def test_a_restart_says_what_it_kept_from_being_sent(qapp, site, playwright, to, new_handset, tmp_path):
    keyring = MemoryKeyring()
    with Rig(tmp_path, keyring=keyring) as first, first.agent(playwright=playwright) as page:
        page.goto(site.url + site.page(ways_out.form(to)))
        press(page)
        first.question()
    with Rig(tmp_path, keyring=keyring) as rig, phones.served_phone(rig) as phone, w.opened_window(rig) as window:
        story = rig.service.story(rig.journal.tasks()[0])
        assert (story.headline.en, story.report.en) == (
            "Not bought: Handrail restarted, and this was not sent",
            "1 action was not sent.",
        )
        w.wait_for_text(window, "Handrail restarted, and this was not sent")
        handset = phones.pair(rig, phone, new_handset())
        handset.get_by_text("Handrail restarted, and this was not sent.").wait_for()
        button(handset, "Dismiss").tap()
        handset.get_by_text("Nothing waits for you").wait_for()
    assert site.received(to) == []


def test_a_code_is_typed_on_the_phone_and_a_wrong_one_in_the_window(qapp, rig, site, page, handset):
    prompt = "<form method=post action={}><input name=code autocomplete=one-time-code><button>Verify</button></form>"
    again = site.page(prompt.format("/texted/otp"))
    with w.opened_window(rig) as window:
        page.evaluate("(to) => void setTimeout(() => location.assign(to))", site.url + site.page(prompt.format(again)))
        question = rig.question()
        dialog = w.until(lambda: window.questions.challenge)
        w.control(dialog, "Code").setText("111222")
        w.press(dialog, "Enter the code")
        w.until(lambda: "may have been wrong" in rig.service.questions[0].reason.en)
    handset.get_by_text("may have been wrong").wait_for()
    handset.get_by_label("Code", exact=True).fill("804417")
    button(handset, "Send the answer").tap()
    assert rig.ending(question).ending is Ending.RESUMED
    assert [each.body for each in (*site.received(again), *site.received("/texted/otp"))] == [
        b"code=111222",
        b"code=804417",
    ]
