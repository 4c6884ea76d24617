"""The tasks that are running. What they did is in the journal; this is their short-lived state."""

import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from handrail.journal import Journal, JournalFault
from handrail.protocol.events import Events, TaskChanged, TaskEnded, TaskStarted, Trouble
from handrail.protocol.records import Decider, GrantRecord, StepRecord, TaskRecord, TaskState
from handrail.supervisor.orders.order_notes import OrderNotes
from handrail.supervisor.tasks.disclosure_notes import DisclosureNotes
from handrail_policies.actions import CALLED_OFF, Kind, Risk, State
from handrail_policies.policy import Limits
from handrail_policies.redaction import Redactor
from handrail_policies.sites import covers
from handrail_policies.wording import Wording

REMEMBERS_SECONDS = 3600  # after so long a rest, it is more likely a new conversation


def new_id() -> str:
    return secrets.token_hex(6)


@dataclass(eq=False)
class Task:
    id: str
    grant: GrantRecord
    active_at: float
    goal: str = ""
    named: bool = False  # the agent stated it, so the agent's browser connections join it
    paced: bool = False  # an intent: the policy's pacing applies whatever the preset
    limits: Limits = field(default_factory=Limits)
    why: str = ""  # the agent's reason for what it does next
    state: TaskState = TaskState.RUNNING
    silenced: bool = False  # it had ended when the person pressed Stop, and its tabs were still open
    more_sites: set[str] = field(default_factory=set)  # beyond its grant, allowed by the person for this task
    order_notes: OrderNotes = field(default_factory=OrderNotes)
    disclosure_notes: DisclosureNotes = field(default_factory=DisclosureNotes)
    practice: bool = False  # of the demo or the lab
    answered_by: Decider = Decider.PERSON

    @property
    def running(self) -> bool:
        return self.state is TaskState.RUNNING

    def may_visit(self, url: str) -> bool:
        return self.grant.sites is None or covers((*self.grant.sites, *self.more_sites), url)


class Tasks:
    def __init__(self, journal: Journal, redactor: Redactor, events: Events, clock: Callable[[], float]) -> None:
        self._journal = journal
        self._redactor = redactor
        self._events = events
        self._clock = clock
        self._running: dict[str, Task] = {}
        self._end_listeners: list[Callable[[Task], None]] = []

    def running(self) -> list[Task]:
        return list(self._running.values())

    def of_grant(self, grant_id: str) -> list[Task]:
        return [task for task in self.running() if task.grant.id == grant_id]

    def get(self, task_id: str) -> Task | None:
        return self._running.get(task_id)

    def on_end(self, listener: Callable[[Task], None]) -> None:
        self._end_listeners.append(listener)

    def start(
        self,
        grant: GrantRecord,
        *,
        goal: str = "",
        words: str = "",
        plan: Iterable[str] = (),
        limits: Limits | None = None,
        named: bool = False,
        paced: bool = False,
    ) -> Task:
        task = Task(new_id(), grant, self._clock(), goal, named, paced, limits or Limits())
        task.disclosure_notes.note_named(goal, words, *(plan := tuple(plan)))
        mask = self._redactor.text
        self._journal.add_task(
            TaskRecord(task.id, grant.agent, task.active_at, mask(goal), mask(words), tuple(map(mask, plan)))
        )
        self._running[task.id] = task
        self._events.emit(TaskStarted(task.id))
        return task

    def name(self, task: Task, goal: str, words: str, plan: Iterable[str], limits: Limits) -> None:
        """A name that comes late adopts what went before."""
        task.disclosure_notes.note_named(goal, words, *(plan := tuple(plan)))
        mask = self._redactor.text
        self._journal.update_task(task.id, goal=mask(goal), words=mask(words), plan=tuple(map(mask, plan)))
        task.goal, task.named, task.limits = goal, True, limits
        self.touch(task)
        self._events.emit(TaskChanged(task.id))

    def entitle(self, task: Task, title: str) -> None:
        """Only for showing. Unlike a name, it is not the person's word and draws no other connection to the task."""
        if title and title != task.goal and task.running and not task.named:
            self._journal.update_task(task.id, goal=self._redactor.text(title))
            task.goal = title
            self._events.emit(TaskChanged(task.id))

    def current(self, grant: GrantRecord, last: Task | None = None) -> Task:
        """The task of an agent that acts now: the one that it named, else the one that it had, else a new one."""
        named = [task for task in self.of_grant(grant.id) if task.named]
        if last and last.running and (last.named or not named):
            task = last
        else:
            task = named[-1] if named else self.start(grant)
            if last and last.running:
                self.end(last, TaskState.FINISHED)
            self.carry_over(last, task)
        self.touch(task)
        return task

    def carry_over(self, last: Task | None, task: Task) -> None:
        """An agent that goes on to another task over the same connection still knows what it has read."""
        if last and last is not task and self._clock() - last.active_at < REMEMBERS_SECONDS:
            task.disclosure_notes.inherit(last.disclosure_notes)

    def touch(self, task: Task) -> None:
        task.active_at = self._clock()

    def end(self, task: Task, state: TaskState, *, report: str = "", claimed_success: bool | None = None) -> None:
        if self._running.pop(task.id, None) is None:
            return
        task.state, task.why = state, ""
        for listener in self._end_listeners:
            listener(task)
        try:
            self._journal.update_task(
                task.id,
                state=state,
                ended_at=self._clock(),
                report=self._redactor.text(report),
                claimed_success=claimed_success,
            )
            self._journal.clear_sessions(task.id)
            self.weigh_claim(task.id)
        except JournalFault as fault:
            self._events.emit(Trouble(Wording.verbatim(str(fault))))
        self._events.emit(TaskEnded(task.id))

    def weigh_claim(self, task_id: str) -> None:
        """Say so when the agent reported success and the evidence disagrees."""
        record = self._journal.task(task_id)
        if record and record.claimed_success:
            disputed = _lacks_evidence(self._journal.actions(task_id))
            if disputed != record.disputed:
                self._journal.update_task(task_id, disputed=disputed)
                self._events.emit(TaskChanged(task_id))


def _lacks_evidence(steps: Iterable[StepRecord]) -> bool:
    """A failed try is made good by a later success of its kind on that site. A doubtful payment never is."""
    doubted: dict[tuple[str, Kind], bool] = {}
    for step in steps:
        action = step.action
        if action is None or step.background or action.undo_of or (action.risk is Risk.LOW and action.state is None):
            continue
        if action.needs_check:
            return True
        bare_edit = action.state is State.UNCERTAIN and action.kind in (Kind.EDIT, Kind.OTHER)
        doubted[step.site, action.kind] = not bare_edit and action.state not in (
            State.CONFIRMED,
            State.UNDONE,
            *CALLED_OFF,
        )
    return any(doubted.values())
