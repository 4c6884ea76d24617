"""The gate: every request of the browser stops here, and goes on only when the supervisor says so."""

import asyncio
import contextlib
from dataclasses import replace

from handrail.browser.devtools.cdp import Cdp, Json
from handrail.browser.devtools.paused import PausedRequest
from handrail.browser.gate.describing import Described, Describer
from handrail.browser.gate.holding import CANCELLED, RequestHold
from handrail.browser.gate.resends import Resends
from handrail.browser.watch.banners import Banners
from handrail.browser.watch.challenges import Challenges
from handrail.browser.watch.evidence import EvidenceCollector, Sending
from handrail.browser.watch.tabs import Tab, Tabs
from handrail.jobs import Jobs
from handrail.journal.records import StepKind, Waiting
from handrail.supervisor.proposals import Clearance, Proposal
from handrail.supervisor.supervisor import Supervisor
from handrail_policies.actions import Channel, Risk, State
from handrail_policies.outcomes import Finding, challenge_in_headers
from handrail_policies.risk import judge
from handrail_policies.wording import Wording

CONNECT_SECONDS = 1.0  # for an approved request to take its fresh connection before the site's others may follow

_NOT_WHOLE = Wording("The browser did not make the same request again after the wait, so nothing was sent.")
_SHARED_CONNECTION = Wording(
    "This could not be given a connection of its own. If that connection drops, the browser may send it again."
)


