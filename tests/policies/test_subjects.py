import pytest

from handrail_policies.actions import Action, Risk
from handrail_policies.risk import judge
from handrail_policies.subjects import is_heartbeat, subject


def sent(text):
    return Action("SEND", "wss://app.example/socket", body=text.encode(), resource_type="websocket")


def call(method, path, body):
    return Action(method, f"https://app.example{path}", "application/json", body.encode(), resource_type="fetch")


@pytest.mark.parametrize(
    "text",
    ["2", "", "PING", "ping 17", '{"type":"ping","id":4}', '{"msg":"pong"}', '[null,"9","phoenix","heartbeat",{}]'],
)
def test_a_heartbeat_is_known(text):
    assert is_heartbeat(sent(text))


@pytest.mark.parametrize("text", ["a", "shipping", '{"type":"chat","text":"ping"}', '42["edit",{"row":2}]', "1200"])
def test_a_message_that_says_something_is_no_heartbeat(text):
    assert not is_heartbeat(sent(text))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (call("PUT", "/docs/7", '{"colour":"red"}'), call("PUT", "/docs/7", '{"colour":"blue"}')),
        (call("POST", "/save", '{"text":"a","rev":1}'), call("POST", "/save", '{"text":"ab","rev":2}')),
        (sent('{"op":"insert","docId":7,"pos":1,"ch":"a"}'), sent('{"op":"insert","docId":7,"pos":2,"ch":"b"}')),
    ],
)
def test_saves_of_one_thing_have_one_subject(first, second):
    assert subject(first) == subject(second) is not None


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (call("PUT", "/docs/7", "{}"), call("PUT", "/docs/8", "{}")),
        (call("PATCH", "/docs", '{"id":1,"text":"a"}'), call("PATCH", "/docs", '{"id":2,"text":"a"}')),
        (sent('{"type":"update","row":1,"value":"x"}'), sent('{"type":"update","row":2,"value":"x"}')),
    ],
)
def test_changes_to_two_things_have_two_subjects(first, second):
    assert subject(first) != subject(second)


def test_what_may_make_something_new_has_no_subject():
    assert subject(call("POST", "/notes", '{"text":"a"}')) is None


@pytest.mark.parametrize(
    ("message", "is_high"),
    [
        (b'{"op": "delete", "pos": 0, "len": 1}', False),
        (b'{"type": "delete", "doc": 7, "offset": 12}', False),
        (b'{"op": "delete", "id": 7}', True),
        (b'{"op": "delete_account", "pos": 3}', True),
    ],
)
def test_a_backspace_on_a_socket_is_no_deletion(message, is_high):
    action = Action("SEND", "wss://docs.example/live", body=message, resource_type="websocket")
    assert (judge(action).risk is Risk.HIGH) is is_high
