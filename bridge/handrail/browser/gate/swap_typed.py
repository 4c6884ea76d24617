"""What the person types into secret fields during a take-over becomes stand-ins before the agent goes on."""

import asyncio
import contextlib
from itertools import product

from handrail.browser.companion.link import Link
from handrail.browser.devtools.cdp import Cdp
from handrail.browser.gate.password_offers import PasswordOffers
from handrail.browser.gate.swap_fields import Fields
from handrail.browser.gate.swap_kept import KeptValues
from handrail.browser.gate.swaps import Swaps
from handrail.browser.repeating import DRAW_SECONDS, LOOK_SECONDS, Repeating
from handrail.browser.watch.left_scripts import LeftScripts
from handrail.browser.watch.tabs import Tab, Tabs
from handrail.browser.watch.worlds import Unreached, Worlds
from handrail.jobs import Jobs, first_of
from handrail.protocol.link import SeenField
from handrail.protocol.records import StepKind
from handrail.supervisor.tasks.act import as_field
from handrail.supervisor.tasks.pauses import Pauses
from handrail.supervisor.tasks.tasks import Task
from handrail.supervisor.timeline import Timeline
from handrail.wallet import Wallet
from handrail.wallet.swapping import typed_parts
from handrail.wallet.typed import Typed, items_of, pairs_of, with_stand_ins
from handrail_policies.actions import Field
from handrail_policies.redaction.fields import FieldClass, classify_field
from handrail_policies.wording import Wording

WATCH_SECONDS = 0.5  # between looks for a secret field, in a page where a script of the agent's is alive

_RELOADED = Wording("Handrail loaded the page again, so that no script of the agent's can watch you type")
_CLOSED = Wording("Handrail closed the page, because it could not take what you typed out of it")


class TypedSecrets:
    def __init__(
        self,
        link: Link,
        tabs: Tabs,
        worlds: Worlds,
        repeating: Repeating,
        left: LeftScripts,
        swaps: Swaps,
        kept: KeptValues,
        offers: PasswordOffers,
        wallet: Wallet,
        pauses: Pauses,
        timeline: Timeline,
        cdp: Cdp,
        jobs: Jobs,
    ) -> None:
        self._link = link
        self._tabs = tabs
        self._worlds = worlds
        self._repeating = repeating
        self._left = left
        self._swaps = swaps
        self._kept = kept
        self._offers = offers
        self._wallet = wallet
        self._pauses = pauses
        self._timeline = timeline
        self._cdp = cdp
        self._jobs = jobs
        self._typed: dict[str, dict[tuple[object, ...], Typed]] = {}  # by grant, then by field
        self._resumed: dict[str, asyncio.Event] = {}  # by grant, for each that is paused
        self._turns: dict[str, asyncio.Task[None]] = {}

    def note(self, tab: Tab, seen: SeenField) -> None:
        assert tab.owner is not None
        field = (tab.id, tab.loads, seen.name, seen.id, seen.label)
        typed = self._typed.setdefault(tab.owner.task.grant.id, {})
        if seen.type == "password" and field not in typed:
            self._jobs.start(self._offers.note_user_name(tab.owner.task, tab))
        typed[field] = Typed(tab.url, as_field(seen), tab.id, tab.loads)

    def on_pauses_changed(self) -> None:
        tasks = {tab.owner.task.grant.id: tab.owner.task for tab in self._tabs.supervised() if tab.owner}
        paused = {grant for grant, task in tasks.items() if self._pauses.is_paused(task)}
        for grant in self._resumed.keys() - paused:
            self._resumed.pop(grant).set()
        for grant in paused - self._resumed.keys():
            self._resumed[grant] = resumed = asyncio.Event()
            self._turns[grant] = self._jobs.start(self._keep_turn(tasks[grant], resumed, self._turns.get(grant)))

    def is_pending(self, task: Task) -> bool:
        return (job := self._turns.get(task.grant.id)) is not None and not job.done()

    async def wait(self, task: Task) -> None:
        """For the end of what follows a pause. A pause itself is not waited for."""
        while self.is_pending(task) and task.grant.id not in self._resumed:
            await asyncio.wait([self._turns[task.grant.id]])

    def _tabs_of(self, task: Task) -> list[Tab]:
        return [tab for tab in self._tabs.supervised() if tab.owner and tab.owner.task.grant.id == task.grant.id]

    async def _keep_turn(self, task: Task, resumed: asyncio.Event, earlier: asyncio.Task[None] | None) -> None:
        with contextlib.ExitStack() as suspended:
            for tab in self._tabs_of(task):
                suspended.enter_context(self._left.suspending(tab))
            if earlier:
                await asyncio.wait([earlier])
            while not resumed.is_set():
                for tab in self._tabs_of(task):
                    with contextlib.suppress(Unreached):
                        await self._end_scripts(tab)
                await first_of(resumed.wait(), asyncio.sleep(WATCH_SECONDS))
            await self._replace(self._tabs_of(task))

    async def _end_scripts(self, tab: Tab) -> None:
        """Only where there is a secret to type. A check would be lost with its page, and a payment with it."""
        watching = [*self._left.beside(tab), *([tab] if self._left.is_in(tab) else [])]
        if not watching or tab.is_typed_in or tab.checked == tab.loader:
            return
        shown = await Fields(self._worlds, tab).read()
        if any(classify_field(Field(**each)) is FieldClass.SECRET for fields in shown.values() for each in fields):
            for each in watching:
                await self._load_again(each)

    async def _load_again(self, tab: Tab) -> None:
        fields, clock = Fields(self._worlds, tab), asyncio.get_running_loop().time
        earlier = await fields.read()
        if not await self._repeating.load(tab, tab.url):
            raise Unreached
        deadline, count = clock() + DRAW_SECONDS / 2, sum(map(len, earlier.values()))
        while sum(map(len, (await fields.read()).values())) < count and clock() < deadline:
            await asyncio.sleep(LOOK_SECONDS)
        await fields.fill(earlier)
        if tab.owner:
            self._timeline.note(tab.owner.task, StepKind.NOTE, _RELOADED, url=tab.url)

    async def _replace(self, tabs: list[Tab]) -> None:
        await asyncio.gather(*(self._link.settle(tab.id) for tab in tabs))
        if not (task := next((tab.owner.task for tab in reversed(tabs) if tab.owner), None)):
            return
        typed = list(self._typed.pop(task.grant.id, {}).values())
        fields = [each.field for each in typed]
        lent = {part.holder for item in self._wallet.items for part in typed_parts(item, fields)}
        own = [each for each in typed if each.field not in lent]
        self._offers.offer(task, own)
        items = items_of(own, task.grant.id)
        pairs = pairs_of(items, own)
        for tab in tabs:
            # The extension no longer describes these fields, so this is how their stand-ins are accounted for.
            if its := [each for each in typed if (each.tab, each.loads) == (tab.id, tab.loads)]:
                placed = task.disclosure_notes.placed
                placed[tab.id] = (*placed.get(tab.id, ()), *with_stand_ins(its, pairs))
        if not items:
            return
        self._wallet.keep_for_task(task.id, items)
        for url, tab, item in product({each.url for each in typed}, tabs, items):
            self._swaps.note_given(url, tab, item)
        for tab in tabs:
            try:
                await self._kept.take_back(tab, items, pairs)
            except Unreached:
                self._timeline.note(task, StepKind.NOTE, _CLOSED, url=tab.url)
                await self._tabs.close([tab])
            if any(each.tab == tab.id and each.loads != tab.loads for each in typed):
                self._cdp.post("Page.resetNavigationHistory", session=tab.session)  # going back would show it again
