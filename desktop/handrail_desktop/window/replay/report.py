"""A task in a few words."""

from collections import Counter
from collections.abc import Sequence

from handrail.journal.records import Decider, StepRecord, TaskRecord
from handrail_desktop.window.kit.language import Words
from handrail_policies.actions import Kind
from handrail_policies.wording import Wording, counted, joined, paragraph

DISPUTE = Wording("The agent reported success, but the evidence disagrees.")
_ON_SITE = Wording("{agent} on {site}")
_UNNAMED = Wording("Task of {agent}")
_NOTHING = Wording("Nothing was changed.")
_ROUTINE = (Kind.READ, Kind.BACKGROUND, Kind.PREVIEW, Kind.SIGN_IN, Kind.BASKET)
_NAMED_AT_MOST = 3


def title(task: TaskRecord) -> Words:
    if task.goal:
        return task.goal
    return _ON_SITE.format(agent=task.agent, site=task.sites[0]) if task.sites else _UNNAMED.format(agent=task.agent)


def short_report(task: TaskRecord, actions: Sequence[StepRecord]) -> Wording:
    """What ran by itself, what the person approved, and what was not sent."""
    tally: Counter[str] = Counter()
    notable: dict[Wording, None] = {}
    for step in actions:
        if (action := step.action) is None or step.background:
            continue
        tally["unsure"] += action.needs_check
        if action.sent_at is None:
            tally["unsent"] += action.state is not None
        elif action.decided_by is Decider.PERSON:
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
        "approved": counted("You approved {n}.", "You approved {n}.", tally["approved"]),
        "unsent": counted("{n} was not sent.", "{n} were not sent.", tally["unsent"]),
        "unsure": counted("{n} needs checking.", "{n} need checking.", tally["unsure"]),
    }
    said = [sentence for name, sentence in sentences.items() if tally[name]]
    return paragraph(*(said or [_NOTHING]), DISPUTE if task.disputed else None)
