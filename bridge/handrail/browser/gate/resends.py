"""Keeps Chromium from sending an approved request twice.

When a connection that was used before drops without a reply, Chromium takes it for stale and sends the request again,
beneath the gate. It does not on a fresh connection. So an approved request is given a fresh one.
"""

import asyncio
import contextlib
import logging
from collections import deque
from collections.abc import AsyncIterator, Callable
from urllib.parse import urlsplit

from handrail.browser.devtools.cdp import CdpError
from handrail.browser.devtools.connections import Connections
from handrail.browser.devtools.paused import PausedRequest, still_alive
from handrail.browser.watch.evidence import EvidenceCollector
from handrail.browser.watch.tabs import Tabs
from handrail_policies.sites import host_of
from handrail_policies.wording import Wording

DRAIN_SECONDS = 1.0  # for the site's other requests to finish
OTHER_ACTIONS_SECONDS = 10.0
OTHER_SITES_SECONDS = 20.0  # for their downloads and replies, before a flush ends them
_TRACKED = 300
_ENDLESS = ("eventsource", "media")  # the browser opens these again by itself

_INTERRUPTS = Wording(
    "To send this only once, Handrail may have to close the browser's connections. That would interrupt what is "
    "still loading from {hosts}. It waits up to {seconds} s for that, or you can answer once it has finished."
)

log = logging.getLogger(__name__)


class Resends:
    def __init__(self, connections: Connections, tabs: Tabs, collector: EvidenceCollector) -> None:
        self._connections = connections
        self._tabs = tabs
        self._collector = collector
        self._turn = asyncio.Lock()
        self._reserved: tuple[str, asyncio.Event] | None = None
        self._calls: deque[PausedRequest] = deque()  # these may be streams, which stay open for long
        self._assets: deque[PausedRequest] = deque(maxlen=_TRACKED)
        self._pruning: asyncio.Task[object] | None = None

    def must_wait(self, request: PausedRequest) -> bool:
        return self._reserved is not None and self._reserved[0] == _host(request)

    async def wait_turn(self, request: PausedRequest) -> None:
        while self._reserved and self.must_wait(request):
            await self._reserved[1].wait()

    def note_passed(self, request: PausedRequest) -> None:
        if request.is_asset and request.resource_type not in _ENDLESS:
            self._assets.append(request)
            return
        self._calls.append(request.without_body())
        if len(self._calls) % _TRACKED == 0 and (self._pruning is None or self._pruning.done()):
            self._pruning = asyncio.ensure_future(self._open(list(self._calls)))

    async def caution(self, request: PausedRequest) -> Wording | None:
        """What a yes would cost other sites, as things stand."""
        others = await self._open(self._of_other_sites(request)) if _may_share(request) else []
        hosts = ", ".join(sorted({host_of(other.url) for other in others})[:5])
        if not hosts or not await self._open(self._of_site(request)):
            return None
        return _INTERRUPTS.format(hosts=hosts, seconds=round(OTHER_SITES_SECONDS))

    @contextlib.asynccontextmanager
    async def fresh_connection(self, request: PausedRequest, tell: Callable[[Wording], object]) -> AsyncIterator[bool]:
        """Release `request` inside. The site's other requests wait meanwhile. Gives False if it could not be had."""
        async with self._turn:
            done = asyncio.Event()
            self._reserved = (_host(request), done)
            try:
                yield await self._clear_sockets(request, tell)
            finally:
                self._reserved = None
                done.set()

    async def _clear_sockets(self, request: PausedRequest, tell: Callable[[Wording], object]) -> bool:
        # HTTP/2 would share the session that is busy. Flushing ends it, but also every reply that is still awaited.
        shared = bool(await self._outlasting(self._of_site(request), DRAIN_SECONDS)) and _may_share(request)
        if shared:
            finite = [other for other in self._of_other_sites(request) if other.resource_type not in _ENDLESS]
            cut = await self._outlasting(finite, OTHER_SITES_SECONDS)
            shared = bool(await self._open(self._of_site(request)))
        flush = shared and await self._other_actions_end(request)
        if flush and cut:
            said = Wording("To send the next action only once, Handrail interrupted what was loading from {hosts}.")
            tell(said.format(hosts=", ".join(sorted({host_of(other.url) for other in cut})[:5])))
        try:
            await self._connections.close(self._context(request), busy_too=flush)
        except (CdpError, TimeoutError) as error:
            log.warning("Could not close idle connections through chrome://net-internals: %s", error)
            return False
        return flush or not shared

    def _of_site(self, request: PausedRequest) -> list[PausedRequest]:
        host = _host(request)
        return [other for other in (*self._calls, *self._assets) if _host(other) == host]

    def _of_other_sites(self, request: PausedRequest) -> list[PausedRequest]:
        """Those that a flush would end."""
        others = (other for other in self._calls if _may_share(other) and _host(other) != _host(request))
        return [other for other in others if self._context(other) in (self._context(request), "")]

    def _context(self, request: PausedRequest) -> str:
        source = self._tabs.known_source(request.frame)
        return source.context if source else ""

    async def _outlasting(self, requests: list[PausedRequest], seconds: float) -> list[PausedRequest]:
        """Waits that long for them to end, and gives those that have not."""
        deadline = asyncio.get_running_loop().time() + seconds
        while (requests := await self._open(requests)) and asyncio.get_running_loop().time() < deadline:
            await asyncio.sleep(0.005)
        return requests

    async def _open(self, requests: list[PausedRequest]) -> list[PausedRequest]:
        """Those that have not ended. The others are forgotten."""
        if ended := set(requests).difference(await still_alive(requests)):
            self._calls = deque(call for call in self._calls if call not in ended)
            self._assets = deque((asset for asset in self._assets if asset not in ended), _TRACKED)
        return [request for request in requests if request not in ended]

    async def _other_actions_end(self, request: PausedRequest) -> bool:
        others = [each.answered.wait() for each in self._collector.in_flight() if each.request is not request]
        try:
            await asyncio.wait_for(asyncio.gather(*others), OTHER_ACTIONS_SECONDS)
        except TimeoutError:
            return False
        return True


def _may_share(request: PausedRequest) -> bool:
    return request.url.startswith("https:")


def _host(request: PausedRequest) -> str:
    return urlsplit(request.url).netloc
