"""Keeps each action's state, and the moves between states that are allowed."""

import asyncio
import contextlib
from collections.abc import Callable
from functools import partial
from typing import Any

from handrail.journal import Journal, JournalFault
from handrail.journal.findings import SETTLED, is_settled
from handrail.protocol.events import Events, OutcomeFound, StepChanged, Trouble
from handrail.supervisor.orders.spending import Spending
from handrail.supervisor.tasks.tasks import Tasks
from handrail.supervisor.tickets import Ticket
from handrail.supervisor.timeline import Timeline
from handrail_policies.actions import NEVER_SENT, Amount, Kind, Risk, State
from handrail_policies.amounts import format_amount
from handrail_policies.outcomes import Evidence, Finding, assess
from handrail_policies.outcomes.receipts import receipt_total
from handrail_policies.redaction import Redactor
from handrail_policies.wording import Wording

SETTLE_SECONDS = 10

_Moves = dict[State | None, frozenset[State]]
_MOVES: _Moves = {
    None: frozenset(State),
    State.PROCESSING: frozenset({State.CONFIRMED, State.FAILED, State.UNCERTAIN, State.UNDONE}),
    State.UNCERTAIN: frozenset({State.CONFIRMED, State.FAILED, State.PROCESSING, State.UNDONE}),
    State.CONFIRMED: frozenset({State.UNDONE}),
    State.FAILED: frozenset({State.UNDONE}),
}
_REVISIONS = _MOVES | {State.CONFIRMED: frozenset({State.CONFIRMED, State.UNCERTAIN})}
_NO_OUTCOME: dict[str, Any] = {
    "state": None,
    "cost": None,
    "reference": None,
    "link": "",
    "sealed_link": None,
    "amount": "",
    "evidence": "",
    "needs_check": False,
}
_STEP = Wording("Next step or preview on {host}")
_WAS_STEP = Wording("It led to a further step.")
_SETTLING: _Moves = {state: _MOVES[state] for state in (State.UNCERTAIN, State.PROCESSING)}
_CORRECTIONS: _Moves = {State.CONFIRMED: frozenset({State.FAILED}), State.FAILED: frozenset({State.CONFIRMED})}
_YOU_SAID = {
    True: Wording("You said that this went through: {action}"),
    False: Wording("You said that this did not go through: {action}"),
}


