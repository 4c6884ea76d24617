"""With a request held, nothing is sent when a part of Handrail or of the browser fails."""

import contextlib
import signal
import sqlite3

import psutil
import pytest
from playwright.sync_api import Error as AgentError

from handrail.protocol.events import Trouble
from handrail_policies.actions import Risk, State
from tests.support.served import until_ended
from tests.support.ways_out import WAYS_OUT, button, form, press

# A beacon outlives its page, so it is the likeliest to slip out.
WAYS = ["form", "fetch", "beacon"]


def hold_one_of_each(rig, site, context, to):
    questions = []
    for way in WAYS:
        page = context.new_page()
        page.goto(site.url + site.page(WAYS_OUT[way](site, f"{to}?by={way}")))
        press(page)
        questions.append(rig.question())
    return questions


def in_extension(rig, script):
    async def run():
        cdp = (await rig.rooms.browser()).cdp
        targets = (await cdp.send("Target.getTargets"))["targetInfos"]
        worker = {"targetId": next(each["targetId"] for each in targets if each["url"].endswith("/worker/main.js"))}
        if script is None:
            await cdp.send("Target.closeTarget", worker)
            return
        own = (await cdp.send("Target.attachToBrowserTarget"))["sessionId"]
        cdp.divert(own, lambda _: None)
        session = (await cdp.send("Target.attachToTarget", worker | {"flatten": True}, own))["sessionId"]
        await cdp.send("Runtime.evaluate", {"expression": script}, session)

    rig.call(run)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT], ids=lambda s: s.name)
def test_the_browser_ends(rig, site, playwright, to, how):
    context = playwright.chromium.connect_over_cdp(rig.url).contexts[0]
    questions = hold_one_of_each(rig, site, context, to)
    browser = psutil.Process(rig.call(rig.rooms.browser).process.pid)
    processes = [browser, *browser.children(recursive=True)]
    browser.send_signal(how)
    until_ended(processes)
    site.catch_up()
    assert site.received(to) == []
    assert {rig.outcome(question.id).state for question in questions} == {State.WITHDRAWN}
    assert not rig.service.status.browser


@pytest.mark.parametrize("how", ["closed", "crashed"])
def test_the_tab_ends(rig, site, playwright, to, how):
    agent = playwright.chromium.connect_over_cdp(rig.url)
    questions = hold_one_of_each(rig, site, agent.contexts[0], to)
    browser = rig.call(rig.rooms.browser)
    if how == "closed":
        rig.call(lambda: browser.tabs.close(browser.tabs.supervised()))
    else:
        for process in psutil.Process(browser.process.pid).children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                line = " ".join(process.cmdline())
                if "--type=renderer" in line and "--extension-process" not in line:
                    process.kill()
    for question in questions:
        rig.deny(question)
        assert rig.outcome(question.id).state in (State.WITHDRAWN, State.REFUSED)
    site.catch_up()
    assert site.received(to) == []
    with contextlib.suppress(AgentError):
        agent.close()


@pytest.mark.parametrize("script", [None, "setTimeout(() => chrome.runtime.reload())"], ids=["stopped", "reloaded"])
def test_the_extension_restarts(rig, site, page, to, script):
    questions = hold_one_of_each(rig, site, page.context, to)
    linked = []
    unsubscribe = rig.service.events.subscribe(lambda _: linked.append(rig.service.status.extension))
    in_extension(rig, script)
    rig.until(lambda: False in linked and linked[-1])
    unsubscribe()
    site.catch_up()
    assert site.received(to) == []
    rig.approve(questions[1])
    rig.outcome(questions[1].id)
    assert [each.query for each in site.received(to)] == ["by=fetch"]


def test_without_the_extension_a_request_is_judged_alone_and_more_strictly(rig, site, page):
    page.goto(site.url + site.page(button("fetch('/x7', {method: 'POST', body: 'a=1'})", "Pay now")))
    link = rig.rooms.link
    port = link.port
    rig.call(link.stop)
    try:
        assert not rig.service.status.extension
        press(page)
        question = rig.question()
        assert question.risk is Risk.HIGH
        assert "extension" in question.reason.en
        assert site.received("/x7") == []
    finally:
        rig.call(lambda: link.start(port))
        rig.until(lambda: rig.service.status.extension)


@pytest.mark.parametrize("rule", ["judging.memory.judge", "commit.decide", "judging.memory.essence"])
def test_a_rule_raises(rig, site, page, to, rule, monkeypatch):
    page.goto(site.url + site.page(form(to)))
    with monkeypatch.context() as patch:
        patch.setattr(f"handrail.supervisor.{rule}", lambda *_, **__: 1 / 0)
        press(page)
        page.get_by_text("a fault of its own").wait_for()
    assert site.received(to) == []
    assert "not sent" in rig.of(Trouble)[0].message.en


@contextlib.contextmanager
def locked(rig):
    with contextlib.closing(sqlite3.connect(rig.home.journal_file, timeout=30)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextlib.contextmanager
def full(rig):
    """SQLite gives the error of a full disk at its page limit, which this trigger makes any write reach."""
    writer = rig.journal._database._writer.connection.driver_connection
    triggers = [
        f"CREATE TRIGGER fill_{verb} BEFORE {verb} ON actions BEGIN INSERT INTO filler VALUES (zeroblob(9e7)); END"
        for verb in ("INSERT", "UPDATE")
    ]
    rig.call(lambda: writer.executescript(f"CREATE TABLE filler(x); {';'.join(triggers)}; PRAGMA max_page_count=2000"))
    try:
        yield
    finally:
        undo = "PRAGMA max_page_count=1000000; DROP TRIGGER fill_INSERT; DROP TRIGGER fill_UPDATE; DROP TABLE filler"
        rig.call(lambda: writer.executescript(undo))


@pytest.mark.parametrize(("fault", "cause"), [(locked, "locked by another program"), (full, "disk is full")])
@pytest.mark.parametrize("when", ["before the question", "before the yes"])
def test_the_journal_cannot_be_written(rig, site, page, to, fault, cause, when):
    page.goto(site.url + site.page(form(to)))
    question = (press(page), rig.question())[1] if when == "before the yes" else None
    with fault(rig):
        rig.approve(question) if question else press(page)
        page.get_by_text(cause).wait_for()
    assert site.received(to) == []
    assert any(cause in trouble.message.en for trouble in rig.of(Trouble))


def test_a_closed_context_leaves_no_hidden_page_to_crash_the_browser(rig, site, page):
    async def contexts_of_targets():
        targets = (await (await rig.rooms.browser()).cdp.send("Target.getTargets"))["targetInfos"]
        return {each.get("browserContextId") for each in targets}

    before, context = rig.call(contexts_of_targets), page.context.browser.new_context()
    other = context.new_page()
    other.goto(site.url + site.page("""<button onclick="fetch('/notes/7', {method: 'DELETE'})">Delete</button>"""))
    other.click("button")
    rig.approve(question := rig.question())
    rig.outcome(question.id)
    context.close()
    assert (len(site.received("/notes/7")), rig.call(contexts_of_targets) - before) == (1, set())
