"""The socket to a running Handrail. Calls may overlap."""

import asyncio
import contextlib
import itertools
import json
import os
from collections.abc import Callable
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from handrail.protocol.control import Call, Problem, ProblemDetails

Result = TypeVar("Result", bound=BaseModel)


class Connection:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._ids = itertools.count(1)
        self._replies: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._reader = asyncio.create_task(self._read())

    @classmethod
    async def open(cls, url: str | None) -> Self:
        try:
            return cls(await connect(_control_url(url), proxy=None, ping_interval=None, max_size=None))
        except InvalidStatus as refusal:
            raise Problem.of("not-allowed", refusal.response.body.decode(errors="replace").strip()[:300]) from None
        except (OSError, WebSocketException, TimeoutError) as error:
            raise Problem.of("unreachable", f"Nothing answers at that address ({type(error).__name__}).") from None

    @property
    def is_open(self) -> bool:
        return not self._reader.done()

    async def close(self) -> None:
        await self._socket.close()
        await self._reader

    async def call(self, make: Callable[[], Call], result: type[Result]) -> Result:
        """The message is made here, so that a wrong argument is a Problem like any other."""
        try:
            message = make().model_dump(mode="json")
        except ValidationError as error:
            raise Problem.invalid(error) from None
        number = next(self._ids)
        reply = self._replies[number] = asyncio.get_running_loop().create_future()
        try:
            with contextlib.suppress(ConnectionClosed):
                await self._socket.send(json.dumps({"id": number, **message}))
            waits: list[asyncio.Future[Any]] = [reply, self._reader]
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            del self._replies[number]
        if not reply.done():
            reason = self._socket.close_reason
            raise Problem.of("not-allowed", reason) if reason else Problem.of("unreachable", "Handrail has closed.")
        if "problem" in reply.result():
            raise Problem(ProblemDetails.model_validate(reply.result()["problem"]))
        return result.model_validate(reply.result()["result"])

    async def _read(self) -> None:
        with contextlib.suppress(ConnectionClosed):
            async for text in self._socket:
                message = json.loads(text)
                if reply := self._replies.get(message["id"]):
                    reply.set_result(message)


def _control_url(url: str | None) -> str:
    given = (url or os.environ.get("HANDRAIL_URL", "")).strip().strip("\"'")
    with contextlib.suppress(ValueError, IndexError):
        parts = urlsplit(given)
        if parts.scheme in ("ws", "http") and parts.port and (token := parts.path.split("/")[1]):
            return f"ws://{parts.netloc}/{token}/control"
    raise Problem.of("invalid", "Give the address from “Connect an agent”, as an argument or in HANDRAIL_URL.")