class Outcomes:
    def __init__(
        self, journal: Journal, redactor: Redactor, timeline: Timeline, tasks: Tasks, spending: Spending, events: Events
    ) -> None:
        self._journal = journal
        self._redactor = redactor
        self._timeline = timeline
        self._tasks = tasks
        self._spending = spending
        self._events = events
        self._tickets: dict[str, Ticket] = {}  # of the actions that are on their way
        self._kept: list[tuple[str, Callable[[], bool]]] = []  # what the journal could not take yet
        self.steps: set[str] = set()  # the actions that have turned out to be only that
        self._led_here: dict[str, tuple[str, ...]] = {}  # each action's earlier steps
        self._masked: dict[str, str] = {}  # the references that the journal may not have in clear
        self._rereaders: dict[str, Callable[[Finding], Finding]] = {}
        self.keep_link: Callable[[str, str, str | None], None] = lambda action_id, link, reference: None

    def expect(self, task_id: str, action_id: str) -> Ticket:
        ticket = self._tickets.setdefault(action_id, Ticket(task_id, action_id, partial(self.keep_link, action_id)))
        ticket.reads_on = action_id in self._rereaders
        return ticket

    def reread(self, action_id: str, reader: Callable[[Finding], Finding]) -> None:
        """`reader` knows what the action is for, and has the last word on whatever is found of it."""
        self._rereaders[action_id] = reader

    def tickets(self, task_id: str) -> list[Ticket]:
        """Of the task's actions that have been sent, and have no outcome yet."""
        return [ticket for ticket in self._tickets.values() if ticket.task_id == task_id]

    def note_reply(self, action_id: str, evidence: Evidence) -> None:
        if ticket := self._tickets.get(action_id):
            ticket.evidence = evidence

    def so_far(self, action_id: str) -> Finding | None:
        """What its reply says, where no outcome has been told yet."""
        ticket = self._tickets.get(action_id)
        return assess(ticket.evidence) if ticket and ticket.evidence else None

    def clear_reference(self, action_id: str, stored: str | None) -> str | None:
        """One long order number in ten passes for a card's, and is stored masked."""
        return self._masked.get(action_id, stored)

    def keep_reference(self, action_id: str, reference: str) -> None:
        self._journal.update_action(action_id, reference=self._safe_reference(action_id, reference))

    def found(self, action_id: str, finding: Finding, **more: Any) -> bool:
        """Record how an action stands. False if it cannot move to that state, or cannot be written yet."""
        return self._write(action_id, finding, _MOVES, more)

    def revise(self, action_id: str, finding: Finding, *, is_news: bool) -> None:
        """A purchase's later request may bring the receipt, or cast doubt on what an earlier one confirmed."""
        self._write(action_id, finding, _REVISIONS if is_news else {}, {})

    def _write(self, action_id: str, finding: Finding, moves: _Moves, more: dict[str, Any]) -> bool:
        ticket = self._tickets.pop(action_id, None)
        move = partial(self._move, action_id, finding, moves, ticket.once_confirmed if ticket else None, more)
        try:
            if not any(kept[0] == action_id for kept in self._kept):
                return move()
        except JournalFault as fault:
            self._events.emit(Trouble(Wording.verbatim(str(fault))))
        finally:
            if ticket:
                ticket.settle(finding)
        self._kept.append((action_id, move))
        return False

    def write_kept(self) -> None:
        """If the journal never recovers, the next start shows what was sent as uncertain."""
        with contextlib.suppress(JournalFault):
            while self._kept:
                self._kept[0][1]()
                del self._kept[0]

    def make_step(self, action_id: str, *, before: str = "") -> None:
        """It led to a further step of the same order or deletion, so it has no outcome, and costs nothing."""
        if before:
            self._led_here[before] = (*self._led_here.get(action_id, ()), action_id)
        step = self._journal.step(action_id)
        if step is None or step.action is None or step.action.kind is Kind.PREVIEW:
            return
        self.steps.add(action_id)
        self._journal.update_step(action_id, sentence=_STEP.format(host=step.site))
        self._journal.update_action(action_id, kind=Kind.PREVIEW, risk=Risk.LOW, finding=_WAS_STEP, **_NO_OUTCOME)
        self._spending.take_back(action_id)
        self._events.emit(StepChanged(step.task_id, action_id))

    def settle(self, action_id: str, *, worked: bool) -> bool:
        """The person's own word on an action that was uncertain. They may correct it."""
        step = self._journal.step(action_id)
        if step is None or step.action is None:
            return False
        moves = _CORRECTIONS if is_settled(step.action) else _SETTLING
        if not self._write(action_id, Finding(State.CONFIRMED if worked else State.FAILED, SETTLED[worked]), moves, {}):
            return False
        if worked:
            self._spending.count_again(action_id)
        self._timeline.note_later(step.task_id, _YOU_SAID[worked].format(action=step.sentence))
        return True

    async def wait_for_sent(self, task_id: str) -> None:
        """Give the task's actions that are on their way a few seconds to reach an outcome."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(SETTLE_SECONDS):
                while tickets := self.tickets(task_id):
                    await tickets[0].outcome()

    def _move(
        self, action_id: str, finding: Finding, moves: _Moves, sentence: Wording | None, more: dict[str, Any]
    ) -> bool:
        finding = self._rereaders[action_id](finding) if action_id in self._rereaders else finding
        step = self._journal.step(action_id)
        if step is None or step.action is None or finding.state not in moves.get(step.action.state, ()):
            return False
        if step.action.finding == _WAS_STEP:
            return False
        if sentence and finding.state is State.CONFIRMED:
            self._journal.update_step(action_id, sentence=sentence)
        reference = self._safe_reference(action_id, finding.reference) or step.action.reference
        reason = self._timeline.mask_sentence(finding.reason)
        self._journal.update_action(
            action_id,
            state=finding.state,
            finding=reason,
            evidence=self._timeline.mask(finding.quote) or step.action.evidence,
            reference=reference,
            needs_check=finding.state is State.UNCERTAIN and (finding.lost or step.action.risk is Risk.HIGH),
            sent_at=None if finding.state in NEVER_SENT else step.action.sent_at,
            **more,
        )
        if finding.state in NEVER_SENT or finding.state is State.FAILED:
            self._spending.take_back(action_id)
        elif step.action.kind is Kind.PAYMENT and reference and finding.state is not State.UNCERTAIN:
            self._read_receipt(action_id, finding, step.action.cost)
        self._tasks.weigh_claim(step.task_id)
        self._events.emit(StepChanged(step.task_id, action_id))
        earlier = self._led_here.get(action_id, ())
        self._events.emit(OutcomeFound(step.task_id, action_id, finding.state, reference, reason, earlier))
        return True

    def _read_receipt(self, action_id: str, finding: Finding, known: Amount | None) -> None:
        """A numbered receipt gives the amount, or its currency, where that was unknown."""
        amount = receipt_total(finding.evidence) if finding.evidence and not (known and known.currency) else None
        if amount and (known is None or known.value == amount.value):
            self._journal.update_action(action_id, cost=amount, amount=format_amount(amount))
            self._spending.learn_amount(action_id, amount)

    def _safe_reference(self, action_id: str, reference: str | None) -> str | None:
        """A receipt must stay readable although it may look like a phone number, but it is never a secret."""
        if reference and self._redactor.holds_secret(reference):
            self._masked[action_id] = reference
            return self._timeline.mask(reference)
        return reference[:100] if reference else None
