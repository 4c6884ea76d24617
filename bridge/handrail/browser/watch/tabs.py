"""Knows every tab, frame and worker in the browser, and whose each is."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from handrail.browser.devtools.cdp import Cdp, CdpError, Json
from handrail.browser.devtools.connections import close_pages_in
from handrail.jobs import Jobs
from handrail.protocol.records import TaskState
from handrail.supervisor.tasks.act import Act
from handrail.supervisor.tasks.tab_history import Gesture
from handrail.supervisor.tasks.tasks import Task, Tasks
from handrail_policies.actions import Judgement
from handrail_policies.earlier_values import Exchange

PLACE_SECONDS = 2.0  # for the browser to announce a frame that has made a request already
ASK_AGAIN_SECONDS = 0.5
CLOSED_SECONDS = 120  # a closed tab's last beacons are still its own

_AUTO_ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}
# Chromium forgets the profile's session cookies when its last window closes, so one stays open, out of the way.
_KEEPER = {
    "url": "data:text/html,<title>Handrail</title>This window keeps you signed in between tasks.",
    "newWindow": True,
    "background": True,
    "windowState": "minimized",
}
_SHARED_WORKERS = ("service_worker", "shared_worker")


@dataclass(eq=False)
class Owner:
    """An agent, or Handrail itself, as the holder of some tabs. Its task changes when it starts another."""

    task: Task
    handed_over: bool = False  # by the person, to an agent that no gateway stands in front of
    title: str = ""  # of its tab group, in the person's own browser
    is_handrail: bool = False
    undo_of: str | None = None  # what these tabs send takes that action back
    known: Judgement | None = None  # what their next click is known to do

    def stir(self, tasks: Tasks) -> None:
        """With no connection to mark its tasks, a tab that was handed over starts one when it is used again."""
        if self.handed_over and self.task.state is not TaskState.STOPPED:
            self.task = tasks.current(self.task.grant, self.task)
            tasks.entitle(self.task, self.title)


@dataclass(eq=False)
class Tab:
    id: str  # its target's, which is also its main frame's
    session: str  # Handrail's own
    context: str
    url: str = ""
    opener: "Tab | None" = None
    owner: Owner | None = None  # None for the person's
    opened_for: str = ""  # the task that waits for the person to do something in this tab of their own
    placed: asyncio.Event = field(default_factory=asyncio.Event)  # set once `owner` is known
    loads: int = 0  # how many documents it has shown
    typed_addresses: int = 0  # as in `TabHistory`
    loader: str = ""  # the browser's id for the one that it shows
    checked: str = ""  # the `loader` that shows a check for the person, or did a moment ago
    shop_url: str = ""  # the checkout that handed over to the site that it shows now
    repeats: Act | None = None  # the act that Handrail is doing again in it
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    moved: asyncio.Event = field(default_factory=asyncio.Event)  # wakes `until`
    blocked: asyncio.Event = field(default_factory=asyncio.Event)  # while its synchronous request is at the gate
    route: tuple[str, ...] = ()  # as in `TabHistory`
    is_navigation_held: bool = False  # its page answers no command meanwhile
    used_at: float = 0.0  # when its agent, or the person in a hand-over, last turned to it
    is_typed_in: bool = False  # by Handrail, with real values
    gestures: tuple[Gesture, ...] = ()  # the latest things that were done in it
    exchanges: tuple[Exchange, ...] = ()  # as in `TabHistory`
    no_records: set[str] = field(default_factory=set)  # addresses that have answered this document with something else

    @property
    def closed(self) -> bool:
        return self.ended.is_set()

    async def until(self, condition: Callable[[], bool], seconds: float) -> bool:
        """Waits for something about its document or address, but no longer than it is open."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not (condition() or self.closed):
                    self.moved.clear()
                    await self.moved.wait()
        return condition()


@dataclass(frozen=True, slots=True)
class Worker:
    """A shared or service worker, which belongs to no tab."""

    context: str
    url: str


