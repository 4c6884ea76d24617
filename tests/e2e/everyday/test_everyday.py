"""The gate's promises on the route through `chrome.debugger`. docs/everyday-browser.md has these results as a table."""

import json
import signal
import zipfile

import pytest
from click.testing import CliRunner
from playwright.sync_api import TimeoutError as PageTimeout

from handrail.protocol.events import QuestionAsked, QuestionKind, Trouble
from handrail.protocol.records import GrantKind, StepKind
from handrail_desktop.cli import handrail
from handrail_policies.actions import State
from tests.support import wallets
from tests.support import windows as w
from tests.support.everyday import EverydayBrowser
from tests.support.rig import until
from tests.support.served import Served
from tests.support.site import free_port
from tests.support.ways_out import SYNC, WAYS_OUT, button, form, post, press

BADGES = "chrome.tabs.query({}).then(tabs => Promise.all(tabs.map(tab => chrome.action.getBadgeText({tabId: tab.id}))))"
BLOCKED = ("shared worker", "service worker")


@pytest.fixture(scope="module")
def browser(qapp, shared_rig, playwright, tmp_path_factory):
    """Paired through the real popup and window. Playwright drives every tab, so they are handed over by hand."""
    rig, folder = shared_rig, tmp_path_factory.mktemp("everyday")
    with EverydayBrowser(folder, rig.rooms.everyday.port, playwright) as browser:
        with w.opened_window(rig) as window:
            page = browser.context.pages[0]
            browser.popup(page, "Not paired", "Pair with Handrail")
            [_, code, *_] = browser.popup(page, "Confirm in Handrail")
            w.wait_for_text(dialog := w.approval(page), f"shows {code}?")
            w.press(dialog, "Approve")
            w.wait_for_text(window.open_page("browser"), "Your browser is connected.", page)
        assert "supervised by itself" in rig.question().reason.en
        browser.hand_over_by_hand()
        rig.until(lambda: not rig.service.status.running)
        rig.events.clear()
        yield browser


@pytest.fixture
def rig(rig, browser):
    rig.page = browser.context.pages[0]
    yield rig
    browser.close_all_but_the_first()


def held(rig, site, browser, to):
    page = browser.supervised_page(site.url + site.page(button(post(to))))
    press(page)
    question = rig.question()
    rig.until(lambda: "waiting for the person" in page.inner_text("body"), "the banner")
    return page, question


def assert_blocked(site, page, to):
    page.get_by_text("Handrail cannot guard this tab").wait_for()
    assert page.evaluate(f"{post(to)}.then(() => 'sent', () => 'blocked')") == "blocked"
    site.catch_up()
    assert site.received(to) == []


@pytest.mark.parametrize("way", [way for way in WAYS_OUT if way not in (*BLOCKED, "beacon on unload")])
def test_refused_sends_nothing_and_approved_sends_one(rig, site, browser, to, way):
    for approves in (False, True):
        press(browser.supervised_page(site.url + site.page(WAYS_OUT[way](site, to))))
        question = rig.question()
        rig.until(lambda: "?" in browser.in_worker(BADGES), "the badge")
        assert site.received(to) == []
        rig.approve(question) if approves else rig.deny(question)
        assert rig.outcome(question.id).state is (State.CONFIRMED if approves else State.REFUSED)
    [sent] = site.received(to)
    assert sent.headers.get("origin", site.url) in (site.url, site.other_url)
    assert sent.headers["sec-fetch-site"] == ("cross-site" if "another site" in way else "same-origin")
    assert sent.method == "GET" or sent.body


@pytest.mark.parametrize("way", BLOCKED)
def test_a_worker_that_belongs_to_no_tab_cannot_write_to_a_supervised_site(rig, site, browser, to, way, monkeypatch):
    done = f"/done{to}".replace("pay", "seen")
    monkeypatch.setattr("tests.support.ways_out.post", lambda to: f"{post(to)}.finally(() => fetch('{done}'))")
    press(browser.supervised_page(site.url + site.page(WAYS_OUT[way](site, to))))
    rig.until(lambda: site.received(done))
    assert site.received(to) == []


