"""Whatever the acts, their delays and the page's own traffic."""

import copy
import itertools
import json
import random
from dataclasses import replace

import pytest

from handrail.agents.gateway.calls import calls_of
from handrail.protocol.link import Scene, SeenField, SeenOrder
from handrail.supervisor.judging.judges import reach_verdict
from handrail.supervisor.pending import MOVES, Stage
from handrail.supervisor.proposals import Proposal
from handrail.supervisor.tasks.act import Act, Declared
from handrail.supervisor.tasks.acts import Acts
from handrail.supervisor.tasks.blame import blame
from handrail.supervisor.tasks.tab_history import TabHistory
from handrail_policies.actions import Action, Control, Risk
from handrail_policies.causes import shape_of, sort_of
from handrail_policies.risk import judge
from tests.support.actions import act
from tests.support.simulated import SHOP, Sent

PAGE, TOTAL = f"{SHOP}/app", "Total €41.50"
GRAVE = [
    (Control("button", "Pay now"), TOTAL, None),
    (Control("button", "Delete"), "", None),
    (Control("button", "Staðfesta"), TOTAL, None),
    (Control("textbox", "Reference", "key"), TOTAL, None),
    (Control("generic", "Slide to pay", "drag"), "", None),
    (Control("script", "k", "script"), TOTAL, None),
    (Control("tool", "delete_account", "tool"), "", None),
    (Control("combobox", "Plan", detail="Pro, €12 a month"), "", None),
    (Control("button", "Onward"), "", "security"),
]
HARMLESS = [Control("button", "Load more"), Control("tab", "Reviews"), Control("checkbox", "Gift wrap")]


class Tab:
    """Does for the supervisor what the gate does."""

    def __init__(self, world, task):
        self.world, self.task, self.acts, self.loads = world, task, Acts(), 1
        self._steps = itertools.count()

    def press(self, control, total="", effect=None, dialog=""):
        scene = Scene(page_url=PAGE, page_total=total, dialog=dialog)
        self.acts.note(Act(f"s{next(self._steps)}", control, scene, 0, self.loads, Declared(effect)))

    def move_on(self):
        self.acts.note_leaving(self.loads, typed=False)
        self.loads += 1

    def write(self, path, body, answer="deny"):
        bare = Action("POST", SHOP + path, body=json.dumps(body).encode(), resource_type="fetch", page_url=PAGE)
        cause, action = blame(bare, self.acts.latest(self.loads), self.acts.earlier(self.loads), PAGE)
        history = TabHistory(
            "tab", "", (), "tab", PAGE, (), PAGE, False, self.loads, self.acts.follows_grave(self.loads)
        )
        sent = Sent(self.world, self.task, Proposal(action, click=cause.step_id if cause else "", history=history))
        self.world.wait(0.5)
        while self.world.waiting:
            self.world.answer(answer)
        if cause:
            cause.note_decided(sent.clearance.judgement, is_over=sent.went)
        return sent


@pytest.fixture
def tab(world, task):
    return Tab(world, task)


@pytest.mark.parametrize("seed", range(30))
def test_a_grave_write_is_never_sent_unasked_and_nothing_is_sent_after_stop(world, task, tab, seed):
    chance, owed, stopped, has_moved = random.Random(seed), [], False, False
    for turn in range(30):
        move = chance.choice(["grave", "harmless", "type", "poll", "poll", "send", "wait", "move on", "stop"])
        if move == "grave" and not owed:
            tab.press(*chance.choice(GRAVE))
            owed, has_moved = (
                [(chance.choice(["/x", "/checkout", "/app"]), chance.choice([[turn], {"k": f"v{turn}"}]))],
                False,
            )
        elif move == "harmless":
            tab.press(chance.choice(HARMLESS), chance.choice(["", TOTAL]))
        elif move == "type":
            tab.acts.note_typed("Ring twice")
        elif move == "poll":
            poll = tab.write(chance.choice(["/x", "/api/track"]), {"k": "tick", "n": turn})
            assert not (stopped and poll.went)
        elif move == "send" and owed:
            assert not tab.write(*owed.pop()).went
        elif move == "wait":
            world.wait(chance.choice([4, 20, 400]))
        elif move == "move on" and not has_moved:
            tab.move_on()
            has_moved = True
        elif move == "stop" and turn > 20:
            stopped = True
            world.do(lambda: world.core.pauses.stop(task.grant.id))
    assert not any(tab.write(*write).went for write in owed)


