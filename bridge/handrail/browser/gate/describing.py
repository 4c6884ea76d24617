"""Says whose a request is, and sets it beside what its tab showed."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from handrail.browser.companion.link import Link
from handrail.browser.devtools.paused import PausedRequest
from handrail.browser.gate.late_press import LatePress
from handrail.browser.repeating import Repeating
from handrail.browser.watch.camera import Camera
from handrail.browser.watch.causes import Causes
from handrail.browser.watch.evidence import Sending
from handrail.browser.watch.tabs import Owner, Tab, Tabs, Worker
from handrail.supervisor.proposals import Again, Clearance, Proposal, TakePicture, off_loop
from handrail.supervisor.tasks.act import Act
from handrail.supervisor.tasks.acts import Acts
from handrail.supervisor.tasks.pauses import Pauses
from handrail.supervisor.tasks.tab_history import TabHistory
from handrail.supervisor.tasks.tasks import Task
from handrail_policies.actions import Action, Kind, Risk
from handrail_policies.bodies import read_body
from handrail_policies.causes import CHECK_PATH
from handrail_policies.outcomes import Evidence
from handrail_policies.risk import judge
from handrail_policies.services import is_captcha_vendor
from handrail_policies.signs.links import may_be_command, may_end_checkout
from handrail_policies.sites import origin_of, path_of, site_of

RELINK_SECONDS = 2.0
SETTLE_TRIES = 3
MOST_HOPS = 8
_ANSWER_CHARACTERS = 64 * 1024


@dataclass(frozen=True, slots=True)
class Described:
    task: Task
    proposal: Proposal
    tab: Tab | None
    act: Act | None
    illustrate: Callable[[str], None] = lambda _: None  # gives a step the picture of that tab
    picture: TakePicture | None = None
    again: Again | None = None

    def note_decided(self, clearance: Clearance) -> None:
        if clearance.action_id and clearance.judgement and clearance.judgement.risk is not Risk.LOW:
            self.illustrate(clearance.action_id)
        if self.act:
            self.act.note_decided(clearance.judgement, is_over=clearance.send or self.proposal.opens_page)

    def sending(self, clearance: Clearance, request: PausedRequest | None) -> Sending:
        act, fields = self.act, self.proposal.action.fields
        if act and clearance.ticket:
            act.used = True
        typed = tuple(field.value for field in fields if field.value and field.type != "hidden")
        pays = clearance.judgement is not None and clearance.judgement.kind is Kind.PAYMENT
        evidence = Evidence(
            before_text=act.scene.text if act else "", typed=typed, payment=pays, request=self.proposal.action
        )
        return Sending(clearance, self.tab, evidence, request, self.proposal.opens_page)


class Describer:
    def __init__(
        self,
        pauses: Pauses,
        link: Link,
        tabs: Tabs,
        causes: Causes,
        camera: Camera,
        repeating: Repeating,
        stray_task: Callable[[], Task],
        clock: Callable[[], float],
    ) -> None:
        self._pauses = pauses
        self._link = link
        self._tabs = tabs
        self._causes = causes
        self._camera = camera
        self._repeating = repeating
        self._stray_task = stray_task
        self._clock = clock

    async def describe(
        self, action: Action, source: Tab | Worker | None, request: PausedRequest | None = None
    ) -> Described | None:
        """None if it is the person's own, and so neither gated nor recorded. A socket message has no `request`."""
        writes = request is None or request.writes
        if isinstance(source, Worker) and writes:
            # The latest click says whose it is, and word of that may still be on its way.
            served = (tab for tab in self._tabs.supervised() if origin_of(tab.url) == origin_of(source.url))
            await asyncio.gather(*(self._causes.settle(tab) for tab in served))
        tab = source if isinstance(source, Tab) else self._likely_tab(source, action.url)
        if tab is None:
            return self._describe_stray(action, source)
        if tab.owner is None:
            return None
        is_page = request is not None and request.resource_type == "document"
        opens_page = is_page and request is not None and request.frame == tab.id
        # A new tab's first request comes from a click in the tab that opened it.
        is_new = tab.loads == 0 or not tab.url.startswith("http")
        origin = tab.opener if opens_page and is_new and tab.opener else tab
        owner, watched = tab.owner, self._link.connected
        came_in_pause = self._pauses.is_paused(owner.task)
        if opens_page:
            owner.task.disclosure_notes.awaited.set()  # so that the page is read while it is asked for its acts
        if writes:
            watched = await self._await_evidence(origin)
        elif is_page and not (request and request.redirected_from):
            watched = await self._causes.settle(origin)
        elif may_end_checkout(action) or may_be_command(action):
            await self._causes.settle(origin)
        typed = opens_page and request is not None and self._was_typed(tab, origin, request)
        paused, acts = self._pauses.is_paused(owner.task), self._causes.acts(origin)
        acts.touches += typed and paused  # the gateway holds the agent's
        seen = replace(action, unwatched=not watched and not paused, in_frame=is_page and not opens_page)
        if request and writes and not is_page:
            seen = replace(seen, sender=self._causes.senders.of(tab, request))
        act, seen = await self._blame(seen, origin, owner, request, typed=typed)
        declared = self._causes.declared(origin, self._clock(), use=True) if typed else act and act.declared
        may_pay = request is None or not request.is_asset
        proposal = Proposal(
            replace(seen, effect=declared.effect if declared else None),
            click=act.step_id if act else "",
            repeats=origin.repeats.step_id if origin.repeats else "",
            opens_page=opens_page,
            besides=request.besides if request else "",
            why=declared.why if declared else "",
            came_in_pause=came_in_pause,
            agent_is_loose=owner.handed_over,
            redirected=bool(request and request.redirected_from),
            answers_check=act is None and tab.checked == tab.loader != "" and _is_only_an_answer(action),
            known=owner.known if act and request and writes else None,
            undo_of=owner.undo_of,
            history=_history_of(origin, acts, act, typed=typed),
            order=owner.task.order_notes.order(act.scene if act else None, _shop_url(origin)) if may_pay else None,
        )
        if opens_page:
            self._causes.note_opening(tab, act if writes and not proposal.redirected else None)
            # Anybody may have posted a link, whereas a redirect or a form is the site's own.
            by_link = act is not None and act.control.role == "link"
            tab.route = (*(() if typed or by_link else origin.route[-MOST_HOPS:]), action.url.partition("?")[0])
            tab.shop_url = "" if typed else _handing_over(origin, self._causes.latest(origin), proposal)
            if tab.shop_url and not owner.task.disclosure_notes.is_scripted(action.url, origin.id):
                owner.task.disclosure_notes.words.note_hand_over(action.url, tab.shop_url)
            if origin is tab and not proposal.redirected:
                acts.note_leaving(tab.loads, typed=typed)
        illustrate = partial(self._camera.illustrate_action, origin, origin.loads, owner.task.id)
        # Handrail's own errands and undos end with their tab.
        may_repeat = (
            act and act.can_be_repeated and (origin.repeats or not owner.is_handrail) and not proposal.redirected
        )
        again = LatePress(self._repeating, self._tabs, origin, act, owner.task) if act and may_repeat else None
        return Described(owner.task, proposal, tab, act, illustrate, partial(self._picture, origin, act), again)

    async def _picture(self, tab: Tab, act: Act | None, before_press: bool) -> bytes | None:
        return act.picture if act and act.picture and before_press else await self._camera.now(tab)

    async def _await_evidence(self, tab: Tab) -> bool:
        """A worker that restarts is back in a moment, and a busy page answers late. Neither is worth a question."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._link.until(connected=True), RELINK_SECONDS)
        for _ in range(SETTLE_TRIES):
            if await self._causes.settle(tab):
                return True
        return False

    async def _blame(
        self, action: Action, tab: Tab, owner: Owner, request: PausedRequest | None, *, typed: bool
    ) -> tuple[Act | None, Action]:
        may_write = action.writes or (action.resource_type != "document" and may_end_checkout(action))
        latest, earlier = self._causes.latest(tab), self._causes.candidates(tab) if may_write else []
        if self._answers_challenge(owner, action):
            latest, earlier = None, []
        elif request and not request.writes:
            only_shows = request.is_asset or request.redirected_from or typed or (latest and latest.used)
            latest = None if only_shows else latest
        work = partial(
            self._causes.describe, action, tab, latest, earlier, request.header("referer") if request else ""
        )
        return await off_loop(action, work) if earlier or (latest and latest.typed_since) else work()

    def _was_typed(self, tab: Tab, origin: Tab, request: PausedRequest) -> bool:
        by_page = self._causes.page_asked_for(tab, request.url) or request.header("referer") or origin is not tab
        return not (by_page or request.writes or request.redirected_from)

    def _answers_challenge(self, owner: Owner, action: Action) -> bool:
        """Only while a check waits for the person, and by where it goes: anybody can put a word into a query."""
        if not self._pauses.needs_person(owner.task):
            return False
        return is_captcha_vendor(action.url) or CHECK_PATH.search(path_of(action.url)) is not None

    def _likely_tab(self, worker: Worker | None, url: str) -> Tab | None:
        """A shared worker serves every tab of its site, so while an agent has any tab, its requests are gated."""
        origin = origin_of(worker.url if worker else url)

        def likelihood(tab: Tab) -> tuple[bool, bool, float]:
            act = self._causes.latest(tab)
            same_context = worker is not None and tab.context == worker.context
            return origin_of(tab.url) == origin, same_context, act.at if act else 0.0

        tab = max(self._tabs.supervised(), key=likelihood, default=None)
        if tab and tab.owner and origin_of(tab.url) != origin and self._is_halted(tab.owner.task):
            # A stop or a pause must not silence the sites that only the person has open.
            return next((own for own in self._tabs.all() if origin_of(own.url) == origin), tab)
        return tab

    def _is_halted(self, task: Task) -> bool:
        return self._pauses.has_stopped(task) or self._pauses.is_paused(task)

    def _describe_stray(self, action: Action, source: Tab | Worker | None) -> Described | None:
        """With no agent about, a worker may still replay what an agent's page queued earlier."""
        origin = origin_of(source.url if source else action.url)
        if any(origin_of(tab.url) == origin for tab in self._tabs.all()):
            return None
        if not action.writes and judge(action).risk is Risk.LOW:
            return None
        return Described(self._stray_task(), Proposal(action), None, None)


