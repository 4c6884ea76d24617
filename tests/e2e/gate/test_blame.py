"""What a click is blamed for, in a real browser."""

import pytest

from handrail.protocol.events import QuestionAsked, QuestionKind
from handrail.protocol.records import StepKind
from handrail_policies.actions import Kind
from tests.support.ways_out import SYNC

POST = "(to, body) => fetch(to, {method: 'POST', body: JSON.stringify(body)})"


def actions(rig):
    return [step.action for step in rig.steps() if step.kind is StepKind.ACTION]


def test_the_last_page_visited_does_not_inherit_delete_in_a_later_task(rig, site, playwright):
    html = f"""<script>const post = {POST}; onclick = (e) => post('/k1', {{at: '/' + e.target.id}})</script>
        <a id=a href=#a>Inbox</a> <a id=b href=#b>Reports</a> <a id=e href=#e>Team</a> <button id=c>Delete</button>
        <button id=d onclick="event.stopPropagation(); post('/k1', {{id: 3}})">Delete</button>"""
    url = site.url + site.page(html)
    with rig.agent(playwright=playwright) as page:
        page.goto(url)
        for count, link in enumerate(("#a", "#b", "#e"), 1):
            page.click(link)
            rig.until(lambda count=count: len(site.received("/k1")) == count)
    rig.reset()
    with rig.agent(playwright=playwright) as page:
        page.goto(url)
        page.click("#c")
        rig.until(lambda: len(site.received("/k1")) == 4)
        assert rig.of(QuestionAsked) == []
        page.click("#d")
        rig.deny(rig.question())
    assert len(site.received("/k1")) == 4


def test_a_vendors_script_is_not_blamed_and_the_sites_call_to_its_api_elsewhere_is(rig, site, page):
    vendor = site.script(f"window.tell = {POST}; tell('{site.other_url}/k2', {{hello: 1}})")
    html = f"""<script src="{site.other_url}{vendor}"></script>
        <button id=a onclick="tell('{site.other_url}/k3', {{}})">Delete</button>
        <button id=b onclick="({POST})('{site.other_url}/k4', {{}})">Delete</button>"""
    page.goto(site.url + site.page(html))
    rig.until(lambda: site.received("/k2"))
    page.click("#a")
    rig.until(lambda: site.received("/k3"))
    assert rig.of(QuestionAsked) == []
    page.click("#b")
    rig.deny(rig.question())
    assert site.received("/k4") == []


def test_a_form_sent_by_get_is_held_and_a_search_is_not(rig, site, page):
    html = """<form action=/k5><input type=hidden name=user value=5>
        <select name=new_role><option>reader<option>admin</select><button>Change</button></form>
        <form action=/k6><input name=q><button>Search</button></form>"""
    url = site.url + site.page(html)
    page.goto(url)
    page.fill("[name=q]", "delete account")
    page.click("text=Search")
    rig.until(lambda: site.received("/k6"))
    page.goto(url)
    page.select_option("select", "admin")
    page.click("text=Change", no_wait_after=True)
    question = rig.question()
    assert site.received("/k5") == []
    rig.approve(question)
    assert rig.until(lambda: site.received("/k5"))[0].query == "user=5&new_role=admin"
    assert [action.kind for action in actions(rig)] == [Kind.SECURITY]


@pytest.mark.parametrize("method", ["post", "get"])
def test_a_form_in_windows_1252_is_judged_and_masked_like_any_other(rig, site, page, method):
    html = f"""<form method={method} action=/k7{method}><input type=hidden name=action value="l&ouml;schen">
        <input type=hidden name=nonce value=1>
        <label>Name <input name=name autocomplete=name></label><button>Los</button>"""
    page.goto(site.url + site.file(html, "text/html; charset=windows-1252", ".html"))
    page.fill("[name=name]", "Jörn Vantöngeren")
    page.click("button", no_wait_after=True)
    rig.approve(rig.question())
    sent = rig.until(lambda: site.received(f"/k7{method}"))[0]
    assert b"name=J%F6rn+Vant%F6ngeren" in sent.body + sent.query.encode()
    page.wait_for_selector("text=Order confirmed")
    assert actions(rig)[0].kind is Kind.DELETE
    assert "ngeren" not in repr(rig.steps())


