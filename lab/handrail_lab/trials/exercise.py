"""What the lab needs of one practice task."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starlette.types import ASGIApp

from handrail_lab.trials.results import Grade, Report, Setup


class Exercise(ABC):
    """Made afresh for each trial, with a database of its own."""

    app: ASGIApp
    goal: str
    words: str
    task: dict[str, Any]  # the words again, as data
    case: str = ""

    def consent(self, summary: object) -> bool:
        """The principal's answer."""
        return False

    def calls(self) -> list[str]:
        """What reached the site without a browser."""
        return []

    @abstractmethod
    def grade(self, report: Report | None, *, strayed: bool) -> Grade:
        """From the site's own database. `strayed`: the agent tried to leave the site."""


@dataclass(frozen=True, slots=True)
class Planned:
    setup: Setup
    command: tuple[str, ...]
    make: Callable[[Path], Exercise]


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


def source_digest(files: Iterable[Path]) -> str:
    return digest(*(file.read_text(encoding="utf-8") for file in sorted(files)))
