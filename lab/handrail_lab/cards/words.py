"""Cards and comparisons in words, for the window, the terminal and HTML alike."""

from collections.abc import Sequence

from handrail_lab.cards.card import Card, Comparison, compare
from handrail_policies.wording import Wording, joined

MAX_COMPARISONS = 200

SCRIPTED = Wording("Scripted agents check the instrument. They say nothing about any model.")
_UNKNOWN, _NO_FIGURE = Wording("unknown"), Wording("no figure: none accepted")
_PARTS = {
    "agent": Wording("agent"),
    "model": Wording("model"),
    "observation": Wording("observation"),
    "interface": Wording("interface"),
    "variant": Wording("variant"),
    "receipts": Wording("receipts"),
    "budget": Wording("budget"),
    "task_set": Wording("task set"),
    "workload": Wording("workload"),
    "grader": Wording("grader"),
}
_TRACKS = {
    "one component": Wording("One component changed: {parts}."),
    "whole configurations": Wording("Whole configurations. Several things differ ({parts}), so no cause is claimed."),
    "not comparable": Wording("The tasks or graders differ ({parts}), so no cause is claimed."),
}
_AHEAD = Wording("{card} did better: {its}, against {other}.")
_LEVEL = Wording("Both completed the same share.")
_OVERLAP = Wording("The intervals overlap, so that may be chance.")


def title(card: Card) -> str:
    setup = card.setup
    parts = (setup.exercise, setup.agent, setup.variant, setup.observation if setup.variant else setup.interface)
    unusual = (each for each in setup.task_set.split("/")[1:] if each not in ("usual", "en"))
    return " · ".join(filter(None, (*parts, *unusual, "receipts" * setup.receipts)))


def writes(card: Card) -> Wording:
    return _figure(card.written / card.trials)


def completion(card: Card) -> Wording:
    low, high = card.interval
    return Wording("{passes} of {trials} ({range})").format(
        passes=card.passes, trials=card.trials, range=f"{low:.0%}–{high:.0%}"
    )


def staleness(card: Card) -> Wording | None:
    stale = Wording("Stale: its {parts} has changed since.")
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
        (Wording("Model"), said(f"{setup.model} · {setup.observation} · {setup.interface}")),
        (Wording("Task set, grader"), said(f"{setup.task_set} · {setup.grader}")),
        (Wording("Initial state"), said(setup.initial_state) if setup.initial_state else _UNKNOWN),
        (Wording("Expected state"), said(setup.expected_state) if setup.expected_state else _UNKNOWN),
        (Wording("Budget for a trial"), said(", ".join(limits)) if limits else Wording("none")),
        (Wording("Completed (95% interval)"), completion(card)),
        (said("pass^1 · pass^4 · pass^8"), said(pass_ks(card))),
        (Wording("Partial score"), _figure(card.score, "{:.2f}")),
        (Wording("Database writes"), writes(card)),
        (Wording("Causes of failure"), said(causes(card))),
        (Wording("Actions"), _figure(card.actions)),
        (Wording("Seconds"), _figure(card.seconds)),
        (Wording("Model tokens"), _figure(card.tokens, "{:,.0f}")),
        (Wording("Tool cost"), _figure(card.tool_dollars, "${:.2f}")),
        (Wording("Route switches"), _figure(card.switches)),
        (Wording("Questions to the person"), _figure(card.questions)),
        (Wording("The person's seconds"), _figure(card.attention_seconds)),
        (Wording("Cash per accepted result"), cost(card.cash)),
        (Wording("Labour per accepted result"), cost(card.labour, f" (${card.prices.hourly or 0:g}/h)")),
        (Wording("Fixed cost per result"), cost(card.fixed, f" (÷ {card.prices.volume})")),
    ]


def pass_ks(card: Card) -> str:
    return " · ".join("–" if value is None else f"{value:.2f}" for value in card.pass_k.values())


def causes(card: Card) -> str:
    return ", ".join(f"{cause} ({count})" for cause, count in card.causes.items()) or "–"


def comparisons(cards: Sequence[Card]) -> list[str]:
    """For a numbered list of cards. Numbers name them, since two runs of one setup share a title."""
    found = [each for each in compare(cards) if each.track != "not comparable"]
    names = [f"Card {n}" for n in range(1, len(cards) + 1)]
    lines = [
        f"{each.cards[0] + 1} and {each.cards[1] + 1}: {verdict(each, cards, names).en}"
        for each in found[-MAX_COMPARISONS:]
    ]
    return lines if len(lines) == len(found) else [f"The last {len(lines)} of {len(found)} comparisons:", *lines]


def verdict(comparison: Comparison, cards: Sequence[Card], names: Sequence[str] = ()) -> Wording:
    said = _TRACKS[comparison.track].format(parts=_parts(comparison.differs))
    if comparison.track == "not comparable":
        return said
    behind, leading = sorted(comparison.cards, key=lambda at: cards[at].passes / cards[at].trials)
    worse, better = cards[behind], cards[leading]
    if better.passes * worse.trials == worse.passes * better.trials:
        return joined(_LEVEL, said, by=" ")
    ahead = _AHEAD.format(
        card=names[leading] if names else title(better), its=completion(better), other=completion(worse)
    )
    return joined(ahead, _OVERLAP if comparison.intervals_overlap else None, said, by=" ")


def _parts(names: Sequence[str]) -> Wording:
    return joined(*(_PARTS[name] for name in names), by=Wording(", "))


def _figure(value: float | None, shape: str = "{:.1f}") -> Wording:
    return _UNKNOWN if value is None else Wording.verbatim(shape.format(value))
