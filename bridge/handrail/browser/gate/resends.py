"""Keeps Chromium from sending an approved request twice.

When a connection that was used before drops without a reply, Chromium takes it for stale and sends the request again,
beneath the gate. It does not on a fresh connection. So an approved request is given a fresh one.
"""

import asyncio
import contextlib
import logging
from collections import deque
from collections.abc import AsyncIterator
from urllib.parse import urlsplit

from handrail.browser.devtools.cdp import Cdp, CdpError
from handrail.browser.devtools.paused import PausedRequest
from handrail.browser.watch.evidence import EvidenceCollector

DRAIN_SECONDS = 1.0  # for the site's other requests to finish
OTHER_ACTIONS_SECONDS = 10.0
_TRACKED = 300

log = logging.getLogger(__name__)

# The query goes down the same pipe as the command, so its answer shows that the command has been carried out.
_COMMAND = """(async () => {
  const { sendWithPromise } = await import("chrome://resources/js/cr.js");
  chrome.send("%s");
  await sendWithPromise("hstsQuery", "handrail.invalid");
})()"""


class Resends:
    def __init__(self, cdp: Cdp, collector: EvidenceCollector) -> None:
        self._cdp = cdp
        self._collector = collector
        self._turn = asyncio.Lock()
        self._reserved: tuple[str, asyncio.Event] | None = None
        self._calls: deque[PausedRequest] = deque()  # these may be streams, which stay open for long
        self._assets: deque[PausedRequest] = deque(maxlen=_TRACKED)
        self._pruning: asyncio.Task[None] | None = None

    def must_wait(self, request: PausedRequest) -> bool:
        return self._reserved is not None and self._reserved[0] == _host(request.url)

    async def wait_turn(self, request: PausedRequest) -> None:
        while self._reserved and self.must_wait(request):
            await self._reserved[1].wait()

    def note_passed(self, request: PausedRequest) -> None:
        if request.is_asset and request.resource_type not in ("eventsource", "media"):
            self._assets.append(request)
            return
        self._calls.append(request)
        if len(self._calls) > _TRACKED and (self._pruning is None or self._pruning.done()):
            self._pruning = asyncio.ensure_future(self._prune())

    @contextlib.asynccontextmanager
    async def fresh_connection(self, request: PausedRequest, context: str) -> AsyncIterator[bool]:
        """Release `request` inside. The site's other requests wait meanwhile. Gives False if it could not be had."""
        async with self._turn:
            done = asyncio.Event()
            self._reserved = (_host(request.url), done)
            try:
                yield await self._clear_sockets(request, context)
            finally:
                self._reserved = None
                done.set()

    async def _clear_sockets(self, request: PausedRequest, context: str) -> bool:
        busy = await self._drain(_host(request.url))
        # HTTP/2 would share the session that is busy. Flushing ends it, but also every reply that is still awaited.
        shared = busy and request.url.startswith("https:")
        flush = shared and await self._other_actions_end(request)
        try:
            await asyncio.wait_for(self._tell_network("flushSocketPools" if flush else "closeIdleSockets", context), 20)
        except (CdpError, TimeoutError) as error:
            log.debug("Could not close idle connections: %s", error)
            return False
        return flush or not shared

    async def _drain(self, host: str) -> bool:
        deadline = asyncio.get_running_loop().time() + DRAIN_SECONDS
        others = [other for other in (*self._calls, *self._assets) if _host(other.url) == host]
        while others := await _alive(others):
            if asyncio.get_running_loop().time() > deadline:
                return True
            await asyncio.sleep(0.05)
        return False

    async def _other_actions_end(self, request: PausedRequest) -> bool:
        others = [each.answered.wait() for each in self._collector.in_flight() if each.request is not request]
        try:
            await asyncio.wait_for(asyncio.gather(*others), OTHER_ACTIONS_SECONDS)
        except TimeoutError:
            return False
        return True

    async def _tell_network(self, command: str, context: str) -> None:
        contexts = (await self._cdp.send("Target.getBrowserContexts"))["browserContextIds"]
        where = {"browserContextId": context} if context in contexts else {}
        page = {"url": "chrome://net-internals/", "hidden": True, "background": True, **where}
        target = await self._cdp.send("Target.createTarget", page)
        try:
            session = (await self._cdp.send("Target.attachToTarget", {**target, "flatten": True}))["sessionId"]
            script = {"expression": _COMMAND % command, "awaitPromise": True}
            while True:
                # It fails until the page has loaded.
                with contextlib.suppress(CdpError):
                    if "exceptionDetails" not in await self._cdp.send("Runtime.evaluate", script, session):
                        return
                if self._cdp.closed.is_set():
                    raise CdpError("The browser has closed.")
                await asyncio.sleep(0.02)
        finally:
            self._cdp.post("Target.closeTarget", target)

    async def _prune(self) -> None:
        old = list(self._calls)
        alive = await _alive(old)
        self._calls = deque([*alive[-_TRACKED // 2 :], *list(self._calls)[len(old) :]])


async def _alive(requests: list[PausedRequest]) -> list[PausedRequest]:
    flags = await asyncio.gather(*(request.is_alive() for request in requests))
    return [request for request, alive in zip(requests, flags, strict=True) if alive]


def _host(url: str) -> str:
    return urlsplit(url).netloc