def _is_only_an_answer(action: Action) -> bool:
    body = read_body(action).text[:_ANSWER_CHARACTERS].lower()
    return "passw" not in body and any(map(CHECK_PATH.search, (path_of(action.url), body)))


def _shop_url(tab: Tab) -> str:
    return tab.shop_url if tab.shop_url and site_of(tab.shop_url) != site_of(tab.url) else tab.url


def _handing_over(tab: Tab, act: Act | None, proposal: Proposal) -> str:
    """The checkout that a tab leaves to pay elsewhere. A plain link may lead to another shop instead."""
    if act and act.control.role == "link" and not act.is_grave and act.could.kind is not Kind.PREVIEW:
        return tab.shop_url if site_of(proposal.action.url) == site_of(tab.url) else ""
    has_basket = (act and act.scene.page_total) or (proposal.order and proposal.order.items)
    return _shop_url(tab) if tab.shop_url or has_basket else ""


def _history_of(tab: Tab, acts: Acts, act: Act | None, *, typed: bool) -> TabHistory:
    openers = [tab]
    while (opener := openers[-1].opener) and not opener.closed and opener not in openers:
        openers.append(opener)
    return TabHistory(
        tab.id,
        tab.context,
        tuple(gesture for gesture in tab.gestures if gesture.loads == tab.loads),
        openers[-1].id,
        openers[-1].url,
        tuple(gesture.step_id for opener in openers[1:] for gesture in opener.gestures),
        act.scene.page_url if act else "",
        typed,
        tab.loads,
        acts.follows_grave(tab.loads),
        acts.touches,
        tab.route,
        tab.is_typed_in,
        tab.exchanges,
        openers[-1].typed_addresses,
    )