def test_a_beacon_of_a_page_that_has_gone_is_held(rig, site, browser, to):
    press(browser.supervised_page(site.url + site.page(WAYS_OUT["beacon on unload"](site, to))))
    rig.deny(question := rig.question())
    assert (rig.outcome(question.id).state, site.received(to)) == (State.REFUSED, [])


def test_a_synchronous_request_is_blamed_on_its_click_and_asks_if_it_interrupts_one(rig, site, browser):
    html = """<button id=a onclick="send('/m7')">Save</button><button id=b onmousedown="send('/m8')">Delete</button>"""
    page = browser.supervised_page(site.url + site.page(SYNC + html))
    page.click("#a", timeout=10_000)
    assert (len(site.received("/m7")), rig.of(QuestionAsked)) == (1, [])
    with pytest.raises(PageTimeout):  # the page waits in its handler for the person
        page.click("#b", timeout=1000)
    rig.deny(rig.question())
    assert site.received("/m8") == []


def test_a_socket_message_waits(rig, site, browser):
    opening = f"link = new WebSocket('{site.url.replace('http', 'ws')}/socket')"
    page = browser.supervised_page(site.url + site.page(button('link.send(\'{"action": "pay"}\')', before=opening)))
    press(page)
    question = rig.question()
    assert site.received("/socket") == []
    rig.approve(question)
    rig.until(lambda: site.received("/socket"))


def test_steps_are_recorded_with_masked_pictures_and_an_unsupervised_tab_leaves_no_trace(rig, site, browser, to):
    page = browser.supervised_page(site.url + site.page("<title>Mine</title><label>Card number <input></label>"))
    other = browser.context.new_page()
    other.goto(site.url + site.page(f"<title>Private</title>{form(to)}"))
    rig.until(lambda: other.evaluate("fetch('/note', {method: 'POST'}).then(() => true, () => false)"))
    other.get_by_role("button").click()
    page.bring_to_front()
    page.get_by_label("Card number").fill("4111 1111 1111 1111")
    [step] = rig.until(lambda: [step for step in rig.steps() if step.kind is StepKind.FILL and step.picture])
    assert (step.input, len(site.received(to)), rig.of(QuestionAsked)) == ("•••• 1111", 1, [])
    assert not any(words in str(rig.events) for words in ("Private", to, "/note"))


def test_a_pause_blocks_the_tabs_writes_and_says_so(rig, site, browser):
    page = browser.supervised_page(site.url + site.page("<h1>Shop</h1>"))
    write = "fetch('/basket/add', {method: 'POST'}).then(reply => reply.status)"
    browser.popup(page, "Watching this tab", "Pause")
    page.get_by_text("Handrail has paused this task").wait_for()
    assert (page.evaluate(write), site.received("/basket/add")) == (403, [])
    browser.popup(page, "Paused", "Resume")
    browser.popup(page, "Watching this tab")
    assert page.evaluate(write) == 200


def test_a_captcha_asks_the_person(rig, site, browser):
    page = browser.supervised_page(site.url + site.page("<h1>Shop</h1>"))
    page.goto(site.url + site.page("<p class=captcha><label><input type=checkbox> I am not a robot</label>"))
    assert rig.question().kind is QuestionKind.CHALLENGE


def test_a_site_can_be_supervised_always(rig, site, browser, to):
    page = browser.context.new_page()
    page.goto(site.other_url + site.page(""))
    browser.popup(page, "This tab is not supervised", "Always supervise this site")
    (later := browser.context.new_page()).goto(site.other_url + site.page(form(to)))
    browser.popup(later, "Watching this tab", "Stop always supervising this site")
    press(later)
    rig.deny(rig.question())


def test_closing_the_tab_delivers_nothing(rig, site, browser, to):
    page, question = held(rig, site, browser, to)
    page.close()
    assert rig.outcome(question.id).state is State.WITHDRAWN
    site.catch_up()
    assert site.received(to) == []


