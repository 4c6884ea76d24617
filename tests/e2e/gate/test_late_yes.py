"""A yes places the order although its page has given up and its agent has gone, and only if the order is the same."""

import pytest

from handrail.protocol.events import Ending, QuestionAsked
from handrail.protocol.records import Waiting
from handrail_policies.actions import State


def checkout(body, total="41.50"):
    return f"<title>Checkout</title><h1>Checkout</h1><p>Lamp €{total}</p><p>Total €{total}</p>{body}"


def form(to):
    return f"""<form method=post action="{to}"><label>Note <input name=note></label>
      <label><input type=checkbox name=terms required> I accept</label><button>Place order</button></form>"""


def script(to, afterwards="this.disabled = false"):
    return f"""<label>Note <input name=note id=note></label><label><input type=checkbox> I accept</label>
      <button onclick="this.disabled = true; control = new AbortController();
        fetch('{to}', {{method: 'POST', body: 'note=' + note.value + '&terms=on', signal: control.signal}})
        .catch(() => {{ {afterwards} }})">Place order</button>"""


def order(rig, page, url):
    page.goto(url)
    page.get_by_label("Note").fill("ring")
    page.get_by_label("I accept").check()
    page.get_by_text("Place order").click(no_wait_after=True)
    return rig.question()


def has_gone(rig):
    rig.until(lambda: not rig.service.status.running, "the agent to have gone")


def bodies(site, to):
    site.catch_up()
    return [each.body for each in site.received(to)]


GIVING_UP = {
    "the page aborts": (script, lambda page: page.evaluate("control.abort()")),
    "its button stays disabled": (lambda to: script(to, ""), lambda page: page.evaluate("control.abort()")),
    "the agent opens another page": (form, lambda page: page.goto("about:blank")),
    "the agent closes the tab": (form, lambda page: page.close()),
    "the form is still held": (form, lambda page: None),
}


@pytest.mark.parametrize("way", GIVING_UP)
def test_a_yes_after_the_agent_has_gone_places_exactly_one_order(rig, site, playwright, to, way):
    body, give_up = GIVING_UP[way]
    with rig.agent(playwright=playwright) as page:
        question = order(rig, page, site.url + site.page(checkout(body(to))))
        give_up(page)
    has_gone(rig)
    assert rig.approve(question)
    assert rig.outcome(question.id, State.CONFIRMED).reference == "A-48213"
    assert (bodies(site, to), len(rig.of(QuestionAsked))) == ([b"note=ring&terms=on"], 1)


def test_an_order_that_is_pressed_again_for_a_late_yes_is_no_batch_that_carries_the_first(rig, site, page, to):
    sent = "JSON.stringify({lines: [{sku: 'lamp', n: 1}], k: crypto.randomUUID()})"
    body = script(to).replace("'note=' + note.value + '&terms=on'", sent)
    question = order(rig, page, site.url + site.page(checkout(body)))
    page.evaluate("control.abort()")
    assert rig.approve(question)
    rig.outcome(question.id, State.CONFIRMED)
    assert (len(bodies(site, to)), len(rig.of(QuestionAsked))) == (1, 1)


def test_a_yes_that_comes_before_the_giving_up_is_noticed_places_the_order_too(rig, site, playwright, to, monkeypatch):
    monkeypatch.setattr("handrail.browser.gate.holding.LOOK_SECONDS", 600)
    with rig.agent(playwright=playwright) as page:
        question = order(rig, page, site.url + site.page(checkout(form(to))))
        page.goto("about:blank")
    has_gone(rig)
    assert rig.approve(question)
    assert (rig.outcome(question.id).state, bodies(site, to)) == (State.CONFIRMED, [b"note=ring&terms=on"])


@pytest.mark.parametrize("waiting", Waiting)
def test_a_price_that_has_changed_is_asked_about_again(rig, site, playwright, to, waiting):
    grant = rig.call(lambda: rig.service.grants.give_for_run("Shopper", waiting=waiting))
    path = site.page(checkout(form(to)))
    with rig.agent(rig.service.cdp_url(grant), playwright) as page:
        first = order(rig, page, site.url + path)
        if waiting is Waiting.PAGE:
            page.get_by_role("heading", name="Waiting for the person").wait_for()
    has_gone(rig)
    site.change(path, checkout(form(to), "45.00"))
    rig.approve(first)
    second = rig.question()
    assert (second.amount, second.warnings[-1].en) == ("€45.00", "You said yes to €41.50. It is now €45.00.")
    assert (rig.outcome(first.id).state, bodies(site, to)) == (State.WITHDRAWN, [])
    rig.approve(second)
    rig.outcome(second.id, State.CONFIRMED)
    assert bodies(site, to) == [b"note=ring&terms=on"]


