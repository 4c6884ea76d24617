"""The gate: every request of the browser stops here, and goes on only when the supervisor says so."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from functools import partial
from weakref import WeakValueDictionary

from handrail.browser.devtools.cdp import Cdp, Json
from handrail.browser.devtools.connections import Connections
from handrail.browser.devtools.paused import InterceptedRequest, PausedRequest, ReplyWatch
from handrail.browser.gate.describing import Described, Describer
from handrail.browser.gate.holding import CANCELLED, RequestHold
from handrail.browser.gate.resends import Resends
from handrail.browser.gate.swap_typing import Typist
from handrail.browser.gate.swaps import Swaps
from handrail.browser.watch.banners import Banners
from handrail.browser.watch.evidence import EvidenceCollector, Sending
from handrail.browser.watch.replies import Replies
from handrail.browser.watch.tabs import Tab, Tabs, Worker
from handrail.jobs import Jobs
from handrail.protocol.records import StepKind, Waiting
from handrail.supervisor.proposals import Clearance
from handrail.supervisor.supervisor import Supervisor
from handrail.supervisor.timeline import Timeline
from handrail.supervisor.write_queues import QueuedWrite, WriteQueues
from handrail_policies.actions import State
from handrail_policies.outcomes import Finding
from handrail_policies.subjects import address
from handrail_policies.wording import Wording

CONNECT_SECONDS = 1.0  # for an approved request to take its fresh connection before the site's others may follow

_TAKEN = Wording("The agent's own script took this request over, so Handrail did not see what became of it.")


class Gate:
    def __init__(
        self,
        cdp: Cdp,
        supervisor: Supervisor,
        timeline: Timeline,
        queues: WriteQueues,
        tabs: Tabs,
        describer: Describer,
        banners: Banners,
        collector: EvidenceCollector,
        jobs: Jobs,
        replies: Replies,
        swaps: Swaps,
        typist: Typist,
        is_off_limits: Callable[[str], bool],
    ) -> None:
        self._cdp = cdp
        self._supervisor = supervisor
        self._timeline = timeline
        self._queues = queues
        self._tabs = tabs
        self._describer = describer
        self._banners = banners
        self._collector = collector
        self._jobs = jobs
        self._replies = replies
        self._swaps = swaps
        self._typist = typist
        self._is_off_limits = is_off_limits
        self._resends = Resends(Connections(cdp), tabs, collector)
        self._holds: set[RequestHold] = set()
        self._watches: WeakValueDictionary[str, ReplyWatch] = WeakValueDictionary()  # by request
        self._shut = False
        self.before_document: Callable[[Tab, str], Awaitable[None]] | None = None
        cdp.on("Fetch.requestPaused", self._on_paused)

    def start(self) -> None:
        """It is never disabled again: that would deliver everything that is held."""
        self._cdp.post("Fetch.enable", {"patterns": [{"urlPattern": "*"}]})

    def shut(self) -> None:
        """Handrail is quitting, so from now on nothing goes out."""
        self._shut = True

    def before_agent(self, params: Json, session: str, show: Callable[[], None]) -> None:
        """An agent's own interception comes first, and can send a request itself. So it sees only what may go."""
        request = InterceptedRequest(self._cdp, session, params, show)
        if self._typist.is_at(request):
            self._cdp.post("Fetch.continueRequest", {"requestId": request.id}, session)
        elif _is_reply(params) or request.is_asset:
            show()
        else:
            self._take(request)

    def _on_paused(self, params: Json, session: str) -> None:
        if _is_reply(params):
            watch = self._watches.get(params["requestId"], ReplyWatch())
            watch.note_paused()
            self._jobs.start(self._replies.take(params, session)).add_done_callback(lambda _: watch.end())
        else:
            request = PausedRequest(self._cdp, session, params)
            self._watches[request.id] = request.watch
            self._take(request)

    def _take(self, request: PausedRequest) -> None:
        if self._shut or self._is_off_limits(request.url):
            request.drop()
        elif self._typist.takes(request):
            return
        elif self._passes_at_once(request):
            self._pass(request)
        elif not any(hold.takes_back(request) for hold in self._holds):
            self._jobs.start(self._guard(request))

    def _passes_at_once(self, request: PausedRequest) -> bool:
        tab = self._tabs.known_source(request.frame)
        if not request.url.startswith(("http:", "https:")):
            return not request.url.startswith("file:") or (isinstance(tab, Tab) and tab.owner is None)
        if not isinstance(tab, Tab) or self._resends.must_wait(request):
            return False
        if tab.owner is None:
            return True
        try:
            return request.is_asset and self._supervisor.is_plain_read(tab.owner.task, request.action(), tab.url)
        except Exception:
            return False  # the long way reports it

    def _pass(self, request: PausedRequest, *, watch_reply: bool = False) -> None:
        if not isinstance(request, InterceptedRequest):
            self._resends.note_passed(request)
        request.let_through(watch_reply=watch_reply)

    async def _guard(self, request: PausedRequest) -> None:
        try:
            source = await self._tabs.source(request.frame)
            with contextlib.ExitStack() as places:
                if request.blocks_page and isinstance(source, Tab):
                    source.blocked.set()
                    places.callback(source.blocked.clear)
                await self._decide(request, source, places)
        except BaseException:
            request.drop()
            raise

    def _take_place(
        self, request: PausedRequest, source: Tab | Worker | None, places: contextlib.ExitStack
    ) -> QueuedWrite:
        place = self._queues.enter(source, address(request.action())) if request.writes else QueuedWrite()
        places.callback(place.leave)
        return place

    async def _decide(self, request: PausedRequest, source: Tab | Worker | None, places: contextlib.ExitStack) -> None:
        came_at = time.monotonic()
        chain = self._collector.of_request(request.redirected_from) if request.redirected_from else None
        if request.url.startswith("file:") and not (isinstance(source, Tab) and source.owner is None):
            request.drop()
            return
        if self.before_document and isinstance(source, Tab) and request.resource_type == "document":
            await self.before_document(source, request.url)
        place = None if request.resource_type == "document" else self._take_place(request, source, places)
        described = await self._describer.describe(request.action(), source, request)
        if described is None:
            await self._resends.wait_turn(request)
            self._pass(request)
            return
        tab, typed = described.tab, bool(described.proposal.history and described.proposal.history.typed)
        if place is None:
            await self._queues.drain(source, came_at if described.proposal.opens_page and not typed else None)
            place = self._take_place(request, source, places)
        if tab and typed:
            self._collector.moved_on(tab)
        hold = RequestHold(self._cdp, self._resends, request, tab, described.task.grant.waiting is Waiting.PAGE, place)
        hold.came_alone = self._queues.is_only_one(source, place)
        hold.retype = partial(self._retype, described, hold)
        self._holds.add(hold)
        try:
            await self._carry_out(described, hold, chain, await self._await_clearance(described, hold, chain))
        finally:
            self._holds.remove(hold)
            hold.retype = None  # a cycle would keep the body until the collector's next full round
            await hold.turn.aclose()
            await hold.typing.aclose()

    def _retype(self, described: Described, hold: RequestHold) -> contextlib.AbstractAsyncContextManager[PausedRequest]:
        for other in self._holds:
            other.give_way(hold)
        hold.wallet_use = self._swaps.as_sent(hold.wallet_use)
        return self._typist.typing(described, hold.request, hold.wallet_use)

    async def _await_clearance(self, described: Described, hold: RequestHold, chain: Sending | None) -> Clearance:
        keeper, proposal = self._jobs.start(hold.keep()), described.proposal
        hold.picture, hold.again = described.picture, described.again
        deciding = self._supervisor.clear(described.task, proposal, hold, chain.clearance if chain else None)
        try:
            # A waiting page, or a refusal's, says it in the banner's place.
            return await self._banners.accompany(
                described.tab, hold, deciding, announce=not hold.may_park, explain=not proposal.opens_page
            )
        finally:
            keeper.cancel()

    async def _carry_out(
        self, described: Described, hold: RequestHold, chain: Sending | None, clearance: Clearance
    ) -> None:
        if chain and clearance is not chain.clearance:
            self._collector.end_chain(chain)
            chain = None
        if chain is None:
            described.note_decided(clearance)
        if not clearance.send:
            hold.refuse(clearance)
        elif clearance.action_id is None:
            await hold.place.wait_turn()
            if described.proposal.opens_page and not hold.request.writes:
                await self._queues.drain(described.tab)  # the page's last write may have reached the gate after this
            await self._resends.wait_turn(hold.request)
            watch = described.proposal.opens_page or self._collector.awaits_news(described.tab)
            if described.tab and hold.request.may_read_record:
                watch = watch or hold.request.url not in described.tab.no_records
            self._pass(hold.request, watch_reply=self._swaps.watches(hold.request, described.tab) or watch)
            hold.place.leave(hold.request.without_body().until_ended)
        elif not await hold.pass_by_agent():
            clearance.report(Finding(State.UNCERTAIN, _TAKEN))
        else:
            for note in hold.notes:
                self._timeline.note(described.task, StepKind.NOTE, note, url=hold.request.url)
            sending = chain or described.sending(clearance, hold.request)
            self._typist.note_sent(described.act, sending)
            await self._release(sending, hold, first=chain is None)

    async def _release(self, sending: Sending, hold: RequestHold, *, first: bool) -> None:
        """Send one hop of an action."""
        request = sending.request = hold.request
        sending.agents_id = hold.agents_id
        sending.replied.clear()
        if self._shut:
            request.drop()
            sent, following = False, None
        else:
            following = self._collector.follow(sending) if first else None
            self._resends.note_passed(request)
            sent = await self._swaps.send(request, sending.clearance.wallet_use, sending.tab)
        hold.place.leave(sending.replied.wait if sent else None)
        if first and not sent:
            if following:
                following.cancel()
            sending.clearance.report(Finding(State.WITHDRAWN, CANCELLED))
        elif sent and hold.alone:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(sending.replied.wait(), CONNECT_SECONDS)


def _is_reply(params: Json) -> bool:
    return "responseStatusCode" in params or "responseErrorReason" in params
