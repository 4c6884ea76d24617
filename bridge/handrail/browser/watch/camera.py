"""Decides when to take a tab's picture. Steps that follow each other quickly share one."""

import asyncio
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from handrail.browser.companion.link import Link
from handrail.browser.devtools.cdp import Cdp
from handrail.browser.watch.pictures import Picture, take_picture
from handrail.browser.watch.tabs import Tab
from handrail.jobs import Jobs
from handrail.supervisor.pauses import Pauses
from handrail.supervisor.timeline import Timeline
from handrail_policies.redaction import Redactor

SETTLE_SECONDS = 0.1
REST_SECONDS = 0.4
TRIES = 2


@dataclass(frozen=True, slots=True)
class _Wish:
    task_id: str
    step_id: str
    outlined: bool
    loads: int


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
        self._wishes: dict[Tab, _Wish] = {}
        self._latest: WeakKeyDictionary[Tab, dict[int, bytes]] = WeakKeyDictionary()  # of its last two documents

    def want(self, tab: Tab, task_id: str, step_id: str, *, outlined: bool = False) -> None:
        if tab not in self._wishes:
            self._jobs.start(self._serve(tab))
        self._wishes[tab] = _Wish(task_id, step_id, outlined, tab.loads)

    async def now(self, tab: Tab) -> bytes | None:
        """For a question. If the page gives way to another, such as the waiting page, its last picture serves."""
        loads = tab.loads
        for _ in range(TRIES + 1):
            if await self._take(tab) or tab.loads != loads:
                break
            await asyncio.sleep(SETTLE_SECONDS)
        return self._latest.get(tab, {}).get(loads)

    async def _serve(self, tab: Tab) -> None:
        try:
            served, misses = None, 0
            await asyncio.sleep(SETTLE_SECONDS)
            while (wish := self._wishes[tab]) is not served and not tab.closed:
                picture = await self._take(tab)
                misses = 0 if picture else misses + 1
                if picture:
                    outline = picture.outline if wish.outlined and wish.loads == tab.loads else None
                    self._timeline.illustrate(wish.task_id, wish.step_id, picture.data, outline)
                if picture or misses >= TRIES:
                    served, misses = wish, 0
                await asyncio.sleep(REST_SECONDS)
        finally:
            del self._wishes[tab]

    async def _take(self, tab: Tab) -> Picture | None:
        if not self._may_look(tab):
            return None
        loads = tab.loads
        picture = await take_picture(self._cdp, tab.session, self._link, tab.id, self._redactor)
        if picture is None or not self._may_look(tab):
            return None
        if tab.loads == loads:
            kept = {load: data for load, data in self._latest.get(tab, {}).items() if load == loads - 1}
            self._latest[tab] = kept | {loads: picture.data}
        return picture

    def _may_look(self, tab: Tab) -> bool:
        return tab.owner is not None and not tab.closed and not self._pauses.is_paused(tab.owner.task)
