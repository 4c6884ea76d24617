"""Carries DevTools messages over the browser's pipe."""

import asyncio
import contextlib
import os
import queue
import sys
import threading
from collections.abc import Callable

from handrail.browser.devtools.cdp import Cdp
from handrail.browser.devtools.framing import Messages

_CHUNK = 1 << 18


async def connect_pipe(commands: int, replies: int) -> Cdp:
    """Takes over both descriptors, and closes them when the browser has gone."""
    loop = asyncio.get_running_loop()
    if sys.platform == "win32":
        return _connect_by_threads(loop, commands, replies)
    writer, _ = await loop.connect_write_pipe(asyncio.Protocol, os.fdopen(commands, "wb", 0))
    cdp = Cdp(lambda message: writer.write(message + b"\0"))
    await loop.connect_read_pipe(
        lambda: _Reader(cdp, lambda: None if writer.is_closing() else writer.abort()), os.fdopen(replies, "rb", 0)
    )
    return cdp


class _Reader(asyncio.Protocol):
    def __init__(self, cdp: Cdp, close_writer: Callable[[], None]) -> None:
        self._cdp = cdp
        self._close_writer = close_writer
        self._messages = Messages()

    def data_received(self, data: bytes) -> None:
        for message in self._messages.take(data):
            self._cdp.receive(message)

    def connection_lost(self, exc: Exception | None) -> None:
        self._cdp.close()
        self._close_writer()


def _connect_by_threads(loop: asyncio.AbstractEventLoop, commands: int, replies: int) -> Cdp:
    """Windows cannot wait on an anonymous pipe."""
    outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    cdp = Cdp(outbox.put)
    reader = _Reader(cdp, lambda: outbox.put(None))

    def write() -> None:
        with contextlib.suppress(OSError), os.fdopen(commands, "wb") as pipe:
            for message in iter(outbox.get, None):
                pipe.write(message + b"\0")
                pipe.flush()

    def read() -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed first
            with contextlib.suppress(OSError), os.fdopen(replies, "rb", 0) as pipe:
                while data := pipe.read(_CHUNK):
                    loop.call_soon_threadsafe(reader.data_received, data)
            loop.call_soon_threadsafe(reader.connection_lost, None)

    for job in (write, read):
        threading.Thread(target=job, daemon=True).start()
    return cdp
