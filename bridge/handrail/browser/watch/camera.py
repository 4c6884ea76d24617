"""Decides when to take a tab's picture. Of quick steps and pages only the last gets one, but every action does."""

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
from handrail.supervisor.tasks.pauses import Pauses
from handrail.supervisor.timeline import Timeline
from handrail_policies.redaction import Redactor

SETTLE_SECONDS = 0.1
LULL_SECONDS = 0.2  # with no step in any tab, before a picture that can wait
LULL_TRIES = 5
QUICK_SECONDS = 0.15  # for one picture
REST_SECONDS = 0.4
REST_FACTOR = 8  # times what the last picture took, so that a large page keeps most of its time
SETTLE_FACTOR = 2  # likewise, so that it can first answer the step
LONGEST_REST_SECONDS = 5.0
CATCH_UP_SECONDS = 2.0
TURN_SECONDS = 3.0
TRIES = 2
OWED_TRIES = 4  # the later ones after a rest, since the agent may be busy filling in the page


@dataclass(frozen=True, slots=True)
class _Wanted:
    task_id: str
    step_id: str
    outlined: bool
    loads: int
    is_page: bool = False


@dataclass(eq=False)
class _Queue:
    owed: list[_Wanted] = field(default_factory=list)
    last: _Wanted | None = None
    hurry: asyncio.Event = field(default_factory=asyncio.Event)
    tried: asyncio.Event = field(default_factory=asyncio.Event)  # since the last one that is owed
    loads: int = -1  # the document that was last owed one
    seen: int = 0  # how many of those the picture under way serves; a later one may be about something newer

    def note_captured(self) -> None:
        self.seen = len(self.owed)
        self.tried.set()

    def forget_page(self) -> None:
        """It has changed, so it keeps its first picture."""
        if self.last and self.last.is_page:
            self.last = None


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
        self._wanted: dict[Tab, _Queue] = {}
        self._latest: WeakKeyDictionary[Tab, dict[int, bytes]] = WeakKeyDictionary()  # of its last two documents
        self._took: WeakKeyDictionary[Tab, float] = WeakKeyDictionary()  # seconds, for its last picture
        self._turns: WeakKeyDictionary[Tab, asyncio.Event] = WeakKeyDictionary()  # set when its latest is over
        self._lull_at = 0.0

    def want(self, tab: Tab, task_id: str, step_id: str, *, outlined: bool) -> None:
        """It gives way to a later step."""
        self._wanted_of(tab).last = _Wanted(task_id, step_id, outlined, tab.loads)

    def hurry(self, tab: Tab) -> None:
        """An action needs its picture, while the site answers. A page that is slow to picture answers first."""
        if self.last(tab) is None and self._took.get(tab, 0) < QUICK_SECONDS:
            self._wanted_of(tab).hurry.set()

    def illustrate_page(self, tab: Tab, task_id: str, step_id: str) -> None:
        """If the tab stays long enough. If nothing is done on the page, again when it is drawn."""
        self._owe(tab, _Wanted(task_id, step_id, False, tab.loads, is_page=True))

    def illustrate_action(self, tab: Tab, loads: int, task_id: str, step_id: str) -> None:
        """With the page that it was sent from, as last seen."""
        if loads == tab.loads and self._picture_of(tab, loads) is None:
            self._owe(tab, _Wanted(task_id, step_id, False, loads))
            self.hurry(tab)
        else:
            self._give(tab, _Wanted(task_id, step_id, False, loads), None)

    async def catch_up(self, tab: Tab) -> None:
        """Before the tab shows another page. Only an action from a page that has no picture yet is worth the wait."""
        if (wanted := self._wanted.get(tab)) and any(not each.is_page for each in wanted.owed):
            wanted.hurry.set()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(wanted.tried.wait(), CATCH_UP_SECONDS)

    def last(self, tab: Tab) -> bytes | None:
        return self._picture_of(tab, tab.loads)

    async def now(self, tab: Tab, tries: int = TRIES + 1) -> bytes | None:
        """For a question. If the page gives way to another, such as the waiting page, its last picture serves."""
        loads = tab.loads
        for left in reversed(range(tries)):
            if await self._take(tab) or tab.loads != loads or not left:
                break
            await asyncio.sleep(SETTLE_SECONDS)
        return self._picture_of(tab, loads)

    async def take_turn(self, tab: Tab) -> Callable[[], None]:
        """Handrail's pictures hide the banner, which an agent's must show. Returns what ends the turn."""
        while (earlier := self._turns.get(tab)) and not earlier.is_set():
            try:
                await asyncio.wait_for(earlier.wait(), TURN_SECONDS)
            except TimeoutError:
                earlier.set()
        self._turns[tab] = over = asyncio.Event()
        return over.set

    def _wanted_of(self, tab: Tab) -> _Queue:
        self._lull_at = asyncio.get_running_loop().time() + LULL_SECONDS
        if tab not in self._wanted:
            self._wanted[tab] = _Queue()
            self._jobs.start(self._serve(tab, self._wanted[tab]))
        return self._wanted[tab]

    def _owe(self, tab: Tab, want: _Wanted) -> None:
        wanted = self._wanted_of(tab)
        wanted.owed.append(want)
        wanted.forget_page()
        wanted.tried.clear()
        wanted.loads = tab.loads

    async def _serve(self, tab: Tab, wanted: _Queue) -> None:
        clock, misses = asyncio.get_running_loop().time, 0
        rest = min(max(SETTLE_SECONDS, SETTLE_FACTOR * self._took.get(tab, 0)), LONGEST_REST_SECONDS)
        try:
            while True:
                await self._rest(wanted, rest)
                if wanted.loads != tab.loads:
                    wanted.forget_page()
                if tab.closed or not (wanted.owed or wanted.last):
                    return
                began, last, loads, wanted.seen = clock(), wanted.last, tab.loads, len(wanted.owed)
                picture = await self._take(tab, wanted.note_captured)
                misses = 0 if picture else misses + 1
                self._took[tab] = took = clock() - began
                rest = min(max(REST_SECONDS, REST_FACTOR * took), LONGEST_REST_SECONDS)
                if picture or misses >= (OWED_TRIES if wanted.owed else TRIES):
                    served, wanted.owed, misses = wanted.owed[: wanted.seen], wanted.owed[wanted.seen :], 0
                    for want in served:
                        self._give(tab, want, picture if want.loads == loads else None)
                    if last and picture:
                        self._give(tab, last, picture)
                    if wanted.last is last:
                        is_untouched = not wanted.owed and (last is None or last.loads != loads)
                        wanted.last = served[-1] if served and served[-1].is_page and is_untouched else None
                if not wanted.owed or misses >= TRIES:
                    wanted.hurry.clear()
                    wanted.tried.set()
                if wanted.owed:
                    wanted.tried.clear()
        finally:
            wanted.tried.set()
            del self._wanted[tab]

    async def _rest(self, wanted: _Queue, seconds: float) -> None:
        for _ in range(LULL_TRIES):
            await first_of(wanted.hurry.wait(), asyncio.sleep(seconds))
            seconds = self._lull_at - asyncio.get_running_loop().time()
            if seconds <= 0 or wanted.hurry.is_set():
                return

    def _give(self, tab: Tab, want: _Wanted, picture: Picture | None) -> None:
        """With no new picture, an earlier one of that document serves."""
        outline = picture.outline if picture and want.outlined and want.loads == tab.loads else None
        if data := picture.data if picture else self._picture_of(tab, want.loads):
            self._timeline.illustrate(want.task_id, want.step_id, data, outline)

    async def _take(self, tab: Tab, on_captured: Callable[[], None] = lambda: None) -> Picture | None:
        loads, is_same = tab.loads, False
        end_turn = await self.take_turn(tab)

        def captured() -> None:
            nonlocal is_same
            end_turn()
            if is_same := tab.loads == loads:
                on_captured()

        try:
            if not self._may_look(tab):
                return None
            picture = await take_picture(self._cdp, tab.session, self._link, tab.id, self._redactor, captured)
        finally:
            end_turn()
        if picture is None or not is_same or not self._may_look(tab):
            return None
        self._timeline.note_legible(picture.data, picture.legible)
        kept = {load: data for load, data in self._latest.get(tab, {}).items() if load >= loads - 1}
        self._latest[tab] = kept | {loads: picture.data}
        return picture

    def _picture_of(self, tab: Tab, loads: int) -> bytes | None:
        return self._latest.get(tab, {}).get(loads)

    def _may_look(self, tab: Tab) -> bool:
        return tab.owner is not None and not tab.closed and not self._pauses.is_paused(tab.owner.task)