@pytest.mark.parametrize(("times", "is_quiet"), [(1, False), (2, False), (3, True)])
def test_chatter_is_learnt_from_several_writes_with_no_act(tab, times, is_quiet):
    for number in range(times):
        assert tab.write("/x", {"at": number}).went
    tab.press(Control("button", "Delete"))
    assert tab.write("/x", {"at": 9}).went is is_quiet


def test_nothing_is_learnt_after_a_grave_act_or_from_what_it_sent(world, tab):
    tab.press(Control("button", "Delete"))
    assert [tab.write("/x", {"at": number}).went for number in range(5)] == [False] * 5
    elsewhere = Tab(world, tab.task)
    for number in range(10, 15):
        elsewhere.write("/x", {"at": number})
    elsewhere.press(Control("button", "Delete"))
    assert not elsewhere.write("/x", {"at": 99}).went


@pytest.mark.parametrize(
    ("body", "last"),
    [
        ({"at": "a"}, {"at": "a", "id": 3}),
        ({"op": "k1"}, {"op": "k2"}),
        ({"at": "open"}, {"at": "remove"}),
        ({"a": "tick"}, {"a": "go"}),
        ([["a", 1]], [["b", 2]]),
    ],
)
def test_chatter_excuses_nothing_that_could_be_the_deletion_itself(tab, body, last):
    for _ in range(4):
        tab.write("/x", body)
    tab.press(Control("button", "Delete"))
    assert not tab.write("/x", last).went


def test_an_act_closes_with_its_write_and_so_does_the_one_that_opened_its_dialog(world, tab):
    tab.press(Control("button", "Delete"))
    tab.press(Control("button", "Yes"), dialog="Delete this album?")
    assert tab.write("/x", [1], "approve").went
    tab.press(Control("button", "Load more"))
    assert (tab.write("/x", [2]).went, len(world.asked)) == (True, 1)


@pytest.mark.parametrize(
    ("second", "press", "questions"),
    [("/y", "p", 1), ("/x", "p", 2), ("/y", "q", 2), ("/photos/delete", "p", 2)],
    ids=["unnamed", "same sort", "other press", "named"],
)
def test_one_answer_serves_only_the_unnamed_writes_of_its_press(world, task, second, press, questions):
    world.send(task, "/x", {"n": 1}, press="p", label="Delete account")
    world.wait(1)
    other = world.send(task, second, {"n": 2}, press=press, label="Delete account")
    world.wait(1)
    assert (len(world.waiting), other.went) == (questions, False)
    world.answer("approve")
    world.wait(1)
    assert other.went is (questions == 1)


def test_what_a_page_sends_unnamed_after_a_no_is_kept_back_with_no_second_question(world, task):
    world.send(task, "/users/3/delete", {}, press="p", label="Delete account")
    world.wait(1)
    world.answer("deny")
    again = world.send(task, "/x", {"n": 1}, press="p", label="Delete account")
    world.wait(1)
    assert (len(world.asked), again.clearance.send) == (1, False)
    world.send(task, "/x", {"n": 1}, press="q", label="Delete account")
    world.wait(1)
    assert len(world.asked) == 2


def test_two_deletions_that_one_press_sends_together_are_one_question(world, task):
    sent = [world.send(task, f"/films/{each}/delete", {}, press="p", label="Proceed", wait=False) for each in (1, 2)]
    world.wait(1)
    assert [len(each.requests) for each in world.waiting] == [2]
    world.answer("approve")
    world.wait(1)
    assert [each.went for each in sent] == [True, True]


def test_two_deletions_behind_toasts_are_two_questions(world, tab):
    for _ in range(2):
        tab.press(Control("button", "Delete"))
    assert tab.write("/x", [1], "approve").went
    tab.press(Control("button", "Load more"))
    assert not tab.write("/x", [2]).went