class Gate:
    def __init__(
        self,
        cdp: Cdp,
        supervisor: Supervisor,
        tabs: Tabs,
        describer: Describer,
        banners: Banners,
        collector: EvidenceCollector,
        challenges: Challenges,
        jobs: Jobs,
    ) -> None:
        self._cdp = cdp
        self._supervisor = supervisor
        self._tabs = tabs
        self._describer = describer
        self._banners = banners
        self._collector = collector
        self._challenges = challenges
        self._jobs = jobs
        self._resends = Resends(cdp, collector)
        self._returning: set[RequestHold] = set()
        self._shut = False
        cdp.on("Fetch.requestPaused", self._on_paused)

    def start(self) -> None:
        """It is never disabled again: that would deliver everything that is held."""
        self._cdp.post("Fetch.enable", {"patterns": [{"urlPattern": "*"}]})

    def shut(self) -> None:
        """Handrail is quitting, so from now on nothing goes out."""
        self._shut = True

    def _on_paused(self, params: Json, session: str) -> None:
        if "responseStatusCode" in params or "responseErrorReason" in params:
            self._jobs.start(self._on_reply(params, session))
            return
        request = PausedRequest(self._cdp, session, params)
        if self._shut:
            request.drop()
        elif self._passes_at_once(request):
            self._pass(request)
        elif not any(hold.takes_back(request) for hold in self._returning):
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
            return request.is_asset and self._supervisor.is_plain_read(tab.owner.task, Proposal(request.action()))
        except Exception:
            return False  # the long way reports it

    def _pass(self, request: PausedRequest, *, watch_reply: bool = False) -> None:
        self._resends.note_passed(request)
        request.let_through(watch_reply=watch_reply)

    async def _guard(self, request: PausedRequest) -> None:
        try:
            await self._decide(request)
        except BaseException:
            request.drop()
            raise

    async def _decide(self, request: PausedRequest) -> None:
        chain = self._collector.of_request(request.redirected_from) if request.redirected_from else None
        source = await self._tabs.source(request.frame)
        if chain and _stays_within(chain, request) and not self._leaves_sites(chain, request):
            await self._release(chain, request)
            return
        if chain:
            self._collector.end_chain(chain)
        if request.url.startswith("file:") and not (isinstance(source, Tab) and source.owner is None):
            request.drop()
            return
        described = await self._describer.describe(request.action(), source, request)
        if described is None:
            await self._resends.wait_turn(request)
            self._pass(request)
            return
        tab, proposal = described.tab, described.proposal
        if tab and proposal.opens_page and not request.header("referer") and not request.redirected_from:
            self._collector.moved_on(tab)
        hold = RequestHold(self._cdp, request, tab, may_park=described.task.grant.waiting is Waiting.PAGE)
        clearance = await self._await_clearance(described, hold)
        if not clearance.send:
            hold.refuse(clearance)
        elif clearance.action_id is None:
            await self._resends.wait_turn(request)
            self._pass(request, watch_reply=proposal.opens_page or self._collector.awaits_news(tab))
        elif hold.parked and not await self._unpark(hold):
            self._supervisor.outcomes.found(clearance.action_id, Finding(State.WITHDRAWN, _NOT_WHOLE))
            hold.refuse(replace(clearance, send=False, state=State.WITHDRAWN, why=_NOT_WHOLE))
        else:
            await self._send(described, clearance, hold.request)

    def _leaves_sites(self, chain: Sending, request: PausedRequest) -> bool:
        tab = chain.tab
        if tab is None or tab.owner is None or request.frame != tab.id or request.resource_type != "document":
            return False
        return not chain.clearance.approved and not self._supervisor.may_visit(tab.owner.task, request.url)

    async def _await_clearance(self, described: Described, hold: RequestHold) -> Clearance:
        keeper, proposal = self._jobs.start(hold.keep()), described.proposal
        deciding = self._supervisor.clear(described.task, proposal, hold)
        try:
            # A waiting page, or a refusal's, says it in the banner's place.
            return await self._banners.accompany(
                described.tab, hold, deciding, announce=not hold.may_park, explain=not proposal.opens_page
            )
        finally:
            keeper.cancel()

    async def _unpark(self, hold: RequestHold) -> bool:
        self._returning.add(hold)
        try:
            return await hold.unpark()
        finally:
            self._returning.discard(hold)

    async def _send(self, described: Described, clearance: Clearance, request: PausedRequest) -> None:
        sending = described.sending(clearance, request)
        if not await self._release(sending, request, first=True) and clearance.action_id:
            self._supervisor.outcomes.found(clearance.action_id, Finding(State.WITHDRAWN, CANCELLED))

    async def _release(self, sending: Sending, request: PausedRequest, *, first: bool = False) -> bool:
        """Send one hop of an action. False if the browser no longer had it."""
        sending.request = request
        sending.replied.clear()
        async with contextlib.AsyncExitStack() as stack:
            clearance, tab = sending.clearance, sending.tab
            high = clearance.judgement is not None and clearance.judgement.risk is Risk.HIGH
            alone = (high or clearance.approved) and (first or request.writes)
            if alone:
                fresh = await stack.enter_async_context(
                    self._resends.fresh_connection(request, tab.context if tab else "")
                )
                if not fresh and tab and tab.owner:
                    self._supervisor.timeline.note(tab.owner.task, StepKind.NOTE, _SHARED_CONNECTION, url=request.url)
            else:
                await self._resends.wait_turn(request)
            if self._shut:
                request.drop()
                return False
            following = self._collector.follow(sending) if first else None
            self._resends.note_passed(request)
            if not await request.send():
                if following:
                    following.cancel()
                return False
            if alone:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(sending.replied.wait(), CONNECT_SECONDS)
            return True

    async def _on_reply(self, params: Json, session: str) -> None:
        try:
            source = self._tabs.known_source(params.get("frameId", ""))
            tab = source if isinstance(source, Tab) else None
            await self._collector.take_reply(params, session, tab)
            status = params.get("responseStatusCode", 0)
            headers = {each["name"].lower(): each["value"] for each in params.get("responseHeaders", ())}
            if status and tab and tab.owner:
                self._supervisor.note_reply(params["request"]["url"], Channel.WEB, status, headers.get("retry-after"))
            if (
                tab
                and tab.id == params["frameId"]
                and params["resourceType"] == "Document"
                and status // 100 not in (0, 3)
            ):
                self._challenges.seen_in_headers(tab, params["request"]["url"], challenge_in_headers(status, headers))
        finally:
            self._cdp.post("Fetch.continueRequest", {"requestId": params["requestId"]}, session)


def _stays_within(chain: Sending, request: PausedRequest) -> bool:
    """An approval is for the whole chain. Anything else may not be redirected into something riskier."""
    if chain.clearance.approved:
        return True
    assert chain.clearance.judgement is not None
    order = list(Risk)
    return order.index(judge(request.action()).risk) <= order.index(chain.clearance.judgement.risk)
