"""Decides when to take a tab's picture. Of quick steps only the last gets one, but every page and action does."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from handrail.browser.companion.link import Link
from handrail.browser.devtools.cdp import Cdp
from handrail.browser.watch.pictures import Picture, take_picture
from handrail.browser.watch.tabs import Tab
from handrail.jobs import Jobs, first_of
from handrail.supervisor.pauses import Pauses
from handrail.supervisor.timeline import Timeline
from handrail_policies.redaction import Redactor

SETTLE_SECONDS = 0.1
REST_SECONDS = 0.4
REST_FACTOR = 8  # times what the last picture took, so that a large page keeps most of its time
LONGEST_REST_SECONDS = 5.0
CATCH_UP_SECONDS = 2.0
TRIES = 2
OWED_TRIES = 4  # the later ones after a rest, since the agent may be busy filling in the page


@dataclass(frozen=True, slots=True)
class _Wish:
    task_id: str
    step_id: str
    outlined: bool
    loads: int


@dataclass(eq=False)
class _Wishes:
    owed: list[_Wish] = field(default_factory=list)
    last: _Wish | None = None
    hurry: asyncio.Event = field(default_factory=asyncio.Event)
    tried: asyncio.Event = field(default_factory=asyncio.Event)  # since the last one that is owed
    loads: int = -1  # the document that was last owed one
    seen: int = 0  # how many of those the picture under way serves; a later one may be about something newer

    def note_captured(self) -> None:
        self.seen = len(self.owed)
        self.tried.set()


class Camera:
    def __init__(
        self, cdp: Cdp, link: Link, pauses: Pauses, timeline: Timeline, redactor: Redactor, jobs: Jobs
    ) -> None:
        self._cdp = cdp
        self._link = link
        self._pauses = pauses
        self._timeline = timeline
        self._redactor = redactor
        self._jobs = jobs
        self._wishes: dict[Tab, _Wishes] = {}
        self._latest: WeakKeyDictionary[Tab, dict[int, bytes]] = WeakKeyDictionary()  # of its last two documents

    def want(self, tab: Tab, task_id: str, step_id: str, *, outlined: bool = False, owed: bool = False) -> None:
        """A step that is `owed` a picture does not give way to later ones."""
        if tab not in self._wishes:
            self._wishes[tab] = _Wishes()
            self._jobs.start(self._serve(tab, self._wishes[tab]))
        wishes, wish = self._wishes[tab], _Wish(task_id, step_id, outlined, tab.loads)
        if owed:
            wishes.owed.append(wish)
            wishes.tried.clear()
            if wishes.loads != tab.loads:
                wishes.loads = tab.loads
                # With no rest first, it is mostly done before a quick agent moves on.
                asyncio.get_running_loop().call_later(SETTLE_SECONDS, wishes.hurry.set)
        else:
            wishes.last = wish

    def illustrate_action(self, tab: Tab, loads: int, task_id: str, step_id: str) -> None:
        """With the page that it was sent from, as last seen."""
        is_new = tab in self._wishes and self._wishes[tab].owed
        if loads == tab.loads and (is_new or self._picture_of(tab, loads) is None):
            self.want(tab, task_id, step_id, owed=True)
        else:
            self._give(tab, _Wish(task_id, step_id, False, loads), None)

    def hurry(self, tab: Tab) -> None:
        """The tab has asked for another page, so what this one is owed is taken while the site answers."""
        if (wishes := self._wishes.get(tab)) and wishes.owed:
            wishes.hurry.set()

    async def catch_up(self, tab: Tab) -> None:
        """Before the tab shows another page."""
        if (wishes := self._wishes.get(tab)) and wishes.owed:
            wishes.hurry.set()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(wishes.tried.wait(), CATCH_UP_SECONDS)

    async def now(self, tab: Tab) -> bytes | None:
        """For a question. If the page gives way to another, such as the waiting page, its last picture serves."""
        loads = tab.loads
        for _ in range(TRIES + 1):
            if await self._take(tab) or tab.loads != loads:
                break
            await asyncio.sleep(SETTLE_SECONDS)
        return self._picture_of(tab, loads)

    async def _serve(self, tab: Tab, wishes: _Wishes) -> None:
        clock, rest, misses = asyncio.get_running_loop().time, SETTLE_SECONDS, 0
        try:
            while True:
                await first_of(wishes.hurry.wait(), asyncio.sleep(rest))
                if tab.closed or not (wishes.owed or wishes.last):
                    return
                began, last, loads, wishes.seen = clock(), wishes.last, tab.loads, len(wishes.owed)
                picture = await self._take(tab, wishes.note_captured)
                misses = 0 if picture else misses + 1
                rest = min(max(REST_SECONDS, REST_FACTOR * (clock() - began)), LONGEST_REST_SECONDS)
                if picture or misses >= (OWED_TRIES if wishes.owed else TRIES):
                    served, wishes.owed, misses = wishes.owed[: wishes.seen], wishes.owed[wishes.seen :], 0
                    for wish in served:
                        self._give(tab, wish, picture if wish.loads == loads else None)
                    if last and picture:
                        self._give(tab, last, picture)
                    wishes.last = None if wishes.last is last else wishes.last
                if not wishes.owed or misses >= TRIES:
                    wishes.hurry.clear()
                    wishes.tried.set()
                if wishes.owed:
                    wishes.tried.clear()
        finally:
            wishes.tried.set()
            del self._wishes[tab]

    def _give(self, tab: Tab, wish: _Wish, picture: Picture | None) -> None:
        """With no new picture, an earlier one of that document serves."""
        outline = picture.outline if picture and wish.outlined and wish.loads == tab.loads else None
        if data := picture.data if picture else self._picture_of(tab, wish.loads):
            self._timeline.illustrate(wish.task_id, wish.step_id, data, outline)

    async def _take(self, tab: Tab, on_captured: Callable[[], None] = lambda: None) -> Picture | None:
        loads, is_same = tab.loads, False

        def captured() -> None:
            nonlocal is_same
            if is_same := tab.loads == loads:
                on_captured()

        if not self._may_look(tab):
            return None
        picture = await take_picture(self._cdp, tab.session, self._link, tab.id, self._redactor, captured)
        if picture is None or not is_same or not self._may_look(tab):
            return None
        kept = {load: data for load, data in self._latest.get(tab, {}).items() if load >= loads - 1}
        self._latest[tab] = kept | {loads: picture.data}
        return picture

    def _picture_of(self, tab: Tab, loads: int) -> bytes | None:
        return self._latest.get(tab, {}).get(loads)

    def _may_look(self, tab: Tab) -> bool:
        return tab.owner is not None and not tab.closed and not self._pauses.is_paused(tab.owner.task)
