"""Cards, and what two of them can be said to show."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from handrail.journal import Journal
from handrail_lab.cards.measures import interval, pass_k, per, total
from handrail_lab.records import exercise as records
from handrail_lab.restaurant import exercise as restaurant
from handrail_lab.trials.results import Amount, Grade, Kept, Setup, Trial
from handrail_lab.trials.running import count_actions, count_switches

OWN_TASKS = "your tasks"
MAX_OWN_TASKS = 1000

_COMPONENTS = ("agent", "model", "observation", "interface", "variant", "receipts", "budget")
_GROUNDS = ("task_set", "workload", "grader")
_PERISHABLE = {"site": "interface", "workload": "workload", "grader": "grader"}


class Prices(Kept):
    """The person's own figures. Without them, labour and fixed cost are unknown."""

    hourly: Amount | None = None
    fixed: Amount | None = None
    volume: int | None = None  # the accepted results that the fixed cost is spread over


class Card(Kept):
    run: str
    setup: Setup
    stale: tuple[str, ...] = ()  # what has changed since
    trials: int
    passes: int
    written: int
    interval: tuple[float, float]
    pass_k: dict[int, float | None]
    causes: dict[str, int]
    # Means for each trial. None is unknown.
    score: float | None
    actions: float | None
    seconds: float | None
    tokens: float | None
    tool_dollars: float | None
    switches: float | None
    questions: float | None
    attention_seconds: float | None
    # For each accepted result.
    cash: float | None
    labour: float | None
    fixed: float | None
    prices: Prices


class Comparison(Kept):
    cards: tuple[int, int]
    track: Literal["one component", "whole configurations", "not comparable"]
    differs: tuple[str, ...]
    intervals_overlap: bool


def make_card(trials: Sequence[Trial], prices: Prices, stale: Iterable[str] = ()) -> Card:
    count, passes = len(trials), sum(trial.grade.passed for trial in trials)

    def mean(values: Iterable[float | None]) -> float | None:
        return per(total(values), count)

    attention = total(trial.attention_seconds for trial in trials)
    labour = None if attention is None or prices.hourly is None else attention / 3600 * prices.hourly
    return Card(
        run=trials[0].run,
        setup=trials[0].setup,
        stale=tuple(stale),
        trials=count,
        passes=passes,
        written=sum(trial.grade.written for trial in trials),
        interval=interval(passes, count),
        pass_k={k: pass_k(passes, count, k) for k in (1, 4, 8)},
        causes=Counter(
            str(trial.grade.cause or "error or over budget") for trial in trials if trial.grade.cause or trial.error
        ),
        score=mean(trial.grade.score for trial in trials),
        actions=mean(trial.actions for trial in trials),
        seconds=mean(trial.seconds for trial in trials),
        tokens=mean(trial.usage.tokens for trial in trials),
        tool_dollars=mean(trial.usage.tool_dollars for trial in trials),
        switches=mean(trial.switches for trial in trials),
        questions=mean(trial.questions for trial in trials),
        attention_seconds=per(attention, count),
        cash=per(total(cost for t in trials for cost in (t.usage.model_dollars, t.usage.tool_dollars)), passes),
        labour=per(labour, passes),
        fixed=per(prices.fixed, prices.volume or 0) if passes else None,
        prices=prices,
    )


def make_cards(trials: Iterable[Trial], prices: Prices) -> list[Card]:
    """One for each setup of each run. `trials` are oldest first."""
    groups: dict[tuple[str, Setup], list[Trial]] = defaultdict(list)
    for trial in trials:
        groups[trial.run, trial.setup].append(trial)
    today = {facts["exercise"]: facts for facts in (restaurant.facts(), records.facts())}
    models = {setup.agent: setup.model for _, setup in groups if setup.exercise != OWN_TASKS}

    def stale(setup: Setup) -> list[str]:
        if (now := today.get(setup.exercise)) is None:
            return []
        changed = [word for name, word in _PERISHABLE.items() if getattr(setup, name) != now[name]]
        return ["model", *changed] if models[setup.agent] != setup.model else changed

    return [make_card(group, prices, stale(setup)) for (_, setup), group in groups.items()]


def compare(cards: Sequence[Card]) -> list[Comparison]:
    """Every pair of cards for the same exercise."""
    found = []
    for (at, one), (other_at, other) in itertools.combinations(enumerate(cards), 2):
        differs = tuple(
            name for name in (*_COMPONENTS, *_GROUNDS) if getattr(one.setup, name) != getattr(other.setup, name)
        )
        if one.setup.exercise != other.setup.exercise or not differs:
            continue
        mixed = one.setup.exercise == OWN_TASKS or any(name in _GROUNDS for name in differs)
        found.append(
            Comparison(
                cards=(at, other_at),
                track="not comparable" if mixed else "one component" if len(differs) == 1 else "whole configurations",
                differs=differs,
                intervals_overlap=one.interval[0] <= other.interval[1] and other.interval[0] <= one.interval[1],
            )
        )
    return found


def own_trials(journal: Journal) -> list[Trial]:
    """The real tasks that the person has accepted or rejected."""
    trials = []
    for task in reversed(journal.tasks(limit=MAX_OWN_TASKS)):
        if task.accepted is None or task.agent.startswith("Lab: "):
            continue
        steps = journal.steps(task.id)
        waits = [step.action.waited for step in steps if step.action and step.action.waited]
        sent = sum(step.action is not None and bool(step.action.sent_at) and not step.background for step in steps)
        trial = Trial(
            run=OWN_TASKS,
            at=task.started_at,
            task=task.id,
            setup=Setup(exercise=OWN_TASKS, agent=task.agent, task_set=OWN_TASKS, grader="you"),
            grade=Grade(passed=task.accepted, written=sent),
            seconds=task.ended_at and task.ended_at - task.started_at,
            actions=count_actions(steps),
            switches=count_switches(steps),
            questions=len(waits),
            attention_seconds=sum(waits),
        )
        trials.append(trial)
    return trials