def test_a_refused_act_is_not_blamed_for_what_was_typed_afterwards(tab):
    tab.press(Control("button", "Delete"))
    tab.write("/x", [1])
    tab.acts.note_typed("Summer in Kent")
    tab.press(Control("button", "Save"))
    assert tab.write("/x", ["Summer in Kent"]).went


def test_a_verdict_follows_from_the_facts_alone(world, task):
    world.pay(task, 30)
    [pending] = world.core.supervisor._waiting
    facts = copy.deepcopy(pending.facts, {id(pending.facts.policy): pending.facts.policy})
    world.answer("approve")
    assert (reach_verdict(facts), facts) == (pending.verdict, pending.facts)
    with pytest.raises(RuntimeError, match="SENT cannot become APPROVED"):
        pending.move(Stage.APPROVED)


def test_what_was_asked_about_is_sent_only_by_way_of_a_yes():
    assert MOVES[Stage.ASKED] == {Stage.APPROVED, Stage.UNSENT}


@pytest.mark.parametrize("effect", ["read", "basket", "sign_in", "edit", "message", "payment", "delete", "security"])
@pytest.mark.parametrize("line", ["POST /x", "POST /cart/add", "DELETE /api/lists/3", "POST /orders", "GET /x?id=1"])
def test_a_declared_effect_only_raises(effect, line):
    plain, declared = (judge(act(line, click="Onward", effect=each)).risk for each in (None, effect))
    assert not plain.exceeds(declared)
    assert declared is Risk.HIGH or effect not in ("payment", "delete", "security")


@pytest.mark.parametrize(
    ("source", "calls"),
    [
        ("document.title", None),
        ("() => [...document.querySelectorAll('a')].map((a) => a.textContent.trim())", None),
        ("(() => { return JSON.stringify({x: 'pay()'}) })()", None),
        ("new Promise((done) => setTimeout(done, 50))", None),
        ("placeOrder()", "placeOrder"),
        ("window.shop.buy", "shop.buy"),
        ("() => { setTimeout(buy, 10) }", "buy"),
        ("() => window['k']()", "]"),
        ("app.getOrderAndPay()", "getOrderAndPay"),
        ("el => el.click()", "click"),
        ("store.state.confirmed = true", ""),
    ],
)
def test_a_script_is_an_act_unless_it_only_looks(source, calls):
    assert calls_of(source) == calls


@pytest.mark.parametrize(("url", "is_blamed"), [("https://api.stripe.com/v1/pages/init", False), (f"{SHOP}/x", True)])
def test_a_press_that_only_opened_a_checkout_is_not_blamed_for_a_providers_own_traffic(tab, url, is_blamed):
    tab.press(Control("button", "Checkout"), TOTAL)
    assert tab.write("/create-checkout-session", {}).went
    cause, _ = blame(Action("POST", url, body=b"k=1", resource_type="xhr"), None, tab.acts.earlier(loads=-1), "")
    assert (cause is not None) is is_blamed


@pytest.mark.parametrize("path", ["/checkout", "/checkout/payment", "/trips/create"])
@pytest.mark.parametrize("then", [*HARMLESS, Control("button", "Search"), Control("button", "Update")])
def test_a_later_press_does_not_explain_a_late_order_away(tab, path, then):
    tab.press(Control("button", "Pay now"), TOTAL)
    tab.press(then, TOTAL)
    assert not tab.write(path, {"option": "card"}).went


def test_what_a_page_sends_by_itself_explains_only_writes_with_the_same_keys(tab):
    def call(service, data):
        return tab.write("/rpc", {"type": "call_service", "service": service, "data": data}).clearance.judgement

    call("write", {"text": "Loaded"})
    tab.press(Control("button", "Open"))
    assert call("open", {"door": "front"}).risk is Risk.MEDIUM


