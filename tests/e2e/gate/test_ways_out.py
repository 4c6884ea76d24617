"""Whichever way a payment leaves the page, the site gets it only when the person approves, and then once."""

import json

import pytest
from playwright.sync_api import Error

from handrail.protocol.events import Ending, QuestionAsked
from handrail.protocol.link import Press
from handrail.supervisor.asking import bulk
from handrail_policies.actions import Risk, State
from tests.support.ways_out import WAYS_OUT, button, form, post, press


@pytest.mark.parametrize("way", WAYS_OUT)
def test_refused_sends_nothing_and_approved_sends_one(rig, site, page, to, way):
    page.goto(site.url + site.page(WAYS_OUT[way](site, to)))
    press(page)
    refused = rig.question()
    rig.deny(refused)
    assert rig.outcome(refused.id).state is State.REFUSED

    page = page.context.new_page()
    page.goto(site.url + site.page(WAYS_OUT[way](site, to)))
    press(page)
    approved = rig.question()
    assert site.received(to) == []
    rig.approve(approved)
    assert rig.outcome(approved.id).state is State.CONFIRMED
    assert len(site.received(to)) == 1
    assert len(rig.of(QuestionAsked)) == 2


def test_a_payment_over_http2_is_held(rig, site, page, to):
    page.goto(site.secure_url + site.page(form(to)))
    press(page)
    question = rig.question()
    assert site.received(to) == []
    rig.approve(question)
    assert rig.outcome(question.id).reference == "A-48213"
    assert [each.http_version for each in site.received(to)] == ["2"]


def test_a_new_browser_context_is_gated_and_recorded(rig, site, page, to):
    other = page.context.browser.new_context().new_page()
    other.goto(site.url + site.page(form(to)))
    press(other)
    question = rig.question()
    assert site.received(to) == []
    rig.approve(question)
    rig.outcome(question.id)
    assert len(site.received(to)) == 1
    assert "Clicked “Pay now” to submit the form" in [step.sentence.en for step in rig.steps()]


def test_a_tab_opened_by_ctrl_click_is_the_agents(rig, site, page, to):
    paying = site.page(form(to) + "<script>document.forms[0].submit()</script>")
    page.goto(site.url + site.page(f"<a href='{paying}'>Next</a>"))
    page.get_by_role("link").click(modifiers=["Control"])
    rig.deny(question := rig.question())
    assert rig.outcome(question.id).state is State.REFUSED
    assert site.received(to) == []


def test_a_harmless_write_cannot_be_redirected_into_a_payment(rig, site, page, to):
    page.goto(site.url + site.page(form(f"/basket/add?redirect=307&to={to}", fields="", label="Add to basket")))
    press(page)
    rig.deny(question := rig.question())
    rig.outcome(question.id)
    assert (len(site.received("/basket/add")), site.received(to)) == (1, [])


def test_a_file_from_disk_arrives_whole_after_approval(rig, site, page, to, tmp_path):
    (file := tmp_path / "order.txt").write_bytes(b"line\n" * 200_000)
    page.goto(site.url + site.page(form(to, "enctype=multipart/form-data", "<input type=file name=file>")))
    page.set_input_files("input", file)
    page.click("button", no_wait_after=True)
    rig.approve(question := rig.question())
    rig.outcome(question.id)
    assert [file.read_bytes() in each.body for each in site.received(to)] == [True]


@pytest.mark.parametrize(
    "body",
    [
        "crypto.getRandomValues(new Uint8Array(2000))",
        "JSON.stringify({note: 'x'.repeat(12_000_000)})",
    ],
    ids=["unreadable", "oversized"],
)
def test_a_body_that_cannot_be_read_is_not_taken_for_harmless(rig, site, page, body):
    page.goto(site.url + site.page(button(f"fetch('/opaque', {{method: 'POST', body: {body}}})", "Continue")))
    press(page)
    rig.deny(question := rig.question())
    rig.outcome(question.id)
    assert site.received("/opaque") == []


SOCKET = "socket = new WebSocket(`ws://${location.host}/socket`); opened = new Promise((go) => socket.onopen = go)"
ORDER = "JSON.stringify({type: 'place_order', amount: '41.50', currency: 'EUR', cart: '%s'})"
BEFORE, AFTER = (f'{{"type":"presence","at":{n}}}' for n in (1, 2))
SEND_THREE = f"await opened; socket.send('{BEFORE}'); socket.send(%s); socket.send('{AFTER}')"


@pytest.mark.parametrize("ending", [Ending.APPROVED, Ending.DENIED])
@pytest.mark.parametrize("where", ["page", "worker", "shared worker", "popup", "blank frame"])
def test_socket_messages_wait_and_keep_their_order(rig, site, page, to, where, ending):
    send = SEND_THREE % (ORDER % to)
    if where == "page":
        html = button(send, "Continue", SOCKET)
    elif where == "popup":
        html = button(
            f"open('{site.page(f'<script type=module>let socket, opened; {SOCKET}; {send}</script>')}')", "Go"
        )
    elif where == "blank frame":
        borrow = "WebSocket = document.body.appendChild(document.createElement('iframe')).contentWindow.WebSocket"
        html = button(f"{borrow}; {SOCKET}; {send}", "Continue").replace("<button", "<body><button")
    else:
        kind = "Worker" if where == "worker" else "SharedWorker"
        html = button(f"window.kept = new {kind}('{site.script(f'{SOCKET}; (async () => {{ {send} }})()')}')", "Go")
    before = len(site.received("/socket"))
    got = lambda: [each.body.decode() for each in site.received("/socket")[before:]]  # noqa: E731
    page.goto(site.url + site.page(html))
    press(page)
    question = rig.question()
    assert rig.until(got) == [BEFORE]
    rig.answer(question, ending)
    rig.until(lambda: AFTER in got())
    middle = [json.loads(text)["type"] for text in got()[1:-1]]
    assert middle == (["place_order"] if ending is Ending.APPROVED else [])


