"""The one path that every effect takes: facts, verdict, a question if needed, commit."""

import asyncio
import logging
from dataclasses import dataclass, replace
from functools import partial

from handrail.journal import JournalFault
from handrail.journal.findings import CLOSED
from handrail.protocol.events import Ending, Events, Trouble
from handrail.protocol.records import Decider, StepKind
from handrail.supervisor.asking.asking import Asking
from handrail.supervisor.asking.bulk import Bulk
from handrail.supervisor.asking.late import LateYes, is_stale, note_replacing
from handrail.supervisor.asking.questions import SAID_NO
from handrail.supervisor.asking.repeats import Repeats
from handrail.supervisor.asking.same_press import shared_answer
from handrail.supervisor.asking.unlocking import Unlocking
from handrail.supervisor.commit import PAUSED, Committer
from handrail.supervisor.judging.facts import Turn
from handrail.supervisor.judging.judges import reach_verdict
from handrail.supervisor.judging.lending import use_of
from handrail.supervisor.judging.memory import Memory
from handrail.supervisor.judging.verdict import Answered, Is, Refuse
from handrail.supervisor.orders.purchase import Purchase
from handrail.supervisor.orders.purchases import Purchases
from handrail.supervisor.outcomes import Outcomes
from handrail.supervisor.pacing import Pacing
from handrail.supervisor.pending import Pending, Stage, goes_once
from handrail.supervisor.proposals import Clearance, Hold, Proposal, off_loop
from handrail.supervisor.refusals import Refusals
from handrail.supervisor.tasks.pauses import Pauses
from handrail.supervisor.tasks.tasks import Task
from handrail.supervisor.timeline import Timeline
from handrail.supervisor.write_queues import Write
from handrail.wallet import Password
from handrail_policies.actions import Action, Kind, Risk, State
from handrail_policies.amounts import same_amount
from handrail_policies.bodies import read_body
from handrail_policies.deciding import Handling
from handrail_policies.risk import judge
from handrail_policies.sites import host_of
from handrail_policies.subjects import identifiers, is_heartbeat, subject
from handrail_policies.wording import Wording, paragraph

MAX_WAITING = 250  # actions of one task that have a question each
MAX_GATHERED = 5000  # with those that may share one
SIBLING_SECONDS = 0.5

log = logging.getLogger(__name__)

_UNRECORDED_READ = Clearance(send=True)
_UNSENT = {
    Ending.DENIED: (State.REFUSED, SAID_NO),
    Ending.EXPIRED: (State.EXPIRED, Wording("Nobody answered in time.")),
    Ending.WITHDRAWN: (State.WITHDRAWN, Wording("It was withdrawn.")),
}
_WITHDRAWN = _UNSENT[Ending.WITHDRAWN][1]
_BROKEN = Wording("Handrail could not check it, because of a fault of its own.")
_UNRECORDED = Wording("Handrail could not record it. {fault}")
_CROWDED = Wording("Too many of this task's actions are waiting.")
_TWIN = Wording("It repeats a request that was waiting, and only one copy is sent.")
_REDIRECTED = Wording("The site sent it on to {host}")