@pytest.mark.parametrize("waiting", Waiting)
def test_what_handrail_tells_the_agent_in_a_page_stays_out_of_the_replay(rig, site, playwright, to, waiting):
    grant = rig.call(lambda: rig.service.grants.give_for_run("Shopper", waiting=waiting))
    with rig.agent(rig.service.cdp_url(grant), playwright) as page:
        question = order(rig, page, site.url + site.page(checkout(form(to))))
        if waiting is Waiting.PAGE:
            page.get_by_role("heading", name="Waiting for the person").wait_for()
        rig.deny(question)
        rig.until(lambda: any("did not send" in step.sentence.en for step in rig.steps()), "the refusal's page")
    assert [step.id for step in rig.steps() if not step.background][-1] == question.id


def test_a_page_that_cannot_be_brought_back_buys_nothing_and_says_so(rig, site, page, to, monkeypatch):
    monkeypatch.setattr("handrail.browser.repeating.DRAW_SECONDS", 2)
    path = site.page(checkout(form(to)))
    question = order(rig, page, site.url + path)
    page.goto("about:blank")
    site.change(path, "<h1>Your basket is empty</h1><button>Go shopping</button>")
    rig.approve(question)
    outcome = rig.outcome(question.id)
    assert (outcome.state, outcome.finding.en) == (
        State.WITHDRAWN,
        "Handrail could not bring the page back, so nothing was bought.",
    )
    assert (bodies(site, to), rig.journal.step(question.id).action.sent_at) == ([], None)


def test_what_the_agent_changed_after_the_question_does_not_go_with_the_yes(rig, site, page, to):
    question = order(rig, page, site.url + site.page(checkout(script(to))))
    page.evaluate("control.abort()")
    page.get_by_label("Note").fill("leave it with the neighbour")
    rig.approve(question)
    rig.outcome(question.id, State.CONFIRMED)
    assert bodies(site, to) == [b"note=ring&terms=on"]


def test_a_new_try_at_the_same_shop_takes_the_place_of_the_question_that_was_left(rig, site, page, to):
    first = order(rig, page, site.url + site.page(checkout(form(to))))
    second = order(rig, page, site.url + site.page(checkout(form(f"{to}/again"), "12.00")))
    assert rig.ending(first).ending is Ending.WITHDRAWN
    assert [each.id for each in rig.service.questions] == [second.id]


def test_an_errand_for_something_else_leaves_the_first_question_open(rig, site, playwright, to):
    asked = []
    for item in ("Blue kettle", "Garden hose"):
        listed = f"<table><tr><th>Item<th>Quantity<th>Price<tr><td>{item}<td>1<td>€9.00</table><p>Total €9.00</p>"
        with rig.agent(playwright=playwright) as page:
            asked.append(order(rig, page, site.url + site.page(listed + form(to))).id)
        has_gone(rig)
    assert [each.id for each in rig.service.questions] == asked


def test_a_deletion_is_confirmed_again_through_its_dialog(rig, site, page):
    rows = "".join(
        f"<li><b>{name}</b> <button onclick='doomed = `{name}`; sure.showModal()'>Delete</button></li>"
        for name in ("Ferns", "Tides")
    )
    dialog = """<dialog id=sure>Delete this for good?
      <button onclick="sure.close(); fetch('/notes/' + doomed, {method: 'DELETE'})">Yes, delete</button></dialog>"""
    page.goto(site.url + site.page(f"<ul>{rows}</ul>{dialog}"))
    page.get_by_role("listitem").filter(has_text="Tides").get_by_role("button").click()
    page.get_by_text("Yes, delete").click()
    question = rig.question()
    page.reload()
    rig.approve(question)
    rig.until(lambda: site.received("/notes/Tides"))
    assert (len(bodies(site, "/notes/Tides")), bodies(site, "/notes/Ferns")) == (1, [])


def test_a_request_that_no_control_made_is_withdrawn_when_its_page_gives_it_up(rig, site, page, to):
    page.goto(site.url + site.page(checkout("<script>control = new AbortController()</script>")))
    page.evaluate(f"void fetch('{to}', {{method: 'POST', body: 'k7', signal: control.signal}})")
    question = rig.question()
    page.evaluate("control.abort()")
    assert "cancelled" in rig.ending(question).why.en
    assert (rig.approve(question), bodies(site, to)) == (False, [])