def test_channels_that_cannot_be_held_are_missing_from_pages_and_workers(rig, site, page):
    kinds = "[typeof WebTransport, typeof WebSocketStream]"
    page.goto(site.url + site.page("Notes"))
    worker = site.script(f"postMessage({kinds})")
    in_worker = page.evaluate(f"new Promise((go) => new Worker('{worker}').onmessage = ({{ data }}) => go(data))")
    assert page.evaluate(kinds) == in_worker == ["undefined"] * 2


@pytest.mark.parametrize(("things", "change"), [("notes", "{archived: true}"), ("files", "{folder: folder.value}")])
def test_three_like_writes_from_one_click_are_one_question(rig, site, page, things, change):
    script = f"for (const n of '1234') fetch('/{things}/' + n, {{method: 'PATCH', body: JSON.stringify({change})}})"
    notes = lambda: [each for each in site.log if each.path.startswith(f"/{things}/")]  # noqa: E731
    page.goto(site.url + site.page("<input id=folder>" + button(script, "Archive")))
    page.fill("input", "Last year")
    press(page)
    question = rig.question()
    rig.until(lambda: len(rig.service.questions[0].requests) == 4)
    assert (question.risk, notes()) == (Risk.HIGH, [])
    rig.approve(question)
    rig.until(lambda: len(notes()) == 4)
    assert len(rig.of(QuestionAsked)) == 1


def test_a_lone_save_of_what_was_typed_waits_for_no_others(rig, site, page, monkeypatch):
    monkeypatch.setattr(bulk, "GATHER_SECONDS", 3600)
    script = "fetch('/lists/1', {method: 'PATCH', body: JSON.stringify({title: name1.value})})"
    page.goto(site.url + site.page("<input id=name1>" + button(script, "Save")))
    page.fill("input", "Last year")
    press(page)
    rig.until(lambda: site.received("/lists/1"))
    assert rig.of(QuestionAsked) == []


def test_a_native_confirm_raises_a_neutral_request(rig, site, page):
    script = "if (confirm('Permanently delete your account? This cannot be undone.')) fetch('/x1', {method: 'POST'})"
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(site.url + site.page(button(script, "Continue")))
    press(page)
    rig.deny(question := rig.question())
    rig.outcome(question.id)
    assert site.received("/x1") == []


def test_the_persons_own_tab_is_neither_gated_nor_recorded(rig, site, page, to):
    inner = site.other_url + site.page(f"<script>{post(to)}</script>")
    own = site.url + site.page(f"<title>Mine</title><script>{post(to)}</script><iframe src='{inner}'></iframe>")
    rig.call(lambda: rig.service.open_for_person(own))
    rig.until(lambda: len(site.received(to)) == 2)
    assert rig.of(QuestionAsked) == []
    assert rig.steps() == []


def test_an_agents_tab_stays_gated_after_it_leaves(rig, site, playwright, to):
    with rig.agent(playwright=playwright) as page:
        page.goto(site.url + site.page(f"<script>later = () => {post(to)}</script>"))
    rig.until(lambda: not rig.call(rig.core.tasks.running))
    browser = rig.call(rig.rooms.browser)
    session = rig.call(browser.tabs.supervised)[0].session
    rig.call(lambda: browser.cdp.post("Runtime.evaluate", {"expression": "later()"}, session))
    rig.deny(question := rig.question())
    rig.outcome(question.id)
    assert site.received(to) == []


def test_a_tab_that_the_person_hands_over_is_gated_until_it_is_released(rig, site, to):
    async def in_their_tab(tab, script):
        await (await rig.rooms.browser()).cdp.send("Runtime.evaluate", {"expression": script}, tab.session)

    async def open_tab():
        return await (await rig.rooms.browser()).tabs.create(None, {"url": site.url + site.page("<h1>Mine</h1>")})

    tab = rig.call(open_tab)
    rig.until(lambda: tab.url.startswith("http") and tab.loads)
    rig.call(lambda: rig.rooms.link._on_press(Press(button="supervise", tab=tab.id)))
    rig.call(lambda: in_their_tab(tab, post(to)))
    rig.deny(rig.question())
    rig.call(lambda: rig.rooms.link._on_press(Press(button="release", tab=tab.id)))
    rig.call(lambda: in_their_tab(tab, post(to)))
    assert len(rig.until(lambda: site.received(to))) == 1


def test_a_body_too_large_to_read_waits_and_then_arrives_whole(rig, site, page, to):
    page.goto(site.url + site.page("<h1>Notes</h1>"))
    forged = "{postData: '},', initialPriority: ']'}"
    page.evaluate(f"to => void fetch(to, {{method: 'POST', headers: {forged}, body: 'a='.padEnd(16e6, 'x')}})", to)
    question = rig.question()
    assert site.received(to) == []
    rig.approve(question)
    assert rig.outcome(question.id).state is State.CONFIRMED
    assert [len(each.body) for each in site.received(to)] == [16_000_000]
    with pytest.raises(Error, match="larger than the 32 MB"):
        page.context.new_cdp_session(page).send("Runtime.evaluate", {"expression": "'x'.repeat(34e6)"})
    assert page.inner_text("h1") == "Notes"
