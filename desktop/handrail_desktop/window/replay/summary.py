"""What was asked for, what was planned, and what happened."""

from collections.abc import Callable, Sequence

from handrail.journal.records import StepRecord, TaskRecord, TaskState
from handrail.journal.report import short_report
from handrail_desktop.window.kit import marks
from handrail_desktop.window.kit.controls import Button, Chip, Text
from handrail_desktop.window.kit.language import clock
from handrail_desktop.window.kit.lists import RecordList, Row
from handrail_desktop.window.kit.marks import Mark
from handrail_desktop.window.kit.panels import STRETCH, Part, card, facts, row
from handrail_policies.wording import Wording, joined

_HAPPENED, _RECEIPTS = Wording("What happened"), Wording("Receipts")
_CLAIMS = {True: Wording("It succeeded"), False: Wording("It did not succeed"), None: None}
VERDICTS = {True: Mark(Wording("Accepted"), "done", "good"), False: Mark(Wording("Rejected"), "failed", "danger")}
_ROWS_IN_SIGHT = 8
_LONGEST_PLAN = 100


def summary(
    task: TaskRecord, actions: Sequence[StepRecord], open_step: Callable[[str], None], judge: Callable[[bool], None]
) -> list[Part]:
    actions = [step for step in actions if not step.background]
    told = facts(
        (Wording("Your words"), task.words),
        (Wording("The goal"), task.goal),
        (Wording("The agent's claim"), _CLAIMS[task.claimed_success]),
        (Wording("The agent's report"), task.report),
        (Wording("Sites"), ", ".join(task.sites)),
    )
    verdict = None
    if task.state is not TaskState.RUNNING:
        verdict = row(
            Text(Wording("Did it do what you wanted?"), wrap=False),
            Button(Wording("Accept"), lambda: judge(True), icon="tick"),
            Button(Wording("Reject"), lambda: judge(False), icon="cross"),
            None if task.accepted is None else Chip(VERDICTS[task.accepted]),
            STRETCH,
            gap=10,
        )
    parts: list[Part] = [card(Wording("In short"), Text(short_report(task, actions)), told, verdict)]
    if receipts := [step for step in actions if step.action and step.action.reference]:
        parts.append(card(_RECEIPTS, _listing(_RECEIPTS, receipts, _receipt, open_step)))
    compared = row(gap=12)
    if task.plan:
        plan = facts(*((f"{number}.", line) for number, line in enumerate(task.plan[:_LONGEST_PLAN], 1)))
        compared.addWidget(card(Wording("The agent's plan"), plan, STRETCH), 2)
    nothing = Wording("No action has been taken.")
    happened = _listing(_HAPPENED, actions, _action, open_step) if actions else Text(nothing, "quiet")
    compared.addWidget(card(_HAPPENED, happened, STRETCH), 3)
    return [*parts, compared]


def _listing(
    name: Wording, steps: Sequence[StepRecord], describe: Callable[[StepRecord], Row], open_step: Callable[[str], None]
) -> RecordList[StepRecord]:
    listing = RecordList(name, describe, compact=True)
    listing.records.replace(steps)
    listing.setFixedHeight(listing.sizeHintForRow(0) * min(len(steps), _ROWS_IN_SIGHT) + 2)
    listing.opened.connect(lambda: open_step(listing.current.id) if listing.current else None)
    return listing


def _action(step: StepRecord) -> Row:
    assert step.action is not None
    risk = marks.RISKS[step.action.risk]
    detail = joined(clock(step.at), risk.words)
    return Row(step.sentence, detail, risk.icon, risk.tone, (marks.outcome(step.action),), strong=False)


def _receipt(step: StepRecord) -> Row:
    assert step.action is not None
    return Row(step.action.reference or "", step.sentence, "receipt", "accent", (marks.outcome(step.action),))
