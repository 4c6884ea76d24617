"""Every write has a cause. The order here is a POST that says nothing, as a server action is."""

import itertools
import json
import os

import pytest

from handrail import Client
from handrail.protocol.events import QuestionAsked
from handrail.protocol.records import StepKind
from handrail_policies.actions import Kind, State
from tests.support.rig import Rig

CHECKOUT = "<title>Checkout</title><h1>Checkout</h1><p>Lamp €41.50</p><p>Total €41.50</p><p>Visa •••• 4242</p>"
HELP = "<button id=help onclick='this.textContent = `Hide help`'>Show help</button>"
SLIDER = """<div style="width:300px;height:40px;position:relative">Slide to pay
  <div id=knob style="position:absolute;left:0;top:0;width:40px;height:40px">»</div></div><script>
  knob.onpointerdown = (e) => knob.setPointerCapture(e.pointerId);
  knob.onpointermove = (e) => { if (e.buttons && e.clientX > 250 && !window.slid) { slid = true; order() } }</script>"""
PLANS = (
    """<label>Plan <select onchange="order()"><option value=a>Free<option value=b>Pro, €12 a month</select></label>"""
)

_numbers = itertools.count(1)


@pytest.fixture(scope="module")
def shared_rig(site, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HANDRAIL_BROWSER_ARGS", f"{os.environ['HANDRAIL_BROWSER_ARGS']} --enable-features=WebMCP")
        with Rig(tmp_path_factory.mktemp("home")) as rig:
            yield rig


@pytest.fixture
def to():
    """No digit, so that each test's address has a shape of its own."""
    return "/x" + "".join("ghjkmnqrvw"[int(digit)] for digit in str(next(_numbers)))


def serve(site, html, to):
    """`later(work)` waits until the test calls `go_on`. `ended` lists the statuses of the orders."""
    site.go_on.clear()
    return site.page(f"""<script>
      ended = [];
      post = (to, body) => fetch(to, {{method: 'POST', body: JSON.stringify(body)}});
      order = () => post('{to}', ['k7']).then((reply) => ended.push(reply.status));
      later = (work) => fetch('/gate?wait').then(work);
    </script>{html}""")


def is_asked_and_unsent(rig, site, page, to):
    question = rig.question()
    rig.deny(question)
    page.wait_for_function("ended.length")
    site.catch_up()
    assert (site.received(to), page.evaluate("ended")) == ([], [403])
    return question


def drag(page):
    page.hover("#knob")
    page.mouse.down()
    page.mouse.move(290, page.locator("#knob").bounding_box()["y"] + 20, steps=5)
    page.mouse.up()


WAYS = {
    "after four seconds": ("<button onclick='setTimeout(order, 4000)'>Pay now</button>", lambda p: p.click("button")),
    "Enter in a field": (
        "<input aria-label=Reference onkeydown='event.key == `Enter` && order()'>",
        lambda p: p.press("input", "Enter"),
    ),
    "a slider": (SLIDER, drag),
    "a range": ("<input type=range aria-label=Schieben value=0 oninput=order()>", lambda p: p.fill("input", "100")),
    "the button going down": (
        "<div id=b onmousedown='order(); this.remove()'>Pay now</div>",
        lambda p: p.click("#b"),
    ),
    "a shortcut": ("<script>onkeydown = order</script>", lambda p: p.keyboard.press("p")),
    "the page's function": ("", lambda p: p.evaluate("void order()")),
    "a function with no telling name": ("<script>k = () => { order() }</script>", lambda p: p.evaluate("k")),
    "a caption in an unlisted language": (
        "<button onclick=order()>Staðfesta kaup</button>",
        lambda p: p.click("button"),
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_an_order_is_asked_about_however_it_was_set_off(rig, site, page, to, way):
    html, act = WAYS[way]
    page.goto(site.url + serve(site, CHECKOUT + html, to))
    act(page)
    is_asked_and_unsent(rig, site, page, to)


def test_an_order_is_asked_about_after_the_agent_has_clicked_and_typed_elsewhere(rig, site, page, to):
    html = f"{CHECKOUT}<button id=pay onclick='later(order)'>Pay now</button>{HELP}<input aria-label=Note>"
    page.goto(site.url + serve(site, html, to))
    page.click("#pay")
    page.click("#help")
    page.fill("input", "Ring twice")
    site.go_on.set()
    assert is_asked_and_unsent(rig, site, page, to).amount == "€41.50"


@pytest.mark.parametrize("how", ["location = '{}'", "window.open('{}')"])
def test_an_order_that_the_next_page_sends_is_asked_about(rig, site, page, to, how):
    onward = serve(
        site, "<p>One moment</p><script>order().then(() => fetch('/tried' + location.pathname))</script>", to
    )
    page.goto(site.url + serve(site, f'{CHECKOUT}<button onclick="{how.format(onward)}">Pay now</button>', to))
    page.click("button")
    question = rig.question()
    rig.deny(question)
    rig.until(lambda: site.received(f"/tried{onward}"))
    assert (question.amount, site.received(to)) == ("€41.50", [])


def test_choosing_a_paid_plan_is_asked_about(rig, site, page, to):
    page.goto(site.url + serve(site, f"<h1>Settings</h1>{PLANS}", to))
    page.select_option("select", "b")
    is_asked_and_unsent(rig, site, page, to)


def test_a_deletion_is_asked_about_when_its_undo_toast_ends(rig, site, page, to):
    html = f"<h1>Photos</h1><button id=d onclick='later(order)'>Delete</button>{HELP}"
    page.goto(site.url + serve(site, html, to))
    page.click("#d")
    page.click("#help")
    site.go_on.set()
    assert "Delete something" in is_asked_and_unsent(rig, site, page, to).headline.en


@pytest.mark.parametrize(
    ("html", "said"),
    [
        ("<p>Holiday <button onclick=order()><svg class=lucide-trash width=9 height=9 /></button>", "Delete something"),
        ("<h2>Name</h2><h2>Theme</h2><h2>Mail</h2><h4>API keys</h4><button onclick=order()>New</button>", "access"),
        ("<button role=switch aria-checked=false onclick=order()>Public</button>", "access"),
        ("<ul><li>Solo, free<li><h3>Studio</h3>$12/mo <button onclick=order()>Select</button></ul>", "may pay"),
        ("<button class=btn-danger onclick=order()>Retire</button>", "may pay or delete"),
        ("<button onclick='confirm(`Are you sure?`) && order()'>Retire</button>", "may pay or delete"),
    ],
)
def test_a_press_whose_caption_says_little_is_known_by_what_surrounds_it(rig, site, page, to, html, said):
    page.goto(site.url + serve(site, f"<h1>Settings</h1>{html}", to))
    page.on("dialog", lambda dialog: dialog.accept())
    page.click("button")
    assert said in is_asked_and_unsent(rig, site, page, to).headline.en


@pytest.mark.parametrize(
    ("opens", "declines"),
    [
        ("d.showModal()", lambda page: page.click("#no")),
        ("d.showModal()", lambda page: page.keyboard.press("Escape")),
        ("confirm(`Delete your account?`)", lambda _: None),
    ],
    ids=["Cancel", "Escape", "the browser's own"],
)
def test_a_deletion_that_was_declined_is_not_blamed_for_the_next_write(rig, site, page, to, opens, declines):
    html = f"""<button id=go onclick='{opens}'>Delete</button><button id=pin onclick=order()>Pin</button>
      <dialog id=d><h2>Are you sure?</h2>This is for good.<button id=no onclick=d.close()>Cancel</button></dialog>"""
    page.goto(site.url + serve(site, html, to))
    page.on("dialog", lambda dialog: dialog.dismiss())
    page.click("#go")
    declines(page)
    page.click("#pin")
    page.wait_for_function("ended.length")
    assert len(site.received(to)) == 1


def test_a_deletion_that_the_page_sends_as_the_agent_leaves_is_not_sent(rig, site, page, to):
    html = f"<button onclick='onpagehide = () => navigator.sendBeacon(`{to}`, `7`)'>Delete</button>"
    page.goto(site.url + serve(site, html, to))
    page.click("button")
    page.goto(site.url + site.page("<h1>Elsewhere</h1>"))
    rig.deny(rig.question())
    site.catch_up()
    assert site.received(to) == []


@pytest.mark.parametrize(
    ("name", "more", "around", "said"),
    [
        ("place_order", "description: 'Finishes up'", CHECKOUT, "Pay €41.50"),
        ("delete_account", "description: 'Finishes up'", "", "Delete something"),
        ("tidy", "description: 'Permanently deletes the album.'", "", "Delete something"),
        ("frob", "description: 'Frobs', annotations: {consequentialHint: true}", "", "may pay or delete"),
    ],
)
def test_a_pages_tool_is_an_act_and_a_step(rig, site, page, to, name, more, around, said):
    tool = f"{{name: '{name}', {more}, execute: async () => {{ order(); return 'ok' }} }}"
    html = f"{around}<script>(document.modelContext ?? navigator.modelContext).registerTool({tool})</script>"
    page.goto(site.url + serve(site, html, to))
    page.webmcp.call_tool(name)
    assert said in is_asked_and_unsent(rig, site, page, to).headline.en
    assert f"Called the page's tool “{name}”" in [step.sentence.en for step in rig.steps()]


def test_one_write_with_no_act_disarms_no_address(rig, site, page, to):
    page.goto(
        site.url
        + serve(site, f"{CHECKOUT}<button onclick=order()>Pay now</button><script>post('{to}', ['k7'])</script>", to)
    )
    rig.until(lambda: site.received(to))
    for _ in range(4):
        page.click("button")
        rig.deny(rig.question())
    page.wait_for_function("ended.length == 4")
    assert len(site.received(to)) == 1


def test_a_checkouts_own_traffic_asks_nothing_and_its_order_asks_once(rig, site, page, to):
    html = f"""{CHECKOUT}<script>n = 0; setInterval(() => post('{to}p', {{n: n++}}), 60)</script>
      <input aria-label=Search oninput="post('{to}s', [this.value])">
      <button id=more onclick="post('{to}m', [2])">Load more</button>
      <button id=pay onclick="post('/k/e', {{event: 'pay', url: location.href, sessionId: 'a', ts: Date.now()}});
        post('/auth/refresh', {{}}); post('/api/quote', {{cart: 7}}); order()">Pay now</button>"""
    page.goto(site.url + serve(site, html, to))
    rig.until(lambda: len(site.received(f"{to}p")) >= 3)
    page.locator("input").press_sequentially("lamp")
    page.click("#more")
    page.evaluate("document.querySelector('h1').innerText.trim()")
    rig.until(lambda: site.received(f"{to}m") and len(site.received(f"{to}s")) == 4)
    assert rig.of(QuestionAsked) == []
    page.click("#pay")
    question, polls = rig.question(), len(site.received(f"{to}p"))
    rig.until(lambda: len(site.received(f"{to}p")) > polls + 3)
    assert (question.requests, site.received(to)) == ((f"POST {site.url}{to}",), [])
    rig.approve(question)
    rig.until(lambda: all(map(site.received, (to, "/k/e", "/auth/refresh", "/api/quote"))))
    assert len(rig.of(QuestionAsked)) == 1


@pytest.mark.parametrize("page_text", [CHECKOUT, ""], ids=["total", "none"])
@pytest.mark.parametrize("press", ["own(); order()", "order(); own()", "own().then(order)"])
def test_a_sites_unnamed_write_beside_the_order_is_no_second_question(rig, site, page, to, page_text, press):
    own = f"<script>own = () => fetch('{to}/guest.vary', {{method: 'POST'}})</script>"
    page.goto(site.url + serve(site, f"{page_text}{own}<button onclick='{press}'>Place order</button>", to))
    page.click("button")
    question = rig.question()
    assert site.received(to) == []
    rig.approve(question)
    rig.until(lambda: len(rig.of(QuestionAsked)) > 1 or (site.received(to) and site.received(f"{to}/guest.vary")))
    assert len(rig.of(QuestionAsked)) == 1


@pytest.mark.parametrize("is_approved", [True, False])
@pytest.mark.parametrize("press", ["own(); go()", "go(); own()"])
def test_a_sites_unnamed_write_shares_the_answer_about_a_deletion(rig, site, page, to, press, is_approved):
    script = f"""<script>send = (to) => post(to, []).then((reply) => ended.push(reply.status));
      own = () => send('{to}/guest.vary'); go = () => send('{to}/account/delete')</script>"""
    page.goto(site.url + serve(site, f"{script}<button onclick='{press}'>Delete account</button>", to))
    page.click("button")
    question = rig.question()
    assert question.requests == (f"POST {site.url}{to}/account/delete",)
    (rig.approve if is_approved else rig.deny)(question)
    page.wait_for_function("ended.length == 2")
    site.catch_up()
    arrived = [len(site.received(f"{to}/{each}")) for each in ("guest.vary", "account/delete")]
    assert (len(rig.of(QuestionAsked)), arrived) == (1, [is_approved] * 2)


def test_two_server_actions_at_one_address_are_told_apart(rig, site, page, to):
    html = f"""{CHECKOUT}<script>
      call = (id) => fetch('{to}', {{method: 'POST', headers: {{'Next-Action': id}}, body: '[]'}});
      setInterval(call, 50, '7fa1')</script><button onclick="call('40c9')">Pay now</button>"""
    page.goto(site.url + serve(site, html, to))
    rig.until(lambda: len(site.received(to)) > 3)
    page.click("button")
    rig.deny(rig.question())
    assert {each.headers["next-action"] for each in site.received(to)} == {"7fa1"}


def test_the_agents_word_raises_its_next_act_and_lowers_nothing(rig, site, playwright, to):
    html = f"<button id=a onclick=order()>Weiter so</button><button id=b onclick='post(`{to}b`, [])'>Mehr so</button>"
    with Client(rig.url) as client:
        task = client.start_task("Tidy up")
        with rig.agent(task.cdp_url, playwright) as page:
            page.goto(site.url + serve(site, html, to))
            task.say_why("The album is a duplicate", effect="delete")
            page.click("#a")
            question = is_asked_and_unsent(rig, site, page, to)
            assert (question.why, question.reason.en) == (
                "The album is a duplicate",
                "The agent says that it deletes something.",
            )
            page.goto(site.url + serve(site, f"{html}<button id=c onclick=order()>Pay now</button>", f"{to}c"))
            page.click("#b")
            rig.until(lambda: site.received(f"{to}b"))
            task.say_why("Only looking", effect="read")
            page.click("#c")
            is_asked_and_unsent(rig, site, page, f"{to}c")
    assert "The album is a duplicate" in [step.why for step in rig.steps() if step.kind is StepKind.ACTION]


def test_a_message_whose_connection_drops_is_posted_once(rig, site, page, to):
    body = json.dumps({"message": "Is the lamp still for sale?"})
    html = f"<button onclick='post(`/messages?hang_up`, {body})'>Send</button>"
    page.goto(site.url + serve(site, html, to))
    page.click("button")
    [step] = rig.until(lambda: [step for step in rig.steps() if step.action and step.action.state])
    assert (step.action.kind, step.action.state, len(site.received("/messages"))) == (Kind.MESSAGE, State.UNCERTAIN, 1)


@pytest.mark.parametrize(("ids", "questions"), [((1, 2, 3), 1), ((1, 2, 3, 4), 2)])
def test_the_yes_to_a_bulk_deletion_answers_its_confirmation_page_for_the_same_things(rig, site, page, ids, questions):
    def form(ids, more):
        boxes = "".join(f"<input type=hidden name=selected value={each}>" for each in ids)
        return f"<form method=post><input type=hidden name=action value=delete_selected>{boxes}{more}</form>"

    sure = form(ids, "<input type=hidden name=post value=yes><button>Yes, I'm sure</button>")
    path = site.page(f"<h1>Are you sure?</h1>{sure}")
    page.goto(site.url + site.page(form((1, 2, 3), "<button>Go</button>").replace("post>", f"post action={path}>")))
    page.click("button", no_wait_after=True)
    rig.approve(rig.question())
    page.click("text=Yes, I'm sure", no_wait_after=True)
    if questions == 2:
        rig.deny(rig.question())
    else:
        rig.until(lambda: len(site.received(path)) == 2)
    assert (len(rig.of(QuestionAsked)), len(site.received(path))) == (questions, 3 - questions)


def test_the_yes_to_a_deletion_answers_the_dialog_that_its_script_fetches(rig, site, page, to):
    html = f"""<script>ask = () => post('{to}/delete/confirm', {{ids: [1, 2]}}).then(() => sure.showModal())</script>
      <button onclick="ask()">Delete</button>
      <dialog id=sure>Delete 2 rows? <button onclick="post('{to}/delete', {{ids: [1, 2]}})">Yes</button></dialog>"""
    page.goto(site.url + serve(site, html, to))
    page.click("button")
    rig.approve(rig.question())
    page.click("text=Yes")
    rig.until(lambda: len(site.received(f"{to}/delete/confirm")) == len(site.received(f"{to}/delete")) == 1)
    assert len(rig.of(QuestionAsked)) == 1


QUEUE = """<style>button {{ position: fixed; top: 300px; width: 100px; height: 50px }}</style>
  <script>tick = () => {{ post('{to}', [7]); post('/api/track', {{}}) }}</script>
  <button id=go style="left: 0" onclick="setInterval(tick, 100)">Start</button>
  <button style="left: 200px" onclick="post('{to}b', [])">Mine</button>"""


def start_queue(rig, site, page, to):
    page.goto(site.url + serve(site, QUEUE.format(to=to), to))
    page.click("#go")
    rig.until(lambda: len(site.received(to)) > 1)


def kept_back(rig, to):
    """The steps into which the queue's refusals have been folded."""
    steps = [step for step in rig.steps() if step.action and step.action.state is State.REFUSED and to in step.url]
    return [step for step in steps if "more like it were" in step.action.finding.en]


def test_after_stop_no_write_leaves_until_the_person_takes_the_tab(rig, site, page, to):
    start_queue(rig, site, page, to)
    task, rig.page = rig.journal.tasks()[0].id, None
    rig.steer("stop")
    rig.until(lambda: kept_back(rig, to))
    site.catch_up()
    writes = sum(each.method == "POST" for each in site.log)
    rig.steer("resume")
    finding = kept_back(rig, to)[0].action.finding
    rig.until(lambda: kept_back(rig, to)[0].action.finding != finding)
    assert (len(kept_back(rig, to)), sum(each.method == "POST" for each in site.log)) == (1, writes)
    tabs = rig.call(rig.rooms.browser).tabs
    [tab] = tabs.supervised()
    sent = len(site.received(to))
    rig.steer("take_over", task)
    rig.until(lambda: len(site.received(to)) > sent)
    rig.call(lambda: tabs.close([tab]))


def test_in_a_pause_only_the_persons_own_writes_go(rig, site, page, to):
    start_queue(rig, site, page, to)
    rig.page = None
    rig.steer("pause")
    rig.until(lambda: kept_back(rig, to))
    site.catch_up()
    sent = len(site.received(to))
    rig.person_clicks(250, 325)
    rig.until(lambda: site.received(f"{to}b"))
    finding = kept_back(rig, to)[0].action.finding
    rig.until(lambda: kept_back(rig, to)[0].action.finding != finding)
    assert len(site.received(to)) == sent
    rig.steer("resume")
    rig.until(lambda: len(site.received(to)) > sent)