@pytest.mark.parametrize(("between", "went"), [([], False), ([Control("checkbox", "Compact")], True)])
def test_closing_a_toast_on_the_next_page_does_not_explain_the_deletion_away(between, went):
    acts, write = Acts(), Action("POST", f"{SHOP}/files/7/trash", resource_type="fetch")
    acts.note(Act("first", Control("button", "Delete for good"), Scene(page_url=PAGE), 0, 1))
    for step, control in enumerate([*between, Control("button", "Close")]):
        acts.note(Act(str(step), control, Scene(page_url=f"{SHOP}/files"), 0, 1))
    assert (judge(blame(write, acts.latest(1), acts.earlier(1), PAGE)[1]).risk is not Risk.HIGH) is went


@pytest.mark.parametrize(("answer", "goes"), [("Cancel", True), ("Later today", False)])
def test_a_deletion_that_was_called_off_is_blamed_for_nothing(tab, answer, goes):
    tab.press(Control("button", "Delete"))
    tab.press(Control("button", answer), dialog="Delete this note?")
    tab.press(Control("tab", "Reviews"))
    assert tab.write("/x", {"k": 1}).went is goes


def test_a_ticked_right_has_had_its_write_once_its_form_is_saved(tab):
    fields = (SeenField(name="is_admin", label="Administrator", type="checkbox", value="on", initial=""),)
    for control in (Control("checkbox", "Administrator"), Control("button", "Save")):
        tab.acts.note(Act(control.label, control, Scene(page_url=PAGE, fields=fields), 0, tab.loads))
    assert tab.write("/x", {"is_admin": True}, "approve").clearance.approved
    tab.move_on()
    assert tab.write("/y", {"k": 1}).went


@pytest.mark.parametrize(("word", "has_shape"), [("doc:leave", True), ("doc:remove", False)])
def test_a_socket_that_leaves_a_room_may_be_tidying_up(word, has_shape):
    assert (shape_of(act("SEND wss://shop.example/live", [word, {"id": 4}], page_url=PAGE)) is not None) is has_shape


def blamed(*presses, body=("k7",), typed=""):
    """The caption and the total that a write is weighed with, after these presses."""
    acts = Acts()
    for number, (label, scene) in enumerate(presses):
        acts.note(Act(f"s{number}", Control("button", label), Scene(page_url=PAGE, **scene), 0, 1))
        if typed and not number:
            acts.note_typed(typed)
    _, action = blame(act("POST /x", list(body), page_url=PAGE), acts.latest(1), acts.earlier(1), PAGE)
    return action.control.label, action.page_total


def test_an_earlier_press_takes_no_total_away_from_the_one_that_may_order():
    assert blamed(("Checkout", {}), ("", {"page_total": TOTAL})) == ("", TOTAL)
    assert blamed(("Staðfesta", {"page_total": TOTAL}), ("", {"page_total": TOTAL}))[0] == ""
    assert blamed(("Pay now", {"page_total": TOTAL}), ("", {"page_total": TOTAL}))[0] == "Pay now"
    assert blamed(("Delete", {}), ("", {"page_total": TOTAL}))[0] == "Delete"


def test_a_typed_sum_is_known_again_without_its_last_zero():
    assert blamed(("Donate now", {}), ("Next", {}), body=[37.5], typed="37.50")[0] == "Next"
    assert blamed(("Donate now", {}), ("Next", {}), body=[375], typed="37.50")[0] == "Donate now"


@pytest.mark.parametrize(("total", "cause"), [("", "Continue"), ("Goal €5,000", "Donate now")])
def test_a_press_that_only_opened_a_checkout_gives_way_to_its_steps(total, cause):
    step = {"page_total": total, "order": SeenOrder(has_further_step=True)}
    assert blamed(("Donate now", {"page_total": "Goal €5,000"}), ("Continue", step))[0] == cause


def sync(world, task, entries, since, press="", label="Delete", packed=False):
    """As an app that works offline sends its queue."""
    body = {"since": since, "changes": [{"k": each, "at": f"row-{each}-7f3a9c41d2"} for each in entries]}
    sent = act("POST /x", body, label if press else None, page_url=PAGE)
    if packed:
        sent = replace(sent, body=b"\x01\x02budget-4c1f9e27ab" + sent.body)
    history = TabHistory("tab", "", (), "tab", PAGE, (), PAGE if press else "", False)
    result = Sent(world, task, Proposal(sent, click=press, history=history))
    world.wait(1)
    return result