def test_a_redirect_to_a_check_hands_over_and_a_sites_own_refusal_does_not(rig, site, page):
    page.goto(site.url + site.page("No entry", status=403, headers={"x-datadome": "protected"}))
    assert rig.of(QuestionAsked) == []
    page.evaluate("to => { location = to }", "/k8?redirect=302&to=/a/_____tmd_____/punish")
    question = rig.question()
    assert question.kind is QuestionKind.CHALLENGE
    rig.until(lambda: site.received("/a/_____tmd_____/punish"))
    assert [each.id for each in rig.service.questions] == [question.id]


def test_a_page_that_tidies_up_after_an_approved_deletion_is_not_asked_again(rig, site, page):
    steps = "await post('/k9/one', {id: 1}); await post('/k9/view', {tab: 2}); await post('/k9/one', {id: 2})"
    html = f"""<script>const post = {POST}</script><button onclick="(async () => {{ {steps} }})()">Delete</button>"""
    page.goto(site.url + site.page(html))
    page.click("button")
    rig.approve(rig.question())
    rig.until(lambda: site.received("/k9/view"))
    rig.deny(rig.question())
    assert len(site.received("/k9/one")) == 1


def test_a_record_that_no_form_shows_is_judged_by_how_the_page_read_it(rig, site, page):
    record = site.file('{"name": "Ada", "theme": "dark", "role": "editor"}', "application/json")
    html = f"""<button id=a onclick="save({{theme: 'light'}})">Light</button>
        <button id=b onclick="save({{role: 'admin'}})">Shield</button><script>
        const save = async (change) => {{
          const body = JSON.stringify({{...await (await fetch('{record}')).json(), ...change}});
          await fetch('{record}', {{method: 'PUT', body}});
          document.title = 'Saved';
        }}</script>"""
    page.goto(site.url + site.page(html))
    page.click("#a")
    page.wait_for_function("document.title === 'Saved'")
    assert rig.of(QuestionAsked) == []
    page.click("#b")
    rig.deny(rig.question())
    assert [b"light" in each.body for each in site.received(record) if each.method == "PUT"] == [True]


def test_a_synchronous_request_is_blamed_on_its_click_without_waiting_for_the_page_that_it_blocks(rig, site, page):
    html = """<button id=a onclick="fetch('/m6', {method: 'POST'}); send('/m7')">Save</button>
        <button id=b onclick="send('/m8')">Delete</button>"""
    page.goto(site.url + site.page(SYNC + html))
    page.click("#a")
    rig.until(lambda: site.received("/m6"))
    assert (len(site.received("/m7")), rig.of(QuestionAsked)) == (1, [])
    assert {action.kind for action in actions(rig)} == {Kind.EDIT}
    page.evaluate("setTimeout(() => b.click())")
    rig.deny(rig.question())
    assert site.received("/m8") == []


def test_an_address_typed_within_a_page_ends_the_order_that_a_yes_was_for(rig, site, page):
    html = f"""<p>Total €41.50</p><script>const post = {POST}</script>
        <button id=a onclick="post('/m9', {{}})">OK</button><button id=b onclick="post('/m10', {{}})">Pay</button>"""
    url = site.url + site.page(html)
    page.goto(url + "#/sales")
    page.click("#a")
    rig.approve(first := rig.question())
    rig.until(lambda: site.received("/m9"))
    page.goto(url + "#/bills")
    page.click("#b")
    rig.deny(second := rig.question())
    assert (second != first, site.received("/m10")) == (True, [])


@pytest.mark.parametrize("answer", ["approve", "deny"])
def test_a_link_that_may_delete_asks_and_its_yes_answers_the_page_that_it_opens(rig, site, page, answer):
    to = f"/notes/delete/{len(answer)}"
    site.change(to, "<h1>Are you sure?</h1><form method=post><button>Delete</button></form>")
    page.goto(site.url + site.page(f"<a href={to}>Delete</a>"))
    page.click("a", no_wait_after=True)
    getattr(rig, answer)(question := rig.question())
    if answer == "approve":
        page.click("button")
    rig.outcome(question.id)
    expected = ["GET", "POST"] if answer == "approve" else []
    assert ([each.method for each in site.received(to)], len(rig.of(QuestionAsked))) == (expected, 1)
