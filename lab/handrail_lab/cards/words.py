"""Cards and comparisons in words, for the window, the terminal and HTML alike."""

from collections.abc import Sequence

from handrail_lab.cards.card import Card, Comparison
from handrail_policies.wording import Wording

SCRIPTED = Wording(
    "Scripted agents check the instrument. They say nothing about any model.",
    "脚本智能体只用于检验测量工具，不代表任何模型的水平。",
)
_UNKNOWN, _NO_FIGURE = Wording("unknown", "未知"), Wording("no figure: none accepted", "无数据：没有被接受的结果")
_PARTS = {
    "agent": "智能体",
    "model": "模型",
    "observation": "观察方式",
    "interface": "接口",
    "variant": "网站版本",
    "receipts": "回执",
    "budget": "预算",
    "task_set": "任务集",
    "workload": "工作负载",
    "grader": "评分器",
}
_TRACKS = {
    "one component": Wording("One component changed: {parts}.", "只改变了一个组件：{parts}。"),
    "whole configurations": Wording(
        "Whole configurations. Several things differ ({parts}), so no cause is claimed.",
        "整体配置比较。有多处不同（{parts}），因此不推断原因。",
    ),
    "not comparable": Wording(
        "The tasks or graders differ ({parts}), so no cause is claimed.",
        "任务或评分器不同（{parts}），因此不推断原因。",
    ),
}
_OVERLAP = Wording(" The intervals overlap.", "两者的置信区间重叠。")


def title(card: Card) -> str:
    setup = card.setup
    parts = (setup.exercise, setup.agent, setup.variant, setup.observation if setup.variant else setup.interface)
    return " · ".join(filter(None, (*parts, "receipts" * setup.receipts)))


def completion(card: Card) -> Wording:
    low, high = card.interval
    return Wording("{passes} of {trials} ({range})", "{passes}/{trials}（{range}）").format(
        passes=card.passes, trials=card.trials, range=f"{low:.0%}–{high:.0%}"
    )


def staleness(card: Card) -> Wording | None:
    stale = Wording("Stale: its {parts} has changed since.", "已过时：其{parts}此后有变动。")
    return stale.format(parts=_parts(card.stale)) if card.stale else None


def facts(card: Card) -> list[tuple[Wording, Wording]]:
    setup, budget, said = card.setup, card.setup.budget, Wording.verbatim
    limits = [
        f"{value:g} {unit}"
        for value, unit in ((budget.seconds, "s"), (budget.steps, "steps"), (budget.dollars, "$"))
        if value
    ]

    def cost(value: float | None, more: str = "") -> Wording:
        return _figure(value, "${:.2f}" + more) if card.passes else _NO_FIGURE

    return [
        (Wording("Model", "模型"), said(f"{setup.model} · {setup.observation} · {setup.interface}")),
        (Wording("Task set, grader", "任务集、评分器"), said(f"{setup.task_set} · {setup.grader}")),
        (Wording("Initial state", "初始状态"), said(setup.initial_state) if setup.initial_state else _UNKNOWN),
        (Wording("Expected state", "预期状态"), said(setup.expected_state) if setup.expected_state else _UNKNOWN),
        (Wording("Budget for a trial", "单次预算"), said(", ".join(limits)) if limits else Wording("none", "无")),
        (Wording("Completed (95% interval)", "完成（95% 区间）"), completion(card)),
        (said("pass^1 · pass^4 · pass^8"), said(pass_ks(card))),
        (Wording("Partial score", "部分得分"), _figure(card.score, "{:.2f}")),
        (Wording("Database writes", "数据库写入"), said(str(card.written))),
        (Wording("Causes of failure", "失败原因"), said(causes(card))),
        (Wording("Actions", "操作数"), _figure(card.actions)),
        (Wording("Seconds", "用时（秒）"), _figure(card.seconds)),
        (Wording("Model tokens", "模型用量（token）"), _figure(card.tokens, "{:,.0f}")),
        (Wording("Tool cost", "工具费用"), _figure(card.tool_dollars, "${:.2f}")),
        (Wording("Route switches", "渠道切换"), _figure(card.switches)),
        (Wording("Questions to the person", "向用户提问"), _figure(card.questions)),
        (Wording("The person's seconds", "占用用户（秒）"), _figure(card.attention_seconds)),
        (Wording("Cash per accepted result", "每个结果的现金成本"), cost(card.cash)),
        (
            Wording("Labour per accepted result", "每个结果的人力成本"),
            cost(card.labour, f" (${card.prices.hourly or 0:g}/h)"),
        ),
        (Wording("Fixed cost per result", "每个结果的固定成本"), cost(card.fixed, f" (÷ {card.prices.volume})")),
    ]


def pass_ks(card: Card) -> str:
    return " · ".join("–" if value is None else f"{value:.2f}" for value in card.pass_k.values())


def causes(card: Card) -> str:
    return ", ".join(f"{cause} ({count})" for cause, count in card.causes.items()) or "–"


def verdict(comparison: Comparison) -> Wording:
    said = _TRACKS[comparison.track].format(parts=_parts(comparison.differs))
    return Wording("{said}{more}", "{said}{more}").format(
        said=said, more=_OVERLAP if comparison.intervals_overlap else ""
    )


def _parts(names: Sequence[str]) -> Wording:
    return Wording(", ".join(names).replace("_", " "), "、".join(_PARTS[name] for name in names))


def _figure(value: float | None, shape: str = "{:.1f}") -> Wording:
    return _UNKNOWN if value is None else Wording.verbatim(shape.format(value))
