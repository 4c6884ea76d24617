"""After a late yes, has the page make its request again."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass

from handrail.browser.devtools.cdp import CdpError
from handrail.browser.repeating import LOOK_SECONDS, Repeating
from handrail.browser.watch.tabs import Owner, Tab, Tabs
from handrail.jobs import first_of
from handrail.supervisor.tasks.act import Act
from handrail.supervisor.tasks.tasks import Task
from handrail_policies.actions import Amount
from handrail_policies.amounts import read_amount, same_amount

REQUEST_SECONDS = 10.0  # from the press to its request
REDRAW_SECONDS = 2.0  # for a page that is there already to show its control or its total


@dataclass(frozen=True, slots=True)
class LatePress:
    repeating: Repeating
    tabs: Tabs
    tab: Tab
    act: Act
    task: Task

    async def if_repriced(self, total: Amount, came: asyncio.Event) -> bool:
        """The page is loaded beside the agent's, which may hold what no reload brings back."""
        with self.repeating.cutting_off(self.task), contextlib.suppress(CdpError):
            async with self._new_tab(came) as tab:
                if await self.repeating.bring_back(tab, self.act) and await self._shows_other_than(tab, total):
                    await self._press(tab, came)
                    return True
        return False

    async def press(self, came: asyncio.Event) -> None:
        tab, owner = self.tab, self.tab.owner
        is_there = not tab.closed and owner is not None and owner.task.grant.id == self.task.grant.id
        with self.repeating.cutting_off(self.task), contextlib.suppress(CdpError):
            if is_there and tab.loads == self.act.loads:
                async with self._taking(tab):
                    if await self.repeating.find(tab, self.act, refill=True, seconds=REDRAW_SECONDS):
                        await self._press(tab, came)
            if came.is_set():
                return
            is_free = is_there and owner is not None and (tab.loads == self.act.loads or not owner.task.running)
            async with self._taking(tab) if is_free else self._new_tab(came) as fresh:
                if await self.repeating.bring_back(fresh, self.act):
                    await self._press(fresh, came)

    async def until_impossible(self) -> None:
        await self.tabs.until_none_beside(self.tab)

    async def _shows_other_than(self, tab: Tab, total: Amount) -> bool:
        """A page may draw its button before its figures."""
        deadline = asyncio.get_running_loop().time() + REDRAW_SECONDS
        while aim := await self.repeating.find(tab, self.act, refill=False, seconds=REDRAW_SECONDS):
            shown = read_amount(aim.total, "page")
            if shown and same_amount(shown, total):
                break
            if asyncio.get_running_loop().time() > deadline:
                return shown is not None
            await asyncio.sleep(LOOK_SECONDS)
        return False

    async def _press(self, tab: Tab, came: asyncio.Event) -> None:
        try:
            if await self.repeating.press(tab, self.act):
                await first_of(came.wait(), asyncio.sleep(REQUEST_SECONDS))
        finally:
            tab.repeats = None

    @contextlib.asynccontextmanager
    async def _taking(self, tab: Tab) -> AsyncIterator[Tab]:
        """What it sends belongs to the task that asked, although that may have ended."""
        owner = tab.owner
        if owner and owner.task is self.task and not owner.handed_over:
            yield tab
            return
        self.tabs.give(tab, Owner(self.task, is_handrail=True))
        try:
            yield tab
        finally:
            self.tabs.give(tab, owner)

    @contextlib.asynccontextmanager
    async def _new_tab(self, came: asyncio.Event) -> AsyncIterator[Tab]:
        """It stays, as the agent's, if the request comes from it."""
        tab = await self.tabs.create_beside(self.tab, Owner(self.task, is_handrail=True))
        try:
            yield tab
        finally:
            if came.is_set():
                owner = self.tab.owner  # a later errand may have taken that tab over
                self.tabs.give(tab, owner if owner and owner.task is self.task else Owner(self.task))
            else:
                await self.tabs.close([tab])
