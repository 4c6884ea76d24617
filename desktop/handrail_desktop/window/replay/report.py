"""A task in a few words."""

from collections import Counter
from collections.abc import Sequence

from handrail.journal.records import Decider, StepRecord, TaskRecord
from handrail_desktop.window.kit.language import Words, counted, joined
from handrail_policies.actions import Kind
from handrail_policies.wording import Wording

DISPUTE = Wording("The agent reported success, but the evidence disagrees.", "智能体报告已成功，但与证据不符。")
_ON_SITE = Wording("{agent} on {site}", "{agent}：{site}")
_UNNAMED = Wording("Task of {agent}", "{agent} 的任务")
_NOTHING = Wording("Nothing was changed.", "没有做任何更改。")
_ROUTINE = (Kind.READ, Kind.BACKGROUND, Kind.PREVIEW, Kind.SIGN_IN, Kind.BASKET)
_NAMED_AT_MOST = 3
_SPACE = Wording(" ", "")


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
    alone = counted(tally["alone"], "{n} action ran by itself", "{n} actions ran by themselves", "{n} 项操作自动执行")
    if notable:
        named = joined(*list(notable)[:_NAMED_AT_MOST], by=Wording("; ", "；"))
        alone = joined(
            alone,
            named,
            by=Wording(": ", "：")
            if len(notable) == tally["alone"] <= _NAMED_AT_MOST
            else Wording(", including: ", "，其中包括："),
        )
    sentences = {
        "alone": joined(alone, Wording(".", "。"), by=""),
        "approved": counted(tally["approved"], "You approved {n}.", "You approved {n}.", "你批准了 {n} 项。"),
        "unsent": counted(tally["unsent"], "{n} was not sent.", "{n} were not sent.", "{n} 项未发送。"),
        "unsure": counted(tally["unsure"], "{n} needs checking.", "{n} need checking.", "{n} 项需要核实。"),
    }
    said = [sentence for name, sentence in sentences.items() if tally[name]]
    return joined(*(said or [_NOTHING]), DISPUTE if task.disputed else None, by=_SPACE)
