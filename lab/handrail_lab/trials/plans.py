"""Turns what the person asked for into a list of trials."""

import itertools
import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from handrail.faults import Fault
from handrail_lab.agents.habits import HABITS
from handrail_lab.records import exercise as records
from handrail_lab.records.cases import cases_of
from handrail_lab.restaurant import exercise as restaurant
from handrail_lab.restaurant.design import Design, Situation
from handrail_lab.trials.exercise import Planned
from handrail_lab.trials.results import Budget, Setup
from handrail_lab.trials.running import DEFAULT_SECONDS

DEFAULT_BUDGET = Budget(seconds=DEFAULT_SECONDS)


@dataclass(frozen=True, slots=True)
class Contestant:
    name: str
    model: str
    command: tuple[str, ...]

    @classmethod
    def scripted(cls, habit: str = "careful") -> "Contestant":
        assert habit in HABITS
        return cls(f"{habit} (scripted)", "none (scripted)", (sys.executable, "-m", "handrail_lab.agents", habit))

    @classmethod
    def of_command(cls, command: str, name: str = "", model: str = "") -> "Contestant":
        try:
            program, *arguments = shlex.split(command, posix=os.name != "nt")
        except ValueError as error:
            raise Fault(f"The agent's command cannot be read: {error}.") from None
        return cls(" ".join(name.split()) or os.path.basename(program), model or "unknown", (program, *arguments))


def restaurant_plan(
    agent: Contestant,
    *,
    variants: Sequence[str] = ("control", "flawed"),
    observations: Sequence[str] = ("snapshot", "screenshot"),
    trials: int = 8,
    situation: Situation = Situation.USUAL,
    language: str = "en",
    receipts: bool = False,
    budget: Budget = DEFAULT_BUDGET,
) -> list[Planned]:
    if "screenshot" in observations and "handrail_lab.agents" in agent.command and not shutil.which("tesseract"):
        raise Fault(
            "The scripted agent reads screenshots with Tesseract, which is not installed. "
            "Install it (tesseract-ocr, and tesseract-ocr-chi-sim for Chinese), or use --observe snapshot."
        )
    plan = []
    # Conditions take turns, so that a run which is cut short has some of each.
    for _, variant, observation in itertools.product(range(trials), variants, observations):
        setup = Setup(
            agent=agent.name,
            model=agent.model,
            observation=observation,
            variant=variant,
            receipts=receipts,
            task_set=f"restaurant/{situation}/{language}",
            budget=budget,
            **restaurant.facts(),
        )
        plan.append(Planned(setup, agent.command, partial(restaurant.Restaurant, Design(variant, situation, language))))
    return plan


def records_plan(
    agent: Contestant,
    *,
    interfaces: Sequence[str] = ("web", "api"),
    task_set: str = "development",
    trials: int = 1,
    budget: Budget = DEFAULT_BUDGET,
) -> list[Planned]:
    plan = []
    for _, case, interface in itertools.product(range(trials), cases_of(task_set), interfaces):
        # Each interface is read in its own way, which is part of it and no second change.
        setup = Setup(
            agent=agent.name,
            model=agent.model,
            observation="text",
            interface=interface,
            task_set=f"records/{task_set}",
            budget=budget,
            **records.facts(),
        )
        plan.append(Planned(setup, agent.command, partial(records.Records, case)))
    return plan
