"""An action between its verdict and its release, and the moves that it can make."""

import asyncio
from dataclasses import dataclass, field
from enum import Enum, auto
from weakref import WeakValueDictionary

from handrail.jobs import first_of
from handrail.protocol.events import Ending
from handrail.protocol.records import Change
from handrail.supervisor.asking.questions import Question
from handrail.supervisor.judging.facts import Facts
from handrail.supervisor.judging.verdict import Finding, Verdict, fold
from handrail.supervisor.proposals import Again, Clearance, Hold, Proposal
from handrail.supervisor.tasks.tasks import Task, new_id
from handrail_policies.actions import Action, Judgement, Kind, Risk
from handrail_policies.amounts import same_amount
from handrail_policies.deciding import Decision, Handling
from handrail_policies.orders import Order
from handrail_policies.purchases import Leg, leg_of
from handrail_policies.wording import Wording

# A second click on a form cancels the first request just before it makes the next. Both are one question.
REJOIN_SECONDS = 1.0
BATCH_SECONDS = 60


class Stage(Enum):
    JUDGED = auto()
    ASKED = auto()  # it waits for the person's answer
    HELD = auto()  # it waits for a delay or a pause to end
    APPROVED = auto()
    SENT = auto()
    UNSENT = auto()


MOVES = {
    Stage.JUDGED: {Stage.ASKED, Stage.HELD, Stage.APPROVED, Stage.SENT, Stage.UNSENT},
    Stage.ASKED: {Stage.APPROVED, Stage.UNSENT},
    Stage.HELD: {Stage.JUDGED, Stage.UNSENT},
    Stage.APPROVED: {Stage.SENT, Stage.UNSENT, Stage.JUDGED},  # a warning that comes after a yes takes it back
    Stage.SENT: set(),
    Stage.UNSENT: set(),
}


@dataclass(frozen=True, slots=True)
class Values:
    """What a request sends and changes, masked for one purpose."""

    pairs: tuple[tuple[str, str], ...] = ()
    changes: tuple[Change, ...] = ()


