"""What the supervisor tells front ends. Events are frozen, so they may cross to another thread."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from handrail.journal.records import Change, StepRecord
from handrail_policies.actions import Risk, State
from handrail_policies.wording import Wording

log = logging.getLogger(__name__)


class QuestionKind(StrEnum):
    APPROVAL = "approval"
    CHALLENGE = "challenge"  # the agent is paused until the person has done something
    DELAY = "delay"  # the action goes ahead when the time is up, unless the person cancels it


class Ending(StrEnum):
    APPROVED = "approved"
    DENIED = "denied"
    RESUMED = "resumed"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True, slots=True)
class Prompt:
    """What a question shows. Personal values stand in full, so it is never stored; secrets are masked."""

    id: str
    kind: QuestionKind
    task_id: str
    agent: str
    goal: str
    headline: Wording
    reason: Wording
    host: str = ""
    risk: Risk | None = None
    amount: str = ""
    amount_source: str = ""  # "request" or "page"
    warnings: tuple[Wording, ...] = ()
    changes: tuple[Change, ...] = ()
    requests: tuple[str, ...] = ()  # "POST https://..."; several for a bulk change
    body: tuple[tuple[str, str], ...] = ()
    why: str = ""  # the agent's own claim
    to_copy: str = ""  # an address or a message, for the person to read in full or take elsewhere
    picture: bytes | None = None
    expires_at: float | None = None


@dataclass(frozen=True, slots=True)
class QuestionAsked:
    prompt: Prompt


@dataclass(frozen=True, slots=True)
class QuestionChanged:
    prompt: Prompt


@dataclass(frozen=True, slots=True)
class QuestionEnded:
    id: str
    ending: Ending
    why: Wording | None = None


@dataclass(frozen=True, slots=True)
class TaskStarted:
    task_id: str


@dataclass(frozen=True, slots=True)
class TaskChanged:
    task_id: str


@dataclass(frozen=True, slots=True)
class TaskEnded:
    task_id: str


@dataclass(frozen=True, slots=True)
class StepAdded:
    step: StepRecord


@dataclass(frozen=True, slots=True)
class StepChanged:
    task_id: str
    step_id: str


@dataclass(frozen=True, slots=True)
class OutcomeFound:
    task_id: str
    action_id: str
    state: State
    reference: str | None
    finding: Wording


@dataclass(frozen=True, slots=True)
class PausesChanged:
    pass


@dataclass(frozen=True, slots=True)
class UndoListChanged:
    pass


@dataclass(frozen=True, slots=True)
class StatusChanged:
    pass


@dataclass(frozen=True, slots=True)
class TimelineWanted:
    """The person pressed "Open timeline" in the extension."""

    task_id: str | None


@dataclass(frozen=True, slots=True)
class Trouble:
    """Something went wrong that the person should hear of now."""

    message: Wording


Event = (
    QuestionAsked
    | QuestionChanged
    | QuestionEnded
    | TaskStarted
    | TaskChanged
    | TaskEnded
    | StepAdded
    | StepChanged
    | OutcomeFound
    | PausesChanged
    | UndoListChanged
    | StatusChanged
    | TimelineWanted
    | Trouble
)


class Events:
    def __init__(self) -> None:
        self._listeners: list[Callable[[Event], None]] = []

    def subscribe(self, listener: Callable[[Event], None]) -> Callable[[], None]:
        """Returns the way to unsubscribe."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def emit(self, event: Event) -> None:
        for listener in tuple(self._listeners):
            try:
                listener(event)
            except Exception:
                # Listeners only show things. A question that nobody saw expires to no.
                log.exception("A listener failed on %s", type(event).__name__)