class Tabs:
    def __init__(self, cdp: Cdp, jobs: Jobs) -> None:
        self._cdp = cdp
        self._tabs: dict[str, Tab] = {}
        self._sources: dict[str, Tab | Worker] = {}  # by frame id or worker's target id
        self._sessions: dict[str, Tab | Worker] = {}
        self._creating: set[asyncio.Future[Json]] = set()
        self._created: dict[str, Owner | None] = {}
        self._announced = asyncio.Event()
        self._jobs = jobs
        self._guards: list[Callable[[str, str], None]] = []
        self._change_listeners: list[Callable[[Tab], None]] = []
        self._has_service_workers = False
        self.newcomer: Callable[[Tab], Owner] | None = None  # owns each tab, where only supervised ones are attached
        self._keeper: Tab | None = None
        self.areas: WeakKeyDictionary[Task, Json] = WeakKeyDictionary()  # where a task's windows open
        cdp.on("Target.attachedToTarget", self._on_attached)
        cdp.on("Target.detachedFromTarget", self._on_detached)
        cdp.on("Page.frameAttached", self._on_frame)
        cdp.on("Page.frameDetached", self._on_frame_gone)
        cdp.on("Page.frameNavigated", self._on_navigated)
        cdp.on("Page.navigatedWithinDocument", self._on_moved)

    def start(self) -> None:
        self._cdp.post("Target.setAutoAttach", _AUTO_ATTACH)

    def on_guard(self, guard: Callable[[str, str], None]) -> None:
        """`guard(session, target type)` posts commands to each supervised page, frame and worker before it runs."""
        self._guards.append(guard)

    def on_change(self, listener: Callable[[Tab], None]) -> None:
        """A tab got its owner, showed a new document, or closed."""
        self._change_listeners.append(listener)

    def get(self, tab_id: str) -> Tab | None:
        return self._tabs.get(tab_id)

    def all(self) -> list[Tab]:
        return [tab for tab in self._tabs.values() if not tab.closed]

    def supervised(self) -> list[Tab]:
        return [tab for tab in self.all() if tab.owner]

    def of_session(self, session: str) -> Tab | Worker | None:
        return self._sessions.get(session)

    def known_source(self, source_id: str) -> Tab | Worker | None:
        source = self._sources.get(source_id)
        return None if isinstance(source, Tab) and not source.placed.is_set() else source

    async def source(self, source_id: str) -> Tab | Worker | None:
        """What a frame id or target id belongs to, once that is known. None if the browser never says."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(PLACE_SECONDS):
                while source_id and source_id not in self._sources:
                    self._announced.clear()
                    await self._announced.wait()
        source = self._sources.get(source_id)
        if isinstance(source, Tab):
            await source.placed.wait()
        return source

    async def create(self, owner: Owner | None, params: Json) -> Tab:
        """Open a tab with `Target.createTarget`, for an owner or (None) for the person."""
        if not params.get("browserContextId") and params is not _KEEPER:
            await self.keep_open()
        if owner and params.get("newWindow"):
            params = params | self.areas.get(owner.task, {}) | {"background": True}  # the person may be typing
        reply = self._cdp.send("Target.createTarget", params)
        reply.add_done_callback(lambda _: self._note_created(reply, owner))
        self._creating.add(reply)
        tab = await self.source((await asyncio.shield(reply))["targetId"])
        if not isinstance(tab, Tab):
            raise CdpError("Target.createTarget: the new tab did not appear.")
        if owner:  # its page must get focus and blur events all the same
            self._cdp.post("Emulation.setFocusEmulationEnabled", {"enabled": True}, tab.session)
        return tab

    async def create_beside(self, tab: Tab, owner: Owner) -> Tab:
        """An empty one with the same sign-ins. Raises CdpError if those have gone with their context."""
        await self.keep_open()
        is_profiles = self._keeper is not None and self._keeper.context == tab.context
        where = {} if is_profiles else {"browserContextId": tab.context}
        return await self.create(owner, {"url": "about:blank", "newWindow": True, **where})

    async def until_none_beside(self, tab: Tab) -> None:
        """Until neither it nor another with its sign-ins can be had. Handrail opens none in the everyday browser."""
        await (tab.ended if self.newcomer else self._cdp.closed).wait()

    async def keep_open(self) -> None:
        """Without a window, the profile forgets session cookies and opens no hidden page."""
        if not self._keeper or self._keeper.closed:
            self._keeper = await self.create(None, _KEEPER)

    def give(self, tab: Tab, owner: Owner | None) -> None:
        """Pass a tab on to another owner, or back to the person."""
        if owner and not tab.owner:
            self._prepare(tab.session, "page", guarded=True)
        tab.owner = owner
        self._changed(tab)

    async def close(self, tabs: list[Tab]) -> None:
        """A page that commits a navigation just then forgets that it was asked to close, so ask until it has."""
        while (tabs := [tab for tab in tabs if not tab.closed]) and not self._cdp.closed.is_set():
            for tab in tabs:
                self._cdp.post("Target.closeTarget", {"targetId": tab.id})
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(ASK_AGAIN_SECONDS):
                    for tab in tabs:
                        await tab.ended.wait()

    async def close_context(self, context: str) -> None:
        await self.close([tab for tab in self.all() if tab.context == context])
        with contextlib.suppress(CdpError, TimeoutError):
            await close_pages_in(self._cdp, context)
        with contextlib.suppress(CdpError):
            await self._cdp.send("Target.disposeBrowserContext", {"browserContextId": context})

    def close_all(self) -> None:
        """The browser has gone, without a word about its tabs."""
        for session in tuple(self._sessions):
            self._cdp.receive({"method": "Target.detachedFromTarget", "params": {"sessionId": session}})

    def _note_created(self, reply: asyncio.Future[Json], owner: Owner | None) -> None:
        self._creating.discard(reply)
        if not reply.cancelled() and not reply.exception():
            self._created[reply.result()["targetId"]] = owner

    def _on_attached(self, params: Json, parent: str) -> None:
        info, session = params["targetInfo"], params["sessionId"]
        kind, within = info["type"], self._sessions.get(parent)
        if kind == "browser" or ((known := self._tabs.get(info["targetId"])) and not known.closed):
            return  # somebody's own attachment, not an automatic one
        if info["url"].startswith(("chrome-extension:", "devtools:")) or kind in ("browser_ui", "other", "tab"):
            self._let_go(session, parent, params)
        elif kind == "page":
            tab = Tab(info["targetId"], session, info.get("browserContextId", ""), info["url"])
            self._tabs[tab.id] = self._sessions[session] = tab
            self._announce(tab.id, tab)
            self._jobs.start(self._place(tab, info))
        elif kind in _SHARED_WORKERS and within is not None:
            self._let_go(session, parent, params)  # it is attached from the browser's session too
        else:
            source = within or Worker(info.get("browserContextId", ""), info["url"])
            self._sessions[session] = source
            self._announce(info["targetId"], source)
            if kind == "service_worker":
                self._bypass_service_workers()
            self._prepare(session, kind, guarded=isinstance(source, Worker) or source.owner is not None)

    def _let_go(self, session: str, parent: str, params: Json) -> None:
        def detach(_: Json) -> None:
            if params["targetInfo"]["type"] not in ("other", "tab"):
                self._cdp.post("Target.detachFromTarget", {"sessionId": session}, parent)

        # Detaching before the reply loses the command, and a worker then waits for ever.
        self._cdp.post("Runtime.runIfWaitingForDebugger", session=session, then=detach)

    async def _place(self, tab: Tab, info: Json) -> None:
        if self._creating:
            await asyncio.wait(tuple(self._creating))
        if tab.id in self._created:
            tab.owner = self._created.pop(tab.id)
        else:
            opener = self._sources.get(info.get("openerId") or info.get("openerFrameId") or "")
            tab.opener = opener if isinstance(opener, Tab) else None if self.newcomer else await self._neighbour(tab)
            if tab.opener:
                await tab.opener.placed.wait()
                tab.owner = tab.opener.owner
        if self.newcomer and tab.owner is None:
            tab.owner = self.newcomer(tab)
        tab.placed.set()
        self._changed(tab)
        self._prepare(tab.session, "page", guarded=tab.owner is not None)

    async def _neighbour(self, tab: Tab) -> Tab | None:
        """A ctrl-click's tab names no opener, but it opens in the agent's window."""
        others = [other for other in reversed(self.supervised()) if other.context == tab.context]
        if not others or urlsplit(tab.url).scheme in ("chrome", "edge", "brave"):
            return None
        window = await self.window(tab)
        for other in others:
            if window is None or await self.window(other) == window:
                return other
        return None

    async def window(self, tab: Tab) -> int | None:
        try:
            return int((await self._cdp.send("Browser.getWindowForTarget", {"targetId": tab.id}))["windowId"])
        except CdpError:
            return None

    def _prepare(self, session: str, kind: str, *, guarded: bool) -> None:
        if kind in ("page", "iframe"):
            # The person's tabs too: their frames must be told from an agent's.
            self._cdp.post("Page.enable", session=session)
            if self.newcomer:  # its frames were there before the debugger
                self._cdp.post("Page.getFrameTree", session=session, then=partial(self._on_tree, session))
            if guarded and self._has_service_workers:
                self._bypass(session)
        self._cdp.post("Target.setAutoAttach", _AUTO_ATTACH, session)
        if guarded:
            for guard in self._guards:
                guard(session, kind)
        self._cdp.post("Runtime.runIfWaitingForDebugger", session=session)

    def _bypass_service_workers(self) -> None:
        """What a service worker relays arrives without its tab. Going past it costs events, so wait for the first."""
        if not self._has_service_workers:
            self._has_service_workers = True
            for session, source in self._sessions.items():
                if isinstance(source, Tab) and source.owner:
                    self._bypass(session)

    def _bypass(self, session: str) -> None:
        self._cdp.post("Network.enable", {"maxTotalBufferSize": 0, "maxPostDataSize": 1}, session)
        self._cdp.post("Network.setBypassServiceWorker", {"bypass": True}, session)

    def _on_detached(self, params: Json, _: str) -> None:
        source = self._sessions.pop(params["sessionId"], None)
        if isinstance(source, Tab) and source.session == params["sessionId"]:
            source.ended.set()
            self._changed(source)
            asyncio.get_running_loop().call_later(CLOSED_SECONDS, self._forget, source)
        elif isinstance(source, Worker):
            asyncio.get_running_loop().call_later(CLOSED_SECONDS, self._forget, source)

    def _forget(self, source: Tab | Worker) -> None:
        self._sources = {key: other for key, other in self._sources.items() if other is not source}
        if isinstance(source, Tab):
            self._tabs = {key: tab for key, tab in self._tabs.items() if tab is not source}
            source.opener = None

    def _on_frame(self, params: Json, session: str) -> None:
        if tab := self._sessions.get(session):
            self._announce(params["frameId"], tab)

    def _on_tree(self, session: str, reply: Json) -> None:
        if tree := reply.get("result", {}).get("frameTree"):
            self._on_frame({"frameId": tree["frame"]["id"]}, session)
            for child in tree.get("childFrames", ()):
                self._on_tree(session, {"result": {"frameTree": child}})

    def _on_frame_gone(self, params: Json, _: str) -> None:
        if params.get("reason") == "remove":
            asyncio.get_running_loop().call_later(CLOSED_SECONDS, self._sources.pop, params["frameId"], None)

    def _on_navigated(self, params: Json, _: str) -> None:
        if tab := self._tabs.get(params["frame"]["id"]):
            tab.url = params["frame"].get("unreachableUrl") or params["frame"]["url"]
            tab.loads += 1
            tab.loader, tab.exchanges, tab.no_records = params["frame"]["loaderId"], (), set()
            self._changed(tab)

    def _on_moved(self, params: Json, _: str) -> None:
        if tab := self._tabs.get(params["frameId"]):
            tab.url = params["url"]
            tab.moved.set()

    def _announce(self, source_id: str, source: Tab | Worker) -> None:
        self._sources[source_id] = source
        self._announced.set()

    def _changed(self, tab: Tab) -> None:
        tab.moved.set()
        for listener in self._change_listeners:
            listener(tab)