class Pending:
    """Its values are in clear, and stay in memory."""

    def __init__(self, task: Task, facts: Facts, verdict: Verdict, hold: Hold) -> None:
        self.id = new_id()
        self.task = task
        self.facts = facts
        self.decision = Decision(verdict.judgement, Handling.FORBID)  # the policy's, as of its last review
        self.holds = [hold]  # its copies, oldest first
        self.chosen: Hold | None = None
        self.batch: Batch | None = None
        self.question: Question | None = None
        self.answers_for: set[int] = set()  # the other sorts of write from its press that share its answer
        self.replaced = asyncio.Event()  # its agent has since tried the same thing in another way
        self.waited = 0.0  # for the person
        self.stored = Values()
        self.once_confirmed: Wording | None = None  # its line in the timeline then, masked
        self._verdict = verdict
        self._stage = Stage.JUDGED
        self._leg: Leg | None = None

    @property
    def verdict(self) -> Verdict:
        return self._verdict

    def add(self, *findings: Finding) -> None:
        """What shows only beside the other actions that wait."""
        for finding in findings:
            self._verdict = fold(self._verdict, finding)

    def move(self, stage: Stage) -> None:
        if stage not in MOVES[self._stage]:
            raise RuntimeError(f"An action that is {self._stage.name} cannot become {stage.name}.")
        self._stage = stage

    @property
    def approved(self) -> bool:
        return self._stage is Stage.APPROVED

    @property
    def over(self) -> bool:
        return not MOVES[self._stage]

    @property
    def task_id(self) -> str:
        return self.task.id

    @property
    def proposal(self) -> Proposal:
        return self.facts.proposal

    @property
    def action(self) -> Action:
        return self.facts.action

    @property
    def fingerprint(self) -> str:
        return self.facts.fingerprint

    @property
    def by_person(self) -> bool:
        return self.facts.by_person

    @property
    def why(self) -> str:
        return self.proposal.why or self.task.why

    @property
    def judged(self) -> Judgement:
        """Before the person's policy."""
        return self._verdict.judgement

    @property
    def judgement(self) -> Judgement:
        return self.decision.judgement

    @property
    def order(self) -> Order | None:
        return self._verdict.order if self.judged.kind is Kind.PAYMENT else None

    @property
    def earlier_line(self) -> str:
        """The step of its order that is counted so far."""
        return self._verdict.continues.line if self._verdict.continues else ""

    @property
    def is_answered(self) -> bool:
        """By an earlier yes, which knew of all that the person would now be told."""
        answered = self._verdict.answered
        is_within = answered is not None and set(self._verdict.warnings) <= set(answered.warnings)
        return is_within and (self.decision.over_budget is None or self.may_pass_budget)

    @property
    def may_pass_budget(self) -> bool:
        """Whether the question that it goes by said that it would."""
        if self.question:
            return self.question.prompt.over_budget
        return self._verdict.answered is not None and self._verdict.answered.over_budget

    @property
    def warnings(self) -> tuple[Wording, ...]:
        over = self.decision.over_budget
        return (over, *self._verdict.warnings) if over else self._verdict.warnings

    @property
    def leg(self) -> Leg:
        """Its part in a purchase."""
        self._leg = self._leg or leg_of(self.action, self.judged)
        return self._leg

    @property
    def background(self) -> bool:
        return self.judgement.kind is Kind.BACKGROUND and self.decision.handling is Handling.RUN

    @property
    def abandoned(self) -> bool:
        return all(hold.gone.is_set() for hold in self.holds)

    @property
    def again(self) -> Again | None:
        return self.holds[-1].again if self.batch is None else None

    def repeats(self, waiting: "Pending") -> bool:
        """The person saw an amount, so another amount is no repeat. Nor is a call whose body was not all seen."""
        if waiting.fingerprint != self.fingerprint or waiting.task.grant.id != self.task.grant.id:
            return False
        if waiting.batch and not waiting.batch.is_grave and waiting.proposal.click == self.proposal.click:
            return False  # one click may well make the same small change twice
        same = self.action.body_whole or self.action.resource_type == "document"
        open_still = waiting.question is None or waiting.question.ending in (None, Ending.APPROVED)
        once_only = waiting.judgement.risk is Risk.HIGH or waiting.judgement.kind is Kind.MESSAGE or waiting.question
        ours, theirs = self.judged.amount, waiting.judged.amount
        same_goods = not (self.order and waiting.order) or _goods(self.order) == _goods(waiting.order)
        same_price = ours is None or (theirs and same_amount(ours, theirs))
        return bool(same and open_still and once_only and same_price and same_goods)

    def join(self, hold: Hold) -> None:
        self.holds[-1].place.leave()
        self.holds.append(hold)
        if self.holds[0].waits.is_set():
            self.announce_wait(asked=self.holds[0].asked)

    def renew(self, later: "Pending") -> None:
        """The same action, made again. Its id, its step and its answer stay."""
        self.facts, self._verdict, self._leg = later.facts, later.verdict, None

    def give_up(self, why: Wording) -> None:
        for hold in self.holds:
            hold.withdraw(why)
        self.holds[-1].why_gone = why

    def announce_wait(self, *, asked: bool) -> None:
        for hold in self.holds:
            hold.asked = asked
            hold.place.stall()
            hold.place.asked_alone = asked and self.batch is None
            hold.place.asked_in_bulk = asked and self.batch is not None
            hold.waits.set()

    async def wait_behind(self, decision: "asyncio.Future[Clearance]") -> None:
        """Until another action's question is decided, or its own page gives it up."""
        self.announce_wait(asked=True)
        await first_of(asyncio.shield(decision), self.holds[0].gone.wait())

    async def until_abandoned(self) -> None:
        while True:
            for hold in tuple(self.holds):
                await hold.gone.wait()
            await asyncio.sleep(REJOIN_SECONDS)
            if self.abandoned:
                return

    async def until_lost(self) -> None:
        """Until no answer could send it."""
        if self.again:
            await first_of(self.replaced.wait(), self.again.until_impossible())
        await self.until_abandoned()

    async def choose_copy(self) -> bool:
        """The newest that can still be sent. False if there is none."""
        alone = goes_once(self.judgement, approved=self.approved)
        if self.batch and not self.batch.is_grave and self.judged.kind is not Kind.MESSAGE:
            alone = False  # a fresh connection for each of hundreds of edits would stall the site
        while hold := next((hold for hold in reversed(self.holds) if not hold.gone.is_set()), None):
            hold.place.stalled = False
            await hold.prepare(alone=alone)
            if not hold.gone.is_set():
                self.chosen = hold
                return True
        return False


def _goods(order: Order) -> object:
    return order.items, order.address, order.renewal


def goes_once(judgement: Judgement, *, approved: bool) -> bool:
    """Whether the browser must be kept from sending it again by itself."""
    return (
        judgement.risk is Risk.HIGH or judgement.kind is Kind.MESSAGE or (approved and judgement.kind is not Kind.READ)
    )


@dataclass(eq=False)
class Batch:
    """Writes that share one question: like ones from one click, or those past the limit for a minute."""

    begun_at: float
    # By id. It outlasts them by a minute, and an upload's bodies must not.
    members: WeakValueDictionary[str, Pending] = field(default_factory=WeakValueDictionary)
    things: set[str] = field(default_factory=set)  # the names of what they change
    count: int = 0  # of those things
    is_grave: bool = False  # each would be high by itself
    question: Question | None = None

    def is_open(self, now: float) -> bool:
        if self.question is None:
            return now - self.begun_at < BATCH_SECONDS
        if self.question.ending is Ending.WITHDRAWN:
            return False
        return self.question.ending is None or now - self.question.ended_at < BATCH_SECONDS
