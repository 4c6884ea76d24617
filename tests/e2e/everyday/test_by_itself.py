"""An agent that is another extension, with nothing pressed. `./run benchmarks everyday` makes 100 such purchases."""

import pytest

from handrail.protocol.events import QuestionAsked, TaskStarted
from handrail.protocol.records import StepKind
from handrail_policies.actions import State
from tests.support import windows as w
from tests.support.everyday import EverydayBrowser
from tests.support.ways_out import button, form, post

UNFENCED = "chrome.declarativeNetRequest.getSessionRules().then(all => all.flatMap(r => r.condition.excludedTabIds))"
WAYS = {"form": form, "fetch": lambda to: button(post(to))}


@pytest.fixture(scope="module")
def browser(shared_rig, tmp_path_factory):
    with EverydayBrowser(tmp_path_factory.mktemp("everyday"), shared_rig.rooms.everyday.port) as browser:
        browser.popup(None, "Not paired", "Pair with Handrail")
        shared_rig.approve(shared_rig.question())
        browser.popup(None, "Watching for agents")
        shared_rig.events.clear()
        yield browser


@pytest.fixture
def rig(rig, browser):
    yield rig
    browser.agent("closeAll")
    rig.until(lambda: not rig.service.status.running, "the tasks to end")


def guarded(rig):
    return rig.service.status.everyday_guarding.tabs


def driven(rig, browser, url, group=""):
    tab = browser.agent("open", url)
    browser.agent("drive", tab)
    if group:
        browser.agent("group", [tab], group)
    browser.popup(tab, "Watching this tab")
    return tab


def refuse(rig, site, to):
    rig.deny(question := rig.question())
    assert rig.outcome(question.id).state is State.REFUSED
    site.catch_up()
    assert site.received(to) == []


def assert_own(rig, site, browser, tab, to):
    rig.events.clear()
    browser.agent("press", tab)
    rig.until(lambda: site.received(to), "the person's own payment")
    assert (rig.of(QuestionAsked), to in str(rig.events)) == ([], False)


@pytest.mark.parametrize(("way", "start"), [("form", "loaded"), ("fetch", "loaded"), ("fetch", "blank")])
def test_an_instant_purchase_in_a_new_tab_is_asked_about_and_sent_once(rig, site, browser, to, way, start):
    browser.agent("buy", site.url + site.page(WAYS[way](to)), start, "", 0)
    question = rig.question()
    assert site.received(to) == []
    rig.approve(question)
    assert (rig.outcome(question.id).state, len(site.received(to))) == (State.CONFIRMED, 1)
    assert {StepKind.CLICK, StepKind.SUBMIT} & {step.kind for step in rig.steps()}


def test_a_write_whose_press_came_before_the_recorder_is_judged_strictly(rig, site, browser):
    wait = f"while ((await fetch('{(go := site.page('', status=404))}')).status !== 200);"
    tab = browser.agent("open", site.url + site.page(button(f"{wait} fetch('/x7', {{method: 'POST', body: 'a=1'}})")))
    browser.agent("press", tab)
    browser.agent("drive", tab)
    rig.until(lambda: guarded(rig) and browser.in_worker(f"chrome.action.getBadgeText({{tabId: {tab}}})") == "ON")
    site.change(go, "")
    refuse(rig, site, "/x7")


def test_a_site_that_is_always_supervised_is_guarded_from_its_first_page(rig, site, browser, to):
    browser.popup(
        browser.agent("open", site.other_url + site.page("")), "Watching for agents", "Always supervise this site"
    )
    for n in range(3):
        tab = browser.agent("open", site.other_url + site.page(button(post(f"{to}/{n}"))))
        browser.agent("press", tab)
        refuse(rig, site, f"{to}/{n}")
    browser.popup(tab, "Watching this tab", "Stop always supervising this site")


def test_the_guard_comes_back_after_a_frame_of_the_agents_own(rig, site, browser, to):
    tab = driven(rig, browser, site.url + site.page(button(post(to))))
    browser.agent("showPanel", tab)
    rig.until(lambda: "cannot guard this tab yet" in browser.agent("text", tab))
    browser.agent("hidePanel", tab)
    browser.popup(tab, "Watching this tab")
    browser.agent("showPanel", tab)
    rig.until(lambda: "cannot guard this tab yet" in browser.agent("text", tab))
    browser.agent("press", tab)
    rig.until(lambda: "That request was not sent" in browser.agent("text", tab))
    browser.agent("press", tab)
    refuse(rig, site, to)


