"""The worker, its link to the app, the popup and the badge."""

import json

from handrail.browser.companion.link import ORIGIN
from tests.support.watched import until

POPUP = "/popup/popup.html"
VIEW = """[document.querySelector('h1')?.textContent,
    ...[...document.querySelectorAll('button:not([hidden])')].map(button => button.textContent)]"""


def labels(tab):
    return [step.control.label for step in tab.steps("clicked")]


def stop_worker(browser):
    """Returns when the link has dropped and come back."""
    flips = len(browser.changes)
    browser.send("Target.closeTarget", targetId=browser.target("/worker/main.js"))
    until(lambda: len(browser.changes) >= flips + 2 and browser.link.connected)


def badge(browser, tab):
    with browser.worker() as run:
        return run(f"""chrome.debugger.getTargets().then(targets =>
            chrome.action.getBadgeText({{tabId: targets.find(target => target.id === '{tab.id}').tabId}}))""")


def test_own_browser_gets_a_whole_copy_without_the_everyday_permissions(browser):
    assert browser.browser.extension.is_relative_to(browser.profile)  # a snap or a Flatpak can read nothing else
    with browser.worker() as run:
        assert run("chrome.i18n.getMessage('status_watching')") == "Watching this tab"
        assert run("[typeof chrome.declarativeNetRequest, typeof chrome.webNavigation]") == ["undefined"] * 2


def test_stopped_worker_is_woken_with_no_tab_open(browser):
    stop_worker(browser)
    assert browser.changes[-2:] == [False, True]


def test_no_step_is_lost_or_repeated_across_a_worker_restart(browser):
    tab = browser.open("<button id=b></button>")
    tab.js("window.n = 0; window.timer = setInterval(() => { b.textContent = n++; b.click() }, 30)")
    until(lambda: tab.events("clicked"))
    stop_worker(browser)
    count = tab.js("clearInterval(timer); n")
    assert labels(tab) == [str(number) for number in range(count)]


def test_steps_of_a_page_that_is_gone_outlast_the_link_and_the_worker_but_never_reach_the_disk(browser):
    tab = browser.open("<input><a href=/next>Next</a>")
    browser.run(browser.link.stop())
    assert browser.run(browser.link.settle(tab.id)) is False
    until(lambda: badge(browser, tab) == "!")
    tab.fill("input", "zebra-marker-91")
    tab.click("a")
    until(lambda: tab.js("location.pathname") == "/next")
    with browser.worker() as run:
        until(lambda: "Next" in run("chrome.storage.session.get('reports').then(JSON.stringify)"))
    browser.send("Target.closeTarget", targetId=browser.target("/worker/main.js"))
    browser.run(browser.link.start(browser.link.port))
    until(lambda: tab.events("clicked"))
    assert [step.kind for step in tab.steps()] == ["filled", "clicked"]
    stored = b"".join(file.read_bytes() for file in browser.profile.rglob("*") if file.is_file())
    assert browser.link.token.encode() not in stored
    assert b"zebra-marker-91" not in stored


def test_reloaded_extension_is_linked_again_and_watches_open_pages(browser):
    tab = browser.open("<button>After</button>")
    tab.watch(notice="Wait")
    flips = len(browser.changes)
    with browser.worker() as run:
        run("setTimeout(() => chrome.runtime.reload(), 50)")
    until(lambda: len(browser.changes) >= flips + 2 and browser.link.connected)
    until(lambda: len(tab.events("opened")) == 2)
    tab.click("button")
    assert labels(tab) == ["After"]
    until(lambda: tab.js("document.body.innerText").count("Wait") == 1)


def test_companion_does_not_stay_attached_to_the_worker(browser):
    stop_worker(browser)
    worker = browser.target("/worker/main.js")
    until(lambda: not browser.send("Target.getTargetInfo", targetId=worker)["targetInfo"]["attached"])


def test_popup_and_badge_show_the_state_and_its_buttons_reach_the_app(browser):
    tab = browser.open("Page")
    browser.send("Target.activateTarget", targetId=tab.id)
    until(lambda: badge(browser, tab) == "ON")
    with browser.worker() as run:
        run("chrome.action.openPopup()")
    target = until(lambda: browser.target(POPUP))
    popup = browser.attach(target)
    until(lambda: browser.evaluate(popup, VIEW) == ["Watching this tab", "Pause", "Take over", "Stop", "Open timeline"])
    browser.evaluate(popup, "document.getElementById('pause').click()")
    assert [(press.button, press.tab) for press in until(lambda: browser.presses)] == [("pause", tab.id)]
    tab.watch(mode="paused")
    until(lambda: browser.evaluate(popup, VIEW) == ["Paused", "Resume", "Stop", "Open timeline"])
    assert badge(browser, tab) == "II"

    # Not even while the real popup is open may a content script press.
    worlds = []
    browser.cdp.on("Runtime.executionContextCreated", lambda params, _: worlds.append(params["context"]))
    tab.send("Runtime.enable")
    world = next(world["id"] for world in worlds if world["origin"] == ORIGIN)
    press = json.dumps({"type": "press", "button": "resume", "tabId": 1})
    assert (
        tab.js(f"chrome.runtime.connect().postMessage({press}); chrome.runtime.sendMessage({press})", contextId=world)
        is None
    )
    tab.unwatch()
    until(
        lambda: browser.evaluate(popup, VIEW) == ["This tab is not supervised", "Supervise this tab", "Open timeline"]
    )
    assert badge(browser, tab) == ""
    assert len(browser.presses) == 1
    browser.send("Target.closeTarget", targetId=target)


def test_popup_page_opened_in_a_tab_cannot_press(browser):
    tab = browser.blank_tab()
    tab.go(ORIGIN + POPUP)
    tab.is_altered = True
    until(lambda: tab.js(VIEW) == ["Open this from the toolbar"])
    tab.js("chrome.runtime.sendMessage({tabId: 1, button: 'resume'})")
    tab.settle()
    assert browser.presses == []
