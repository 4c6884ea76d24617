"""The one path that every effect takes: describe, judge, ask if needed, record, send."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import replace

from handrail.journal import Journal, JournalFault
from handrail.journal.records import Decider, StepKind, TaskState
from handrail.supervisor.asking import Asking, first_of, until_abandoned
from handrail.supervisor.bulk import Bulk
from handrail.supervisor.events import Ending, Events, QuestionKind, StepChanged, Trouble
from handrail.supervisor.outcomes import Outcomes
from handrail.supervisor.pauses import Pauses
from handrail.supervisor.policy_file import PolicyFile
from handrail.supervisor.proposals import Case, Clearance, Hold, Proposal
from handrail.supervisor.questions import Questions
from handrail.supervisor.repeats import Repeats
from handrail.supervisor.tasks import Task, Tasks
from handrail.supervisor.timeline import Timeline
from handrail.vault import Vault
from handrail_policies.actions import Action, Channel, Judgement, Kind, Risk, State
from handrail_policies.deciding import Decision, Handling, decide
from handrail_policies.outcomes import Finding
from handrail_policies.pacing import Pacer
from handrail_policies.policy import Spent
from handrail_policies.redaction import Redactor
from handrail_policies.risk import judge
from handrail_policies.sameness import essence
from handrail_policies.sites import covers, host_of, site_of
from handrail_policies.wording import Wording

MAX_WAITING = 250  # actions of one task
BACKGROUND_SECONDS = 10  # background writes to one address are recorded once in this time

log = logging.getLogger(__name__)

_RANK = {risk: rank for rank, risk in enumerate(Risk)}
_READ = Clearance(send=True)
_UNSENT = {
    Ending.DENIED: (State.REFUSED, Wording("The person refused it.")),
    Ending.EXPIRED: (State.EXPIRED, Wording("Nobody answered in time.")),
    Ending.WITHDRAWN: (State.WITHDRAWN, Wording("It was withdrawn.")),
}
_BROKEN = Wording("Handrail could not check it, because of a fault of its own.")
_UNRECORDED = Wording("Handrail could not record it. {fault}")
_STOPPED = Wording("The person stopped this task.")
_PAUSED = Wording("The task is paused.")
_CUT_OFF = Wording("This agent's access has ended.")
_CROWDED = Wording("Too many of this task's actions are waiting.")
_TWIN = Wording("It repeats a request that was waiting, and only one copy is sent.")
_NEW_SITE = Wording("Let {agent} go to {host}?")
_NOT_GRANTED = Wording("This site is not among those that you gave this agent.")
_PACING = Wording("Waiting {seconds} s, so as not to press {host}")


class Supervisor:
    def __init__(
        self, journal: Journal, vault: Vault, policy_file: PolicyFile, events: Events, clock: Callable[[], float]
    ) -> None:
        self.journal = journal
        self.policy_file = policy_file
        self.events = events
        self.clock = clock
        self.redactor = Redactor()
        self.pacer = Pacer()
        self.questions = Questions(events, clock)
        self.tasks = Tasks(journal, self.redactor, events, clock)
        self.timeline = Timeline(journal, self.redactor, events, clock)
        self.pauses = Pauses(self.tasks, self.questions, self.timeline, events)
        self.outcomes = Outcomes(journal, self.redactor, self.timeline, self.tasks, events)
        self._vault = vault
        self._asking = Asking(self.questions, self.timeline, self.redactor)
        self._repeats = Repeats(journal, clock)
        self._bulk = Bulk(clock)
        self._waiting: dict[Case, asyncio.Task[tuple[Clearance, Hold | None]]] = {}
        self._background_seen: dict[tuple[str, str], float] = {}
        self._send_listeners: list[Callable[[Case], None]] = []
        self.tasks.on_end(self._on_task_end)

    def before_sending(self, listener: Callable[[Case], None]) -> None:
        """`listener` sees each action that is about to be sent. If it raises, the action is not sent."""
        self._send_listeners.append(listener)

    def is_plain_read(self, task: Task, proposal: Proposal) -> bool:
        """The quick way for a page's pictures and scripts. False means only that `clear` must decide."""
        decision = self._decide(task, proposal, judge(proposal.action))
        return decision.judgement.kind is Kind.READ and decision.handling is Handling.RUN

    def may_visit(self, task: Task, url: str) -> bool:
        """Whether opening this page needs no more thought, under the task's grant and limits."""
        page = Proposal(Action("GET", url, resource_type="document"))
        return _granted(task, url) and self._decide(task, page, judge(page.action)).handling is not Handling.FORBID

    def cut_off(self, grant_id: str) -> None:
        """A grant has been revoked or has expired. An agent that has left may still have something waiting."""
        for task in {*self.tasks.running(), *(case.task for case in self._waiting)}:
            if task.grant.id == grant_id:
                self.questions.refuse_all(_CUT_OFF, task.id)
                self.tasks.end(task, TaskState.STOPPED)

    def note_reply(self, url: str, channel: Channel, status: int, retry_after: str | None) -> None:
        """A site that says "too many" is left alone for a while by whatever is paced."""
        if status == 429 or (status == 503 and retry_after):
            self.pacer.note_pushback(site_of(url), channel, self.clock(), retry_after)
        elif (
            status < 400
            and self.pacer.wait_for(self.policy_file.policy, site_of(url), channel, Kind.READ, self.clock()) <= 0
        ):
            self.pacer.note_accepted(site_of(url), channel)

    def is_deciding(self, task: Task) -> bool:
        return any(case.task is task for case in self._waiting)

    async def wait_for_decisions(self, task: Task) -> None:
        """Returns once none of the task's actions is waiting."""
        while pending := [job for case, job in self._waiting.items() if case.task is task]:
            await asyncio.wait(pending)

    async def clear(self, task: Task, proposal: Proposal, hold: Hold | None = None) -> Clearance:
        """Whether to send it. This never raises: whatever goes wrong, the answer is no."""
        hold = hold or Hold()
        if proposal.barred:
            return Clearance(send=False, state=State.REFUSED, why=_PAUSED)
        try:
            case = self._describe(task, proposal)
            if case is None:
                return _READ
            if case not in self._waiting:
                if sum(other.task is task for other in self._waiting) >= MAX_WAITING:
                    return Clearance(send=False, state=State.REFUSED, why=_CROWDED)
                self._waiting[case] = asyncio.ensure_future(self._pursue(case))
            elif case.holds[0].waits.is_set():
                hold.asked = case.holds[0].asked
                hold.waits.set()
            case.holds.append(hold)
            clearance, chosen = await asyncio.shield(self._waiting[case])
        except asyncio.CancelledError:
            hold.withdraw(_UNSENT[Ending.WITHDRAWN][1])
            raise
        except Exception as error:
            return Clearance(send=False, state=State.REFUSED, why=self._report(error))
        if clearance.send and chosen is not hold:
            return replace(clearance, send=False, state=State.WITHDRAWN, why=_TWIN, twin_sent=True)
        return clearance

    def _describe(self, task: Task, proposal: Proposal) -> Case | None:
        """The action's case, which may be one that waits already. None for what needs no record."""
        action = proposal.action
        fingerprint = self._vault.fingerprint(essence(action))
        judgement = judge(action)
        if proposal.known and _RANK[proposal.known.risk] >= _RANK[judgement.risk]:
            judgement = replace(proposal.known, amount=proposal.known.amount or judgement.amount)
        if judgement.risk is not Risk.HIGH and not proposal.undo_of:
            judgement = self._repeats.was_high(fingerprint) or judgement
        if twin := self._twin(task, fingerprint, judgement):
            return twin
        case = Case(task, proposal, self._decide(task, proposal, judgement), fingerprint, self.pauses.is_paused(task))
        self._check_grant(case)
        if proposal.must_ask:
            case.must_ask()
        if case.decision.handling is Handling.RUN and judgement.kind is Kind.READ:
            return None
        if case.background and not self._worth_recording(case):
            return None
        self.timeline.learn(action)
        return case

    async def _pursue(self, case: Case) -> tuple[Clearance, Hold | None]:
        try:
            await self._bulk.gather(case)
            await self._pace(case)
            self._bulk.check_rate(case, self.policy_file.policy.medium_per_minute)
            self._repeats.check(case)
            self.timeline.record(case)
            return await self._resolve(case)
        except Exception as error:
            why = self._report(error)
            if case.question:
                self.questions.end(case.question, Ending.WITHDRAWN, why)
            self.outcomes.found(case.id, Finding(State.REFUSED, why))
            return Clearance(send=False, action_id=case.id, state=State.REFUSED, why=why), None
        finally:
            case.over = True
            del self._waiting[case]

    async def _resolve(self, case: Case) -> tuple[Clearance, Hold | None]:
        if case.judgement.risk is Risk.HIGH and case.judgement.kind is not Kind.BULK:
            self._repeats.remember(case)
        if why := self._forbids(case, case.decision):
            return self._refuse(case, State.REFUSED, why, Decider.POLICY), None
        asks, began = case.decision.handling is Handling.ASK, self.clock()
        if asks or case.decision.delay_seconds:
            kind = QuestionKind.APPROVAL if asks else QuestionKind.DELAY
            seconds = self.policy_file.policy.question_seconds if asks else case.decision.delay_seconds
            ending = await self._asking.ask(case, kind, seconds)
            self.journal.update_action(case.id, waited=self.clock() - began if asks else 0.0)
            if ending is not Ending.APPROVED and (asks or ending is not Ending.EXPIRED):
                state, why = _UNSENT[ending]
                said = (case.question.why if case.question else None) or why
                return self._refuse(
                    case, state, said, case.task.answered_by if ending is Ending.DENIED else Decider.NOBODY
                ), None
            for hold in tuple(case.holds):
                await hold.confirm()
            # Other payments may have been sent meanwhile, and the policy may have changed.
            if why := self._forbids(case, self._decide(case.task, case.proposal, case.judgement)):
                return self._refuse(case, State.REFUSED, why, Decider.POLICY), None
        newest = next((hold for hold in reversed(case.holds) if not hold.gone.is_set()), None)
        if newest is None:
            why = case.holds[-1].why_gone or _UNSENT[Ending.WITHDRAWN][1]
            return self._refuse(case, State.WITHDRAWN, why, Decider.NOBODY), None
        self._record_as_sent(case, case.task.answered_by if asks else Decider.POLICY)
        approved, followed = asks and not self._only_travels(case), case.task.paced and case.judgement.caused
        return Clearance(True, case.id, case.judgement, approved=approved, followed=followed), newest

    def _record_as_sent(self, case: Case, decider: Decider) -> None:
        for listener in self._send_listeners:
            listener(case)
        judgement, now = case.judgement, self.clock()
        self.journal.update_action(case.id, durable=judgement.risk is not Risk.LOW, sent_at=now, decided_by=decider)
        self.events.emit(StepChanged(case.task_id, case.id))
        self._bulk.note_sent(case)
        if judgement.caused and judgement.kind is not Kind.READ:
            self.pacer.note_sent(site_of(case.action.url), case.proposal.channel, judgement.kind, now)
        if judgement.kind is Kind.PAYMENT:
            case.task.payments[case.id] = judgement.amount
        if case.new_site:
            case.task.more_sites.add(case.new_site)
        # Another agent may be waiting with the very same thing.
        for other in self._waiting:
            same = other is not case and other.fingerprint == case.fingerprint
            if same and other.question and (sent := self.journal.step(case.id)):
                self.questions.amend(other.question, warnings=(*other.warnings, self._repeats.warning(sent)))

    def _refuse(self, case: Case, state: State, why: Wording, decider: Decider) -> Clearance:
        self.journal.update_action(case.id, decided_by=decider)
        self.outcomes.found(case.id, Finding(state, why))
        return Clearance(False, case.id, case.judgement, state=state, why=why)

    def _decide(self, task: Task, proposal: Proposal, judgement: Judgement) -> Decision:
        return decide(
            self.policy_file.policy,
            proposal.action,
            judgement,
            agent=task.grant.agent,
            limits=task.limits,
            spent=Spent(tuple(task.payments.values())),
        )

    def _forbids(self, case: Case, decision: Decision) -> Wording | None:
        if case.task.state is TaskState.STOPPED and case.judgement.risk is not Risk.LOW:
            return _STOPPED
        return decision.judgement.reason if decision.handling is Handling.FORBID else None

    def _twin(self, task: Task, fingerprint: str, judgement: Judgement) -> Case | None:
        """The waiting action that this one repeats. The person saw an amount, so another amount is no repeat."""
        for case in self._waiting:
            same = case.fingerprint == fingerprint and case.task.grant.id == task.grant.id
            open_still = case.question is None or case.question.ending in (None, Ending.APPROVED)
            once_only = case.judgement.risk is Risk.HIGH or case.judgement.kind is Kind.MESSAGE or case.question
            if same and open_still and once_only and judgement.amount in (None, case.judgement.amount):
                return case
        return None

    def _check_grant(self, case: Case) -> None:
        task, url = case.task, case.action.url
        leaves_browser = case.proposal.channel in (Channel.API, Channel.CUSTOMER_SERVICE)
        if not (case.proposal.opens_page or leaves_browser) or _granted(task, url):
            return
        case.new_site = host_of(url)
        if case.decision.handling is Handling.ASK or case.judgement.kind is not Kind.READ:
            case.warnings.append(_NOT_GRANTED)
            case.must_ask()
        else:
            case.headline = _NEW_SITE.format(agent=task.grant.agent, host=case.new_site)
            case.must_ask(replace(case.judgement, reason=_NOT_GRANTED))

    @staticmethod
    def _only_travels(case: Case) -> bool:
        """Leave to open a page is no approval of what its redirects do."""
        return case.judgement.kind is Kind.READ

    def _worth_recording(self, case: Case) -> bool:
        now = self.clock()
        if case.by_person:
            return False
        key = (case.task_id, case.action.url.partition("?")[0])
        if now - self._background_seen.get(key, float("-inf")) < BACKGROUND_SECONDS:
            return False
        self._background_seen = {k: at for k, at in self._background_seen.items() if now - at < BACKGROUND_SECONDS}
        self._background_seen[key] = now
        return True

    async def _pace(self, case: Case) -> None:
        policy, judgement, proposal = self.policy_file.policy, case.judgement, case.proposal
        paced = (case.task.paced or policy.preset == "strict") and judgement.caused and not proposal.undo_of
        if not paced or judgement.kind is Kind.READ or case.decision.handling is Handling.FORBID or case.by_person:
            return
        site = site_of(case.action.url)
        while (seconds := self.pacer.wait_for(policy, site, proposal.channel, judgement.kind, self.clock())) > 0:
            if case.abandoned or case.task.state is TaskState.STOPPED:
                return
            sentence = _PACING.format(seconds=round(seconds), host=host_of(case.action.url))
            self.timeline.note(case.task, StepKind.ROUTE, sentence, channel=proposal.channel)
            for hold in case.holds:
                hold.waits.set()
            await first_of(asyncio.sleep(seconds), until_abandoned(case))

    def _on_task_end(self, task: Task) -> None:
        if task.state is TaskState.STOPPED:
            self.questions.refuse_all(_STOPPED, task.id)

    def _report(self, error: Exception) -> Wording:
        if isinstance(error, JournalFault):
            why = _UNRECORDED.format(fault=str(error))
        else:
            log.error("Checking an action failed", exc_info=error)
            why = _BROKEN
        self.events.emit(Trouble(Wording("An action was not sent. {why}").format(why=why)))
        return why


def _granted(task: Task, url: str) -> bool:
    return task.grant.sites is None or covers((*task.grant.sites, *task.more_sites), url)
