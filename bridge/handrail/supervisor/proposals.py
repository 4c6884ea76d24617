"""What a channel hands to the supervisor, and what it gets back."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from handrail.supervisor.questions import Question
from handrail.supervisor.tasks import Task, new_id
from handrail.supervisor.trails import Trail
from handrail_policies.actions import Action, Channel, Judgement, Kind, Risk, State
from handrail_policies.deciding import Decision, Handling
from handrail_policies.wording import Wording


@dataclass(frozen=True, slots=True)
class Proposal:
    """An effect that somebody wants to have."""

    action: Action
    channel: Channel = Channel.WEB
    click: str = ""  # the step that caused it
    opens_page: bool = False  # it would take a tab to its URL
    known: Judgement | None = None  # what the channel knows it to be; this can raise the rules' risk, never lower it
    headline: Wording | None = None  # in place of the rules' own question
    summary: Wording | None = None  # in place of the rules' own line in the timeline
    text: str = ""  # a message, which the question shows in full
    barred: bool = False  # its task is paused, and no gateway keeps its agent from the page
    must_ask: bool = False  # whatever the policy would let run
    undo_of: str | None = None
    trail: Trail | None = None
    picture: Callable[[], Awaitable[bytes | None]] | None = None  # takes a masked picture for the dialog


class Hold:
    """One copy of a request, kept back by its channel. The channel withdraws it when it can no longer be sent."""

    def __init__(self) -> None:
        self.waits = asyncio.Event()  # set once it has to wait: for the person, a delay or pacing
        self.asked = False  # it waits for the person
        self.gone = asyncio.Event()
        self.why_gone: Wording | None = None

    def withdraw(self, why: Wording) -> None:
        self.why_gone = self.why_gone or why
        self.gone.set()

    async def confirm(self) -> None:
        """Called just before a copy is chosen, for a channel that has to look to learn that it has gone."""


@dataclass(frozen=True, slots=True)
class Clearance:
    """If `send`, it has been recorded as sent: send it once, and give the outcome to `Outcomes`."""

    send: bool
    action_id: str | None = None  # None for what is not recorded, such as a plain read
    judgement: Judgement | None = None
    approved: bool = False  # by the person
    state: State | None = None  # when it is not sent
    why: Wording | None = None
    twin_sent: bool = False  # another copy of it was sent in its place
    followed: bool = False  # an errand waits to hear how it ends, however low its risk

    @property
    def wants_outcome(self) -> bool:
        risky = self.judgement is not None and self.judgement.risk is not Risk.LOW
        return self.send and self.action_id is not None and (risky or self.approved or self.followed)


@dataclass(eq=False)
class Case:
    """An action on its way through the supervisor. Its values are in clear, and stay in memory."""

    task: Task
    proposal: Proposal
    decision: Decision
    fingerprint: str
    by_person: bool = False  # it came while the person had the browser, so its values are not kept
    id: str = field(default_factory=new_id)
    holds: list[Hold] = field(default_factory=list)  # its copies, oldest first
    warnings: list[Wording] = field(default_factory=list)
    headline: Wording | None = None
    new_site: str | None = None  # approving lets the task onto this site
    batch: "Batch | None" = None
    question: Question | None = None
    over: bool = False  # sent, or never to be

    @property
    def task_id(self) -> str:
        return self.task.id

    @property
    def action(self) -> Action:
        return self.proposal.action

    @property
    def judgement(self) -> Judgement:
        return self.decision.judgement

    @property
    def background(self) -> bool:
        return self.judgement.kind is Kind.BACKGROUND and self.decision.handling is Handling.RUN

    @property
    def abandoned(self) -> bool:
        return all(hold.gone.is_set() for hold in self.holds)

    def must_ask(self, judgement: Judgement | None = None) -> None:
        if self.decision.handling is not Handling.FORBID:
            self.decision = replace(self.decision, judgement=judgement or self.judgement, handling=Handling.ASK)


@dataclass(eq=False)
class Batch:
    """Like writes to sibling URLs from one click."""

    begun_at: float
    cases: list[Case] = field(default_factory=list)
    question: Question | None = None