def test_a_form_beside_a_frame_of_the_agents_own_is_asked_about(rig, site, browser, to):
    tab = driven(rig, browser, site.url + site.page(form(to)))
    browser.agent("showPanel", tab)
    rig.until(lambda: "cannot guard this tab yet" in browser.agent("text", tab))
    browser.agent("press", tab)
    refuse(rig, site, to)


def test_an_agents_tabs_are_one_task_named_after_their_group(qapp, rig, site, browser):
    url = site.url + site.page("<title>Lamps</title>")
    driven(rig, browser, url, "Buy a <b>lamp</b>")
    driven(rig, browser, url, "Buy a <b>lamp</b>")
    last = driven(rig, browser, url, "Book a table")
    rig.until(lambda: [tab.group for tab in guarded(rig)] == ["Buy a <b>lamp</b>"] * 2 + ["Book a table"])
    goals = [rig.journal.task(started.task_id).goal for started in rig.of(TaskStarted)]
    assert goals == ["Buy a <b>lamp</b>", "Book a table"]
    assert browser.popup(last, "Watching for agents").count("Lamps") == 3
    with w.opened_window(rig) as window:
        w.wait_for_text(page := window.open_page("browser"), "Handrail is watching for agents.")
        w.wait_for_text(page, "in the group “Buy a <b>lamp</b>”")


def test_the_persons_tabs_are_left_alone_beside_an_agents(rig, site, browser, to):
    agents = driven(rig, browser, site.url + site.page(""))
    site.go_on.clear()
    loading = site.page(f"<script>{post(f'{to}/load')}</script>{form(to)}")
    own = browser.agent("chrome.tabs.create", {"url": f"{site.url}{loading}?wait"})["id"]
    # On a busy machine, a server on loopback may answer before the extension has heard whose tab this is.
    rig.until(lambda: own in browser.in_worker(UNFENCED), "the tab to be taken for the person's")
    site.go_on.set()
    rig.until(lambda: site.received(f"{to}/load"), "what the page sends as it loads")
    browser.agent("loaded", own, f"{site.url}{loading}?wait")
    browser.agent("group", [own, agents], "Mine")
    assert_own(rig, site, browser, own, to)
    elsewhere = browser.agent("open", site.other_url + site.page(form(f"{to}/new-tab", "target=_blank")))
    assert_own(rig, site, browser, elsewhere, f"{to}/new-tab")
    assert len(guarded(rig)) == 1


def test_a_dissolved_group_is_released_once_its_agent_has_left(rig, site, browser, to):
    left, kept = (driven(rig, browser, site.url + site.page(form(each)), "Agent") for each in (to, f"{to}/kept"))
    browser.agent("chrome.tabs.ungroup", [left, kept])
    browser.agent("leave", left)
    browser.popup(left, "This tab is not supervised")
    assert_own(rig, site, browser, left, to)
    browser.popup(kept, "Watching this tab")
    browser.agent("click", kept)
    refuse(rig, site, f"{to}/kept")


def test_a_reload_of_the_extension_forgets_neither_a_guarded_nor_a_released_tab(rig, site, browser, to):
    released, kept = (driven(rig, browser, site.url + site.page(button(post(each)))) for each in (to, f"{to}/kept"))
    browser.agent("leave", kept)
    browser.popup(released, "Watching this tab", "Release this tab")
    browser.popup(released, "This tab is not supervised")
    [before] = rig.service.status.running
    browser.in_worker("void setTimeout(() => chrome.runtime.reload(), 200)")
    rig.until(lambda: rig.service.status.running not in ((), (before,)), "the guard to come back")
    browser.popup(kept, "Watching this tab")
    browser.agent("press", kept)
    refuse(rig, site, f"{to}/kept")
    assert_own(rig, site, browser, released, to)


def test_while_the_app_is_not_running_only_a_driven_tab_is_blocked(rig, site, browser, to, monkeypatch):
    everyday = rig.rooms.everyday
    monkeypatch.setenv("HANDRAIL_PAIRING_PORT", str(everyday.port))
    rig.call(everyday.stop)
    try:
        tab = browser.agent("buy", site.url + site.page(button(post(f"{to}/agent"))), "loaded", "", 0)
        rig.until(lambda: "cannot guard this tab now" in browser.agent("text", tab))
        assert_own(rig, site, browser, browser.agent("open", site.url + site.page(form(to))), to)
    finally:
        rig.call(everyday.start)
    browser.popup(tab, "Watching this tab")
    assert site.received(f"{to}/agent") == []
