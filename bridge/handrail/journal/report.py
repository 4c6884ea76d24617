"""A task in a few words."""

from collections import Counter
from collections.abc import Sequence

from handrail.journal.records import Decider, StepRecord, TaskRecord
from handrail_policies.actions import Kind, Risk, State
from handrail_policies.wording import Wording, counted, joined, paragraph

DISPUTE = Wording("The agent reported success, but the evidence disagrees.")
_ON_SITE = Wording("{agent} on {site}")
_UNNAMED = Wording("Task of {agent}")
_NOTHING = Wording("Nothing was changed.")
_ROUTINE = (Kind.READ, Kind.BACKGROUND, Kind.PREVIEW, Kind.SIGN_IN, Kind.BASKET)
_VOID = (State.FAILED, State.UNDONE)
_NAMED_AT_MOST = 3


def title(task: TaskRecord, actions: Sequence[StepRecord]) -> Wording | str:
    """Its goal, or else the weightiest thing that it sent."""
    if task.goal:
        return task.goal
    sent = [(step, step.action) for step in actions if step.action and step.action.sent_at and not step.background]
    deeds = [(step, action) for step, action in sent if action.kind not in _ROUTINE and action.state not in _VOID]
    if deeds:
        first = max(deeds, key=lambda deed: (deed[1].kind is Kind.PAYMENT, deed[1].risk is Risk.HIGH))[0].sentence
        more = counted("and {n} more action", "and {n} more actions", len(deeds) - 1)
        return joined(first, more if len(deeds) > 1 else None, by=Wording(", "))
    return _ON_SITE.format(agent=task.agent, site=task.sites[0]) if task.sites else _UNNAMED.format(agent=task.agent)


def short_report(task: TaskRecord, actions: Sequence[StepRecord]) -> Wording:
    """What ran by itself, what the person approved, and why the rest was not sent."""
    tally: Counter[str] = Counter()
    notable: dict[Wording, None] = {}
    for step in actions:
        if (action := step.action) is None or step.background:
            continue
        tally["unsure"] += action.needs_check
        by_person = action.decided_by not in (None, Decider.POLICY, Decider.NOBODY)
        if action.sent_at is None and action.state is State.REFUSED:
            tally["refused" if by_person else "stopped"] += 1
        elif action.sent_at is None:
            tally[action.state or "waiting"] += 1
        elif by_person:
            tally["approved"] += 1
        else:
            tally["alone"] += 1
            if action.kind not in _ROUTINE:
                notable[step.sentence] = None
    alone = counted("{n} action ran by itself", "{n} actions ran by themselves", tally["alone"])
    if notable:
        named = joined(*list(notable)[:_NAMED_AT_MOST], by=Wording("; "))
        alone = joined(
            alone,
            named,
            by=Wording(": ") if len(notable) == tally["alone"] <= _NAMED_AT_MOST else Wording(", including: "),
        )
    sentences = {
        "alone": joined(alone, Wording("."), by=""),
        "approved": counted(
            "{n} action was sent with your approval.", "{n} actions were sent with your approval.", tally["approved"]
        ),
        "refused": counted("You refused {n} action.", "You refused {n} actions.", tally["refused"]),
        "stopped": counted("Handrail stopped {n} action.", "Handrail stopped {n} actions.", tally["stopped"]),
        "expired": counted(
            "{n} action got no answer, and was not sent.",
            "{n} actions got no answer, and were not sent.",
            tally["expired"],
        ),
        "withdrawn": counted(
            "{n} action was withdrawn unsent.", "{n} actions were withdrawn unsent.", tally["withdrawn"]
        ),
        "unsure": counted("{n} action needs checking.", "{n} actions need checking.", tally["unsure"]),
    }
    said = [sentence for name, sentence in sentences.items() if tally[name]]
    return paragraph(*(said or [_NOTHING]), DISPUTE if task.disputed else None)