def test_a_debugger_that_detaches_delivers_nothing_and_the_tab_is_blocked_until_released(rig, site, browser, to):
    page, question = held(rig, site, browser, to)
    browser.in_worker("""chrome.tabs.query({active: true}).then(async ([{id: tabId}]) => {
      await chrome.debugger.detach({tabId});
      chrome.debugger.onDetach.dispatch({tabId}, "canceled_by_user");
    })""")
    assert rig.outcome(question.id).state is State.WITHDRAWN
    assert_blocked(site, page, to)
    browser.popup(page, "This tab has lost its guard", "Release this tab")
    rig.until(lambda: page.evaluate(f"{post(to)}.then(() => true, () => false)"))


def test_a_link_that_drops_delivers_nothing_and_the_guard_comes_back(rig, site, browser, to):
    page, question = held(rig, site, browser, to)
    [grant] = [grant for grant in rig.journal.grants() if grant.kind is GrantKind.PAIRING]
    rig.call(lambda: rig.rooms.everyday.cut_off(grant.id))
    assert rig.outcome(question.id).state is State.WITHDRAWN
    assert rig.of(Trouble)
    browser.popup(page, "Watching this tab")
    press(page)
    rig.deny(rig.question())
    site.catch_up()
    assert site.received(to) == []


@pytest.mark.parametrize("fault", ["app killed", "extension reloaded"])
def test_a_held_request_is_not_sent_when_either_side_dies(site, playwright, tmp_path, to, fault):
    port = free_port()
    with (
        Served(tmp_path / "home", env={"HANDRAIL_PAIRING_PORT": str(port)}) as app,
        EverydayBrowser(tmp_path, port, playwright) as browser,
    ):
        app.page = browser.context.pages[0]
        browser.popup(app.page, "Not paired", "Pair with Handrail")
        app.answer(app.question(), "approve")
        browser.hand_over_by_hand()
        page = browser.supervised_page(site.url + site.page(button(f"{post(to)}.catch(() => window.failed = true)")))
        press(page)
        question = app.question()
        page.get_by_text("waiting for the person").wait_for()
        if fault == "app killed":
            app.process.send_signal(signal.SIGKILL)
            assert_blocked(site, page, to)
        else:
            browser.in_worker("void setTimeout(() => chrome.runtime.reload(), 200)")
            assert app.outcome(question)["state"] == "withdrawn"
            assert "link to your browser has ended" in until(lambda: app.of("error"))[0]["message"]
        page.wait_for_function("window.failed")
    assert site.received(to) == []


def test_a_newer_extension_says_which_side_to_update(rig, playwright, tmp_path):
    with EverydayBrowser(tmp_path, rig.rooms.everyday.port, playwright, version=99) as newer:
        newer.popup(newer.context.pages[0], "Not paired", "Pair with Handrail")
        newer.popup(newer.context.pages[0], "Update Handrail")
    assert "Update Handrail" in rig.rooms.everyday.problem


def test_the_command_gives_the_folder_and_a_zip():
    told = json.loads(CliRunner().invoke(handrail, ["extension", "--json"]).output)
    with zipfile.ZipFile(told["zip"]) as packed, open(f"{told['folder']}/manifest.json", "rb") as manifest:
        assert packed.read("manifest.json") == manifest.read()


def test_a_stand_in_is_swapped_here_too(rig, site, browser):
    wallet, card, reply = rig.service.wallet, wallets.a_card(), site.page(wallets.ECHO)
    page = browser.supervised_page(
        site.url + site.page(f"<form method=post action={reply}>{wallets.FIELDS}<button>Pay now</button></form>")
    )
    wallet.add(card)
    for grant in rig.journal.grants():
        wallet.allow(card.name, grant.id)
    wallets.pay(page, card.stand_in)
    rig.approve(rig.question())
    assert wallets.NUMBER.encode() in wallets.sent(rig, site, reply).body
    assert page.inner_text("p").endswith(card.stand_in.number)
    wallet.remove(card.name)


def test_revoking_the_pairing_cuts_the_browser_off_and_blocks_its_tabs(rig, site, browser, to):
    """Last, since it ends the pairing."""
    page, question = held(rig, site, browser, to)
    [grant] = [grant for grant in rig.journal.grants() if grant.kind is GrantKind.PAIRING]
    rig.call(lambda: rig.service.grants.revoke(grant.id))
    assert rig.outcome(question.id).state is State.REFUSED
    assert_blocked(site, page, to)
    browser.popup(browser.context.pages[0], "Not paired")
