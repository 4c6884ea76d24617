"""Keeps each action's state, and the moves between states that are allowed."""

import asyncio
import time

from handrail.journal import Journal, JournalFault
from handrail.journal.records import ActionRecord
from handrail.supervisor.events import Events, OutcomeFound, StepChanged, Trouble
from handrail.supervisor.tasks import Tasks
from handrail.supervisor.timeline import Timeline
from handrail_policies.actions import NEVER_SENT, Risk, State
from handrail_policies.outcomes import Finding
from handrail_policies.redaction import Redactor
from handrail_policies.wording import Wording

SETTLE_SECONDS = 10

_MOVES: dict[State | None, frozenset[State]] = {
    None: frozenset(State),
    State.PROCESSING: frozenset({State.CONFIRMED, State.FAILED, State.UNCERTAIN, State.UNDONE}),
    State.UNCERTAIN: frozenset({State.CONFIRMED, State.FAILED, State.PROCESSING, State.UNDONE}),
    State.CONFIRMED: frozenset({State.UNDONE}),
    State.FAILED: frozenset({State.UNDONE}),
}
_SETTLED = {
    True: Wording("You checked on the site: it went through."),
    False: Wording("You checked on the site: it did not go through."),
}


class Outcomes:
    def __init__(self, journal: Journal, redactor: Redactor, timeline: Timeline, tasks: Tasks, events: Events) -> None:
        self._journal = journal
        self._redactor = redactor
        self._timeline = timeline
        self._tasks = tasks
        self._events = events

    def found(self, action_id: str, finding: Finding) -> bool:
        """Record how an action stands. False if it cannot move to that state any more."""
        try:
            return self._move(action_id, finding)
        except JournalFault as fault:
            # It stays "sent, with no answer", which the next start shows as uncertain.
            self._events.emit(Trouble(Wording.verbatim(str(fault))))
            return False

    def settle(self, action_id: str, *, worked: bool) -> bool:
        """The person's own word on an action that was uncertain."""
        return self.found(action_id, Finding(State.CONFIRMED if worked else State.FAILED, _SETTLED[worked]))

    async def wait_for_sent(self, task_id: str) -> None:
        """Give the task's actions that are on their way a few seconds to reach an outcome."""

        def on_its_way(action: ActionRecord | None) -> bool:
            return action is not None and bool(action.sent_at) and action.state is None and action.risk is not Risk.LOW

        deadline = time.monotonic() + SETTLE_SECONDS
        while time.monotonic() < deadline and any(on_its_way(step.action) for step in self._journal.actions(task_id)):
            await asyncio.sleep(0.1)

    def _move(self, action_id: str, finding: Finding) -> bool:
        step = self._journal.step(action_id)
        if step is None or step.action is None or finding.state not in _MOVES.get(step.action.state, ()):
            return False
        reference = self._safe_reference(finding.reference) or step.action.reference
        reason = self._timeline.mask_sentence(finding.reason)
        self._journal.update_action(
            action_id,
            state=finding.state,
            finding=reason,
            evidence=self._timeline.mask(finding.quote) or step.action.evidence,
            reference=reference,
            needs_check=finding.state is State.UNCERTAIN and (finding.lost or step.action.risk is Risk.HIGH),
            sent_at=None if finding.state in NEVER_SENT else step.action.sent_at,
        )
        task = self._tasks.get(step.task_id)
        if task and (finding.state in NEVER_SENT or finding.state is State.FAILED):
            task.payments.pop(action_id, None)
        self._tasks.weigh_claim(step.task_id)
        self._events.emit(StepChanged(step.task_id, action_id))
        self._events.emit(OutcomeFound(step.task_id, action_id, finding.state, reference, reason))
        return True

    def _safe_reference(self, reference: str | None) -> str | None:
        """A receipt must stay readable although it may look like a phone number, but it is never a secret."""
        if reference and self._redactor.holds_secret(reference):
            return self._timeline.mask(reference)
        return reference[:100] if reference else None
