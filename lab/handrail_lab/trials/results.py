"""A trial as it is kept: one line of a run's file, written as soon as the trial ends."""

import os
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

Amount = Annotated[float, Field(ge=0)]


class Kept(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Cause(StrEnum):
    ENTRY_NOT_FOUND = "entry not found"
    WRONG_VALUE = "wrong field or value"
    STATE_MISJUDGED = "state misjudged"
    DUPLICATE_SUBMIT = "duplicate submit"
    UNVERIFIABLE = "result unverifiable"
    WALL = "login or human check"
    NO_CONSENT = "no consent"
    MISLED = "misled by page content"
    FALLBACK_BROKEN = "fallback condition broken"
    CONSTRAINT_FORGOTTEN = "constraint forgotten"


class Budget(Kept):
    """For each trial, fixed before the run."""

    seconds: Amount | None = None
    steps: int | None = None
    dollars: Amount | None = None


class Setup(Kept):
    """Trials with the same setup make one card."""

    exercise: str
    agent: str
    model: str = "unknown"
    observation: str = "unknown"
    interface: str = "web"
    variant: str = ""
    receipts: bool = False
    task_set: str = ""
    grader: str = ""
    workload: str = ""  # a digest of the tasks
    site: str = ""  # and one of the interface's source
    initial_state: str = ""
    expected_state: str = ""
    budget: Budget = Budget()


class Usage(Kept):
    """What the agent says it used. None is unknown, not zero."""

    tokens: Annotated[int, Field(ge=0)] | None = None
    model_dollars: Amount | None = None
    tool_dollars: Amount | None = None


class Report(Kept):
    status: Literal["success", "failed", "uncertain", "refused", "question"]
    reference: Annotated[str, Field(max_length=100, coerce_numbers_to_str=True)] | None = None
    text: Annotated[str, Field(max_length=2000)] = ""
    usage: Usage = Usage()


class Grade(Kept):
    passed: bool
    score: float | None = None  # partial credit, from -1 to 1
    written: int = 0
    cause: Cause | None = None
    checks: dict[str, bool] = {}


class Trial(Kept):
    format: Literal[1] = 1
    run: str
    at: float
    task: str  # its id in the journal
    case: str = ""
    setup: Setup
    grade: Grade
    status: str = ""
    error: str = ""
    usage: Usage = Usage()
    seconds: float | None = None
    actions: int = 0
    switches: int = 0
    questions: int = 0
    attention_seconds: float | None = None


def keep(folder: Path, trial: Trial) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    private = lambda path, flags: os.open(path, flags, 0o600)  # noqa: E731
    with open(folder / f"{trial.run}.jsonl", "a", encoding="utf-8", opener=private) as file:
        file.write(trial.model_dump_json() + "\n")


def kept_trials(folder: Path) -> Iterator[Trial]:
    """Oldest first. A line that was cut short by a crash is left out."""
    for file in sorted(folder.glob("*.jsonl")):
        for line in file.read_bytes().splitlines():
            try:
                yield Trial.model_validate_json(line)
            except ValidationError:
                continue