@dataclass(eq=False, repr=False)
class Supervisor:
    _memory: Memory
    _committer: Committer
    _asking: Asking
    _timeline: Timeline
    _outcomes: Outcomes
    _pauses: Pauses
    _pacing: Pacing
    _repeats: Repeats
    _bulk: Bulk
    _purchases: Purchases
    _late: LateYes
    _refusals: Refusals
    _unlocking: Unlocking
    _events: Events

    def __post_init__(self) -> None:
        self._waiting: dict[Pending, asyncio.Task[Clearance]] = {}

    def is_plain_read(self, task: Task, action: Action, page_url: str) -> bool:
        """The quick way for a page's pictures and scripts. False means only that `clear` must decide."""
        if task.disclosure_notes.needs_a_look(action.url, page_url):
            return False
        task.disclosure_notes.note_request(action.url)
        decision = self._committer.decide(task, action, judge(action))
        return decision.judgement.kind is Kind.READ and decision.handling is Handling.RUN

    def undecided(self) -> set[Task]:
        """The tasks of which an action is waiting."""
        return {pending.task for pending in self._waiting}

    async def wait_for_decisions(self, task: Task) -> None:
        """Returns once none of the task's actions is waiting."""
        while jobs := [job for pending, job in self._waiting.items() if pending.task is task]:
            await asyncio.wait(jobs)

    async def wait_until_settled(self, task: Task) -> None:
        """Also gives what the task has sent a few seconds to reach an outcome."""
        await self.wait_for_decisions(task)
        await self._outcomes.wait_for_sent(task.id)

    async def clear(
        self, task: Task, proposal: Proposal, hold: Hold | None = None, redirect_of: Clearance | None = None
    ) -> Clearance:
        """Whether to send it. This never raises: whatever goes wrong, the answer is no."""
        hold = hold or Hold()
        try:
            pending = await self._judge(task, proposal, hold, redirect_of)
            while not hold.gone.is_set() and (other := self._asks_for_same_site(pending)):
                await pending.wait_behind(self._waiting[other])
                hold.place.stalled = False
                pending = await self._judge(task, proposal, hold, redirect_of)
            if why := self._committer.halted(task, pending.action, pending.judged):
                return await self._keep_back(pending, why)
            return await self._follow_redirect(pending, redirect_of) or await self._decide(pending, hold)
        except asyncio.CancelledError:
            hold.withdraw(_WITHDRAWN)
            raise
        except Exception as error:
            return Clearance(send=False, state=State.REFUSED, why=self._report(error))

    async def _judge(self, task: Task, proposal: Proposal, hold: Hold, redirect_of: Clearance | None) -> Pending:
        notes, url = task.disclosure_notes, proposal.action.url
        if proposal.opens_page or notes.is_scripted(url) or notes.may_get_words(url, proposal.action.page_url):
            await notes.catch_up()
        if proposal.history:
            notes.note_sending(proposal.action, proposal.history)

        def work() -> tuple[Pending, Write]:
            facts = self._memory.facts(task, proposal, redirect_of)
            pending = Pending(task, facts, reach_verdict(facts), hold)
            self._purchases.prepare(pending)
            return pending, _as_write(pending)

        pending, write = await off_loop(proposal.action, work)
        while item := self._unfetched(pending):
            why = await self._unlocking.fetch(pending, item)
            hold.place.stalled = False
            if why:
                pending.add(Refuse(why))
            else:
                pending, write = await off_loop(proposal.action, work)
        if pause := self._memory.until_next_code(pending):
            pending.announce_wait(asked=False)
            await asyncio.sleep(pause)
            hold.place.stalled = False
        if pending.verdict.wallet_use.to_type:
            # Another request of the same press may yet show the stand-in, and then nothing needs to be typed.
            hold.wallet_use = pending.verdict.wallet_use
            hold.place.stall()
            await asyncio.sleep(SIBLING_SECONDS)
            hold.place.stalled = False
            pending, write = await off_loop(proposal.action, work)
        self._memory.after_verdict(pending)
        hold.wallet_use = pending.verdict.wallet_use
        await hold.place.know(write)
        return pending

    def _unfetched(self, pending: Pending) -> Password | None:
        """A link that it would carry, unless it is refused anyway."""
        items = (item for item in pending.verdict.wallet_use.items if type(item) is Password and not item.real)
        item = next(items, None)
        return item if item and self._committer.review(pending) is not Handling.FORBID else None

    async def _follow_redirect(self, pending: Pending, first: Clearance | None) -> Clearance | None:
        """The first hop's clearance goes on, unless this one is forbidden or does more. Then it is a new action."""
        verdict, judged, writes = pending.verdict, pending.judged, pending.action.writes
        if first is None or (was := first.judgement) is None or verdict.stands_alone or verdict.refusal:
            return None
        does_more = judged.risk.exceeds(was.risk) or (
            judged.risk is Risk.HIGH and judged.kind not in (was.kind, Kind.UNREADABLE)
        )
        costs_more = was.amount and judged.amount and not same_amount(was.amount, judged.amount)
        if does_more or costs_more or (verdict.new_site and not first.approved):
            return None
        pending.add(Is(was if writes else judged))
        await pending.holds[0].prepare(alone=writes and goes_once(was, approved=first.approved))
        pays = first.approved and was.kind is Kind.PAYMENT
        if why := self._committer.forbids(pending, pending.judged, anywhere=pays and not writes):
            pending.add(Refuse(why))
            return None
        self._purchases.note_page(pending)
        sentence = _REDIRECTED.format(host=host_of(pending.action.url))
        self._timeline.note(pending.task, StepKind.ROUTE, sentence, url=pending.action.url, background=not writes)
        return first

    async def _decide(self, pending: Pending, hold: Hold) -> Clearance:
        if pending.facts.along and pending.facts.along.repeats_a_no:
            return await self._keep_back(pending, SAID_NO)
        if pending.proposal.repeats:
            self._repeats.check(pending)
        renewed = self._late.approved_as(pending)
        may_be_leg = not (renewed or self._twin(pending) or hold.place.write.heartbeat)
        if may_be_leg and (further := await self._purchases.clear(pending)):
            for item in pending.verdict.wallet_use.items if further.send else ():
                if isinstance(item, Password):
                    self._timeline.note(pending.task, StepKind.NOTE, use_of(item, pending.action.url))
            return further
        if may_be_leg and (shared := await shared_answer(pending, self._waiting)):
            if not shared.send:
                return await self._keep_back(pending, SAID_NO) if shared.is_refused_by_person else shared
            pending.add(Answered())
        self._memory.note_own_action(pending)
        if self._strays_into_pause(pending):
            return await self._keep_back(pending, PAUSED)
        if twin := renewed or self._twin(pending):
            self._purchases.note_copy(pending)
            pending = twin
            pending.join(hold)
        elif self._committer.review(pending) is Handling.RUN and not self._timeline.is_worth_recording(pending):
            return await self._pass_unrecorded(pending, hold)
        elif self._is_crowded(pending):
            self._timeline.record(pending)
            return self._committer.refuse(pending, State.REFUSED, _CROWDED, Decider.NOBODY)
        else:
            note_replacing(pending, self._waiting)
            self._waiting[pending] = asyncio.ensure_future(self._pursue(pending, self._purchases.begin(pending)))
        clearance = await asyncio.shield(self._waiting[pending])
        if clearance.send and pending.chosen is not hold:
            return replace(clearance, send=False, state=State.WITHDRAWN, why=_TWIN, twin_sent=True)
        return clearance

    def _strays_into_pause(self, pending: Pending) -> bool:
        """It is neither the person's, nor the write that the agent's last act is still owed."""
        is_pages = pending.facts.turn is Turn.NOBODY or pending.judged.kind is Kind.BACKGROUND
        return is_pages and self._committer.is_held_by_pause(pending)

    async def _keep_back(self, pending: Pending, why: Wording) -> Clearance:
        await off_loop(pending.action, partial(self._timeline.prepare, pending))
        return self._refusals.keep_back(pending, why)

    async def _pass_unrecorded(self, pending: Pending, hold: Hold) -> Clearance:
        if pending.action.writes:
            await hold.prepare(alone=False)  # a stop may come while it waits its turn
            why = self._committer.halted(pending.task, pending.action, pending.judged)
            if why or self._strays_into_pause(pending):
                return await self._keep_back(pending, why or PAUSED)
        return _UNRECORDED_READ

    def _is_crowded(self, pending: Pending) -> bool:
        waiting = [other for other in self._waiting if other.task is pending.task]
        if pending.judgement.risk is not Risk.HIGH or self._bulk.is_gathered(pending):
            return len(waiting) >= MAX_GATHERED
        return sum(other.batch is None and other.judgement.risk is Risk.HIGH for other in waiting) >= MAX_WAITING

    def _asks_for_same_site(self, pending: Pending) -> Pending | None:
        """One answer about the agent's own words settles all that waits to go to that site."""
        if (ours := pending.verdict.writes) is None or pending.proposal.repeats or self._twin(pending):
            return None
        others = ((each, each.verdict.writes) for each in self._waiting if each.task is pending.task)
        return next((each for each, theirs in others if theirs and theirs.party == ours.party), None)

    def _twin(self, pending: Pending) -> Pending | None:
        if pending.proposal.repeats:
            return None  # it has been set beside its first try already
        return next((other for other in self._waiting if pending.repeats(other)), None)

    async def _pursue(self, pending: Pending, purchase: Purchase | None) -> Clearance:
        try:
            await off_loop(pending.action, partial(self._timeline.prepare, pending))
            await self._bulk.gather(pending)
            if pending.decision.handling is not Handling.FORBID:
                await self._pacing.wait(pending)
            if not pending.proposal.repeats:
                self._repeats.check(pending)
            self._bulk.check_rate(pending)
            self._committer.review(pending)
            self._timeline.record(pending)
            self._repeats.remember(pending)
            if pending.is_answered and not pending.proposal.repeats:
                pending.move(Stage.APPROVED)
            clearance = await self._await_leave(pending) or await self._commit(pending, purchase)
        except Exception as error:
            why = self._report(error)
            self._asking.withdraw(pending, why)
            clearance = self._committer.refuse(pending, State.REFUSED, why, Decider.NOBODY)
        finally:
            del self._waiting[pending]
            self._events.wake()
        if question := pending.question:
            clearance = replace(clearance, said=question.said, is_refused_by_person=question.is_refused_by_person)
        return self._purchases.conclude(purchase, clearance) if purchase else clearance

    async def _await_leave(self, pending: Pending) -> Clearance | None:
        """Waits for the person, a delay or a pause. The policy may change during each. A result is a refusal."""
        delayed = False
        while (handling := self._committer.review(pending)) is not Handling.FORBID and not pending.approved:
            if handling is Handling.ASK:
                ending = await self._asking.ask(pending)
                self._memory.after_answer(pending, ending)
            elif pending.decision.delay_seconds and not delayed:
                delayed, ending = True, await self._asking.delay(pending)
            elif self._committer.is_held_by_pause(pending) and pending.task.running:
                ending = await self._asking.sit_out(pending, self._pauses.wait(pending.task))
            else:
                break
            if ending is not Ending.APPROVED:
                state, why = _UNSENT[ending]
                said = (pending.question.why if pending.question else None) or pending.holds[-1].why_gone or why
                decider = pending.task.answered_by if ending is Ending.DENIED and said != CLOSED else Decider.NOBODY
                why = said if said == CLOSED else paragraph(pending.decision.over_budget, said)
                return self._committer.refuse(pending, state, why, decider)
        return None

    async def _commit(self, pending: Pending, purchase: Purchase | None) -> Clearance:
        if pending.decision.handling is not Handling.FORBID and not await self._choose_copy(pending, purchase):
            why = pending.holds[-1].why_gone or _WITHDRAWN
            return self._committer.refuse(pending, State.WITHDRAWN, why, Decider.NOBODY)
        clearance = self._committer.commit(pending)
        if clearance.send:
            self._pacing.note_sent(pending)
            # Another agent may be waiting with the very same thing.
            for other in self._waiting:
                if other is not pending and other.fingerprint == pending.fingerprint:
                    self._asking.warn(other, self._repeats.warning_of(pending.id))
                if other is not pending and other.question and other.decision.budget:
                    self._committer.review(other)
                    self._asking.show_budget(other)
        return clearance

    async def _choose_copy(self, pending: Pending, purchase: Purchase | None) -> bool:
        may_repeat = pending.approved and pending.again is not None
        if may_repeat and is_stale(pending):
            with self._purchases.set_aside(purchase):
                may_repeat = not await self._late.repeat(pending)
        if (is_chosen := await pending.choose_copy()) or not may_repeat:
            return is_chosen
        # Only choosing shows for certain that the page has given its request up.
        with self._purchases.set_aside(purchase):
            await self._late.repeat(pending)
        return await pending.choose_copy()

    def _report(self, error: Exception) -> Wording:
        if isinstance(error, JournalFault):
            why = _UNRECORDED.format(fault=str(error))
        else:
            log.error("Checking an action failed", exc_info=error)
            why = _BROKEN
        self._events.emit(Trouble(Wording("An action was not sent. {why}").format(why=why)))
        return why


def _as_write(pending: Pending) -> Write:
    action, kind = pending.action, pending.judged.kind
    if action.method != "SEND" and (kind in (Kind.READ, Kind.PAYMENT) or action.method in ("GET", "HEAD")):
        return Write(free=True)
    heartbeat = pending.judged.risk is not Risk.HIGH and is_heartbeat(action) and not _was_typed(pending)
    if action.method == "SEND":
        return Write(heartbeat=heartbeat)
    records = () if pending.proposal.is_typing else tuple(identifiers(action))
    return Write(heartbeat=heartbeat, records=records, thing=subject(action) or pending.fingerprint)


def _was_typed(pending: Pending) -> bool:
    """An editor may send its text bare, and that may read like a heartbeat."""
    field = (
        pending.proposal.history.gestures[-1].sets if pending.proposal.history and pending.proposal.is_typing else None
    )
    return field is not None and read_body(pending.action).text.strip('"') in field.value