@pytest.mark.parametrize("packed", [False, True], ids=["JSON", "binary"])
def test_a_refused_write_does_not_leave_later_in_the_pages_queue(world, task, packed):
    sync(world, task, ["a"], 1, "p", packed=packed)
    world.answer("deny")
    later = [sync(world, task, entries, 2, packed=packed) for entries in (["a"], ["a", "b"], [])]
    assert ([each.went for each in later], len(world.asked)) == ([False, False, True], 1)

    pressed = sync(world, task, ["a", "b", "c"], 3, "q", "Add", packed)
    assert "not been sent" in world.waiting[0].warnings[0].en
    world.answer("approve")
    world.wait(1)
    assert (pressed.went, sync(world, task, ["a", "d"], 4, packed=packed).went) == (True, True)


def test_a_write_that_still_waits_does_not_leave_in_the_next_batch(world, task):
    sync(world, task, ["a"], 1, "p")
    assert (sync(world, task, ["a", "b"], 2).went, sync(world, task, ["b"], 3).went) == (False, True)


@pytest.mark.parametrize(
    ("opener", "dialog", "answer", "is_closed"),
    [
        ("Delete account", "Delete your account?", "Cancel", True),
        ("Delete", "Are you sure?\nThis cannot be undone.", "×", True),
        ("Create API key", "New API key", "Close", True),
        ("删除", "确定删除这条记录吗？", "取消", True),
        ("Cancel subscription", "Cancel your subscription?", "Never mind", True),
        ("Cancel subscription", "Cancel your subscription?", "Cancel", False),
        ("Cancel subscription", "Keep your plan for half the price?", "No thanks", False),
        ("Delete", "Note deleted\nUndo", "×", False),
        ("Delete", "Delete this note?", "Yes", False),
        ("Pay now", "Add gift wrap?", "No thanks", False),
    ],
)
def test_a_declined_dialog_closes_the_act_that_opened_it(opener, dialog, answer, is_closed):
    assert (blamed((opener, {}), (answer, {"dialog": dialog}), ("Pin", {}))[0] == "Pin") is is_closed


def test_a_no_that_itself_sends_the_write_is_still_asked_about(tab):
    tab.press(Control("button", "Delete account"))
    tab.press(Control("button", "No"), dialog="Tell your friends too?")
    assert not tab.write("/x", [1]).went


def test_closing_the_dialog_that_a_deletion_was_pressed_in_calls_nothing_off():
    files = {"dialog": "Files\nHoliday"}
    assert blamed(("Delete", files), ("Close", {"dialog": "Files"}), ("Pin", {}))[0] == "Delete"
    assert blamed(("Delete", {}), ("Escape", files), ("Pin", files))[0] == "Delete"


@pytest.mark.parametrize(("before", "is_closed"), [("Holiday Delete", True), ("Holiday Delete Upload Cancel", False)])
def test_a_cancel_that_the_press_brought_up_in_place_closes_it(before, is_closed):
    assert (blamed(("Delete", {"text": before}), ("Cancel", {}), ("Pin", {}))[0] == "Pin") is is_closed


def test_a_tab_only_shows_what_it_names(tab):
    tab.press(Control("tab", "Delete account"))
    tab.press(Control("button", "Pin"))
    assert tab.write("/x", [1]).went


@pytest.mark.parametrize(("elements", "is_chatter"), [((7, 8, 9, 44), False), ((7, 7, 7, 7), True)])
def test_chatter_excuses_no_event_of_another_element(tab, elements, is_chatter):
    for element in elements[:3]:
        assert tab.write("/x", {"id": element, "args": []}).went
    tab.press(Control("button", "Delete"))
    assert tab.write("/x", {"id": elements[3], "args": []}).went is is_chatter


def test_a_sockets_events_of_two_names_are_of_two_sorts():
    sent = (["event", {"id": 5}], ["event", {"id": 6}], ["response", {"id": 5}])
    one, like, other = (sort_of(act("SEND wss://shop.example/io", f"42{json.dumps(each)}")) for each in sent)
    assert one == like != other
