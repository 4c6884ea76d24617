"""The link's socket, with a plain client in the extension's place."""

import asyncio
import contextlib
import functools
import json
import logging

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from handrail.browser.companion import connection
from handrail.browser.companion import link as link_module
from handrail.browser.companion.link import ORIGIN, Link
from handrail.faults import Fault
from handrail.protocol.link import MAX_MESSAGE_BYTES, VERSION, TabState


class App:
    def __init__(self):
        self.reports, self.changes = [], []
        self.link = Link(self.reports.append, self.reports.append, lambda: self.changes.append(self.link.connected))

    def dial(self, origin=ORIGIN):
        return connect(f"ws://127.0.0.1:{self.link.port}/", origin=origin, proxy=None, max_queue=None)

    async def hello(self, socket, **changes):
        await socket.send(json.dumps({"type": "hello", "version": VERSION, "token": self.link.token, **changes}))
        return await receive(socket)

    @contextlib.asynccontextmanager
    async def extension(self):
        async with self.dial() as socket:
            self.watched = (await self.hello(socket))["tabs"]
            assert await receive(socket) == {"type": "welcome"}
            yield socket


async def receive(socket):
    return json.loads(await socket.recv())


def report(id, text="Saved", **changes):
    event = {"kind": "noticed", "text": text}
    return json.dumps({"type": "report", "id": id, "tab": "T", "at": 1, "event": event, **changes})


@pytest.fixture
def app():
    return App()


def listening(test):
    @functools.wraps(test)
    def run(app, **arguments):
        async def main():
            await app.link.start()
            try:
                await asyncio.wait_for(test(app, **arguments), 60)
            finally:
                await app.link.stop()

        asyncio.run(main())

    return run


@pytest.mark.parametrize("origin", [None, "https://shop.example", "chrome-extension://" + "a" * 32])
@listening
async def test_other_origins_are_refused(app, origin):
    with pytest.raises(InvalidStatus, match="403"):
        await app.dial(origin)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"token": "wrong é \ud83d"}, "token is wrong"),
        ({"token": None}, "could not be read"),
        ({"version": VERSION - 1}, "Update the extension"),
        ({"version": VERSION + 1}, "Update Handrail"),
    ],
)
@listening
async def test_bad_hello_is_told_why_and_learns_nothing(app, changes, words):
    app.link.watch({"T": TabState()})
    async with app.dial() as socket:
        assert words in (await app.hello(socket, **changes))["message"]
        with pytest.raises(ConnectionClosed):
            await socket.recv()
    assert app.changes == []


@listening
async def test_port_in_use_is_a_fault(app):
    with pytest.raises(Fault, match=f"Port {app.link.port} cannot be used"):
        await App().link.start(app.link.port)


@listening
async def test_report_sent_again_after_reconnecting_is_taken_once(app):
    app.link.watch({"T": TabState(mode="waiting", notice="Wait")})
    for _ in range(2):
        async with app.extension() as socket:
            assert (app.watched["T"]["mode"], app.watched["T"]["notice"]) == ("waiting", "Wait")
            await socket.send(report("a"))
            assert await receive(socket) == {"type": "ack", "id": "a"}
        await app.link.until(connected=False)
    assert (len(app.reports), app.changes) == (1, [True, False, True, False])


@listening
async def test_newer_connection_replaces_the_older_without_a_gap(app):
    async with app.extension() as older, app.extension():
        await older.wait_closed()
        assert app.changes == [True]


@pytest.mark.parametrize(
    "data",
    ["hunter22", b"\xff", "[" * 100_000, '{"type": "hunter22"}', report("a", "hunter22", at="hunter22")],
    ids=["text", "bytes", "deep", "unknown type", "wrong value"],
)
@listening
async def test_malformed_message_is_named_but_not_quoted_and_the_link_goes_on(app, data, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.INFO, "websockets.client")
    caplog.handler.setLevel(logging.DEBUG)
    async with app.extension() as socket:
        await socket.send(data)
        assert (await receive(socket))["code"] == "malformed"
        await socket.send(report("b", "hunter22"))
        while (await receive(socket))["id"] != "b":
            pass
    assert [taken.id for taken in app.reports] == ["b"]
    assert "could not be read" in caplog.text
    assert "hunter22" not in caplog.text
    assert app.link.token not in caplog.text


@listening
async def test_oversized_message_closes_the_link_with_a_reason(app):
    async with app.extension() as socket:
        with contextlib.suppress(ConnectionClosed):
            await socket.send(report("a", "x" * MAX_MESSAGE_BYTES))
        await app.link.until(connected=False)
    assert (app.reports, f"more than {MAX_MESSAGE_BYTES} bytes" in app.link.problem) == ([], True)


@listening
async def test_flood_closes_the_link_with_a_reason(app, monkeypatch):
    monkeypatch.setattr(connection, "MAX_BURST", 10)
    monkeypatch.setattr(connection, "MAX_MESSAGES_A_SECOND", 0)
    async with app.extension() as socket:
        for number in range(11):
            await socket.send(report(str(number)))
        await app.link.until(connected=False)
    assert (len(app.reports), "messages a second" in app.link.problem) == (10, True)


@listening
async def test_settle_returns_after_the_reports_before_its_reply(app):
    async with app.extension() as socket:
        settling = asyncio.create_task(app.link.settle("T"))
        call = await receive(socket)
        await socket.send(report("a"))
        await socket.send(json.dumps({"type": "reply", "id": call["id"], "result": {"kind": "done"}}))
        assert (await settling, len(app.reports)) == (True, 1)


@listening
async def test_settle_is_false_with_no_link_no_answer_or_a_drop(app, monkeypatch):
    assert await app.link.settle("T") is False
    async with app.extension() as socket:
        monkeypatch.setattr(link_module, "CALL_SECONDS", 0.01)
        assert await app.link.settle("T") is False
        monkeypatch.setattr(link_module, "CALL_SECONDS", 600)
        settling = asyncio.create_task(app.link.settle("T"))
        await receive(socket)
        await receive(socket)
    assert await settling is False
