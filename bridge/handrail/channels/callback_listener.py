"""A listener on loopback for an OAuth redirect or an API's callback. Only its one path is heard."""

import asyncio
import contextlib
import os
from urllib.parse import parse_qsl, urlsplit

import h11

from handrail.faults import Fault

MAX_BYTES = 100_000
READ_SECONDS = 10

_THANKS = b"Handrail has received this. You can close this tab."


class CallbackListener:
    def __init__(self, path: str, state: str | None = None) -> None:
        """With `state`, only a request that carries it counts."""
        self.path = path
        self.url = ""
        self.rung = asyncio.Event()
        self.query: dict[str, str] = {}
        self.body = b""
        self._state = state
        self._server: asyncio.Server | None = None

    async def open(self, port: int) -> None:
        try:
            self._server = await asyncio.start_server(self._serve, "127.0.0.1", port)
        except OSError as error:
            raise Fault(
                f"Handrail cannot listen on the manifest's port {port}: {os.strerror(error.errno or 0)}."
            ) from error
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}{self.path}"

    def close(self) -> None:
        if self._server:
            self._server.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        http = h11.Connection(h11.SERVER)
        with contextlib.closing(writer), contextlib.suppress(h11.ProtocolError, OSError, TimeoutError, ValueError):
            target, body = await asyncio.wait_for(_read(http, reader), READ_SECONDS)
            parts = urlsplit(target)
            query = dict(parse_qsl(parts.query))
            heard = parts.path == self.path and self._state in (None, query.get("state"))
            said = _THANKS if heard else b""
            headers = [("content-type", "text/plain"), ("content-length", str(len(said))), ("connection", "close")]
            writer.write(http.send(h11.Response(status_code=200 if heard else 404, headers=headers)) + said)
            await writer.drain()
            if heard:
                self.query, self.body = query, body
                self.rung.set()


async def _read(http: h11.Connection, reader: asyncio.StreamReader) -> tuple[str, bytes]:
    target, body = "", b""
    while len(body) <= MAX_BYTES:
        event = http.next_event()
        if event is h11.NEED_DATA:
            http.receive_data(await reader.read(MAX_BYTES))
        elif isinstance(event, h11.Request):
            target = event.target.decode()
        elif isinstance(event, h11.Data):
            body += event.data
        elif isinstance(event, h11.EndOfMessage):
            return target, body
        else:
            break
    raise ValueError("The request is too large, or was cut short.")
