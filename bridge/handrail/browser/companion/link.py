"""The local websocket that the extension reports to."""

import asyncio
import json
import logging
import os
import secrets
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Mapping

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.typing import Origin

from handrail.browser.companion.connection import Connection, Refusal, authenticate
from handrail.faults import Fault
from handrail.jobs import Changes
from handrail.protocol.link import (
    MAX_MESSAGE_BYTES,
    Aim,
    Call,
    Called,
    Carried,
    Filled,
    Held,
    Layout,
    Overview,
    Press,
    Reading,
    Report,
    Result,
    Scene,
    Shown,
    TabState,
    Wanted,
    Watch,
    Welcome,
)
from handrail_extension import EXTENSION_ID

ORIGIN = f"chrome-extension://{EXTENSION_ID}"
CALL_SECONDS = 1.5
REMEMBERED_REPORTS = 20_000

log = logging.getLogger(__name__)
# The library logs each frame's contents at the debug level, and a traceback for each stray connection.
SILENT = logging.Logger("websockets", logging.CRITICAL)


async def listen(handler: Callable[[ServerConnection], Awaitable[None]], port: int, max_bytes: int) -> Server:
    """On loopback, for the extension's origin only."""
    return await serve(
        handler,
        "127.0.0.1",
        port,
        origins=[Origin(ORIGIN)],
        max_size=max_bytes,
        compression=None,
        close_timeout=1,
        server_header=None,
        logger=SILENT,
    )


class Link:
    def __init__(
        self, on_report: Callable[[Report], None], on_press: Callable[[Press], None], on_change: Callable[[], None]
    ) -> None:
        self.port = 0
        self.token = secrets.token_urlsafe(32)
        self.problem = ""  # why the extension was last turned away, until it is connected again
        self._on_report = on_report
        self._on_press = on_press
        self._on_change = on_change
        self._server: Server | None = None
        self._connection: Connection | None = None
        self._changes = Changes()
        self._tabs: dict[str, TabState] = {}
        self._settling: dict[str, asyncio.Future[bool]] = {}
        self._taken: OrderedDict[str, None] = OrderedDict()

    @property
    def connected(self) -> bool:
        return self._connection is not None

    @property
    def listening(self) -> bool:
        return self._server is not None

    async def start(self, port: int = 0) -> None:
        try:
            self._server = await listen(self._serve, port, MAX_MESSAGE_BYTES)
        except (OSError, OverflowError) as error:
            why = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else "there is no such port"
            raise Fault(f"Port {port} cannot be used for the extension: {why}. Choose another port.") from error
        self.port = next(iter(self._server.sockets)).getsockname()[1]

    async def stop(self) -> None:
        server, self._server = self._server, None
        if server:
            server.close()
            await server.wait_closed()

    async def until(self, *, connected: bool) -> None:
        await self._changes.until(lambda: self.connected == connected)

    def watch(self, tabs: Mapping[str, TabState]) -> None:
        """Set all the supervised tabs, by target id."""
        if tabs != self._tabs:
            self._tabs = dict(tabs)
            if self._connection:
                self._connection.send(Watch(tabs=self._tabs))

    def is_recording(self, tab: str) -> bool:
        return tab in self._tabs and self._tabs[tab].mode != "paused"

    async def settle(self, tab: str) -> bool:
        """True once all that the tab's frames have seen, pending typing included, has gone through `on_report`."""
        if tab not in self._settling:
            self._settling[tab] = asyncio.ensure_future(self._settle(tab))
        return await asyncio.shield(self._settling[tab])

    async def _settle(self, tab: str) -> bool:
        del self._settling[tab]  # a burst shares one call, but only until that has been made
        return await self._call(tab, "settle") is not None

    async def settle_blocked(self, tab: str) -> bool:
        """The same for a page that cannot answer, and so only of what it has reported. False in mid-press."""
        return await self._call(tab, "settle", "blocked") is not None

    async def release(self, tab: str, ids: str) -> None:
        await self._call(tab, "release", ids)

    async def read(self, tab: str, *, only_text: bool = False) -> Reading | None:
        result = await self._call(tab, "read", "text" if only_text else "")
        return result if isinstance(result, Reading) else None

    async def find_check(self, tab: str, *, scroll: bool = False) -> bool:
        """Whether the page still has the check that it last reported, answered or not."""
        return await self._call(tab, "check", "scroll" if scroll else "") is not None

    async def is_link_at(self, tab: str, point: str) -> bool:
        return await self._call(tab, "link", point) is not None

    async def scene(self, tab: str) -> Scene | None:
        result = await self._call(tab, "scene")
        return result.scene if isinstance(result, Shown) else None

    async def layout(self, tab: str) -> Layout | None:
        result = await self._call(tab, "layout")
        return result if isinstance(result, Layout) else None

    async def verify(self, tab: str, layout: Layout) -> Held | None:
        """None unless everything has stayed in its place ever since `layout` was taken."""
        result = await self._call(tab, "verify", layout.mark)
        return result if isinstance(result, Held) else None

    async def aim(self, tab: str, wanted: Wanted) -> Aim | None:
        result = await self._call(tab, "aim", wanted.model_dump_json())
        return result if isinstance(result, Aim) else None

    async def refill(self, tab: str, filled: Filled) -> bool:
        return await self._call(tab, "refill", filled.model_dump_json()) is not None

    async def _call(self, tab: str, what: Called, mark: str = "") -> Result | None:
        if self._connection is None:
            return None
        return await self._connection.call(lambda id: Call(id=id, tab=tab, what=what, mark=mark), CALL_SECONDS)

    def carry(self, command: bytes) -> None:
        if self._connection:
            self._connection.send(Carried(message=json.loads(command)))

    async def run(
        self, socket: ServerConnection, on_browser: Callable[[Carried | Overview], None] | None = None
    ) -> None:
        """Serve an extension that has proved itself, until its socket closes."""
        connection = Connection(socket, self._take, self._on_press, on_browser)
        try:
            connection.send(Watch(tabs=self._tabs))
            connection.send(Welcome())
            self.problem = ""
            self._use(connection)
            await connection.run()
        except Refusal as refusal:
            self._note(refusal, ends_link=self._connection is connection)
        finally:
            if self._connection is connection:
                self._use(None)

    async def _serve(self, socket: ServerConnection) -> None:
        try:
            await authenticate(socket, [self.token])
        except Refusal as refusal:
            self._note(refusal, ends_link=self._connection is None)
        except ConnectionClosed:
            log.debug("A connection closed before its hello")
        else:
            await self.run(socket)

    def _note(self, refusal: Refusal, *, ends_link: bool) -> None:
        log.warning("%s", refusal)
        if ends_link:
            self.problem = str(refusal)

    def _use(self, connection: Connection | None) -> None:
        earlier, self._connection = self._connection, connection
        if earlier and connection:
            earlier.abort()  # a restarted worker can be back before its old socket is seen to close
            return
        self._changes.wake()
        self._on_change()

    def _take(self, report: Report) -> None:
        if report.id in self._taken:
            return
        self._taken[report.id] = None
        if len(self._taken) > REMEMBERED_REPORTS:
            self._taken.popitem(last=False)
        self._on_report(report)
