"""Handrail's side of the DevTools protocol, over any transport."""

import asyncio
import itertools
import json
import logging
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
Listener = Callable[[Json, str], None]  # an event's params, and the session that it came from ("" for the browser's)

as_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

log = logging.getLogger(__name__)


class CdpError(Exception):
    """The browser refused a command, or went away before it answered."""


class Cdp:
    def __init__(self, write: Callable[[bytes], None]) -> None:
        self._write = write
        self._ids = itertools.count(1)
        self._awaited: dict[int, tuple[str, Callable[[Json], None]]] = {}
        self._listeners: dict[str, list[Listener]] = {}
        self._diverted: dict[str, Callable[[Json], None]] = {}
        self.closed = asyncio.Event()

    def on(self, method: str, listener: Listener) -> None:
        self._listeners.setdefault(method, []).append(listener)

    def divert(self, session: str, receiver: Callable[[Json], None] | None) -> None:
        """Give a session's events to `receiver` (an agent's connection) in place of Handrail's own listeners."""
        if receiver is None:
            self._diverted.pop(session, None)
        else:
            self._diverted[session] = receiver

    def post(
        self, method: str, params: Json | None = None, session: str = "", then: Callable[[Json], None] | None = None
    ) -> None:
        """Send a command now. `then` gets the whole reply, in order with the events around it."""
        if self.closed.is_set():
            if then:
                then(_gone("The browser has closed."))
            return
        message: Json = {"id": next(self._ids), "method": method, "params": params or {}}
        if session:
            message["sessionId"] = session
        if then:
            self._awaited[message["id"]] = (session, then)
        self._write(as_json(message).encode())

    def send(self, method: str, params: Json | None = None, session: str = "") -> "asyncio.Future[Json]":
        result: asyncio.Future[Json] = asyncio.get_running_loop().create_future()

        def settle(reply: Json) -> None:
            if result.done():
                return
            if "error" in reply:
                result.set_exception(CdpError(f"{method}: {reply['error'].get('message')}"))
            else:
                result.set_result(reply.get("result", {}))

        self.post(method, params, session, settle)
        return result

    def receive(self, message: Json) -> None:
        try:
            self._dispatch(message)
        except Exception:
            # A request whose listener failed stays paused, so carrying on sends nothing.
            log.exception("Handling %s failed", message.get("method", "a reply"))

    def close(self) -> None:
        self.closed.set()
        self._abandon(lambda _: True, "The browser has closed.")

    def _dispatch(self, message: Json) -> None:
        if "id" in message:
            if awaited := self._awaited.pop(message["id"], None):
                awaited[1](message)
            return
        session, params = message.get("sessionId", ""), message.get("params", {})
        if message["method"] == "Target.detachedFromTarget":
            # Chromium never answers what a detached session had under way.
            self._abandon(lambda other: other == params["sessionId"], "Target closed.")
        if receiver := self._diverted.get(session):
            receiver(message)
        else:
            for listener in self._listeners.get(message["method"], ()):
                listener(params, session)

    def _abandon(self, of_session: Callable[[str], bool], why: str) -> None:
        for number, (session, then) in list(self._awaited.items()):
            if of_session(session) and self._awaited.pop(number, None) is not None:
                then(_gone(why))


def _gone(why: str) -> Json:
    return {"error": {"code": -32001, "message": why}}
