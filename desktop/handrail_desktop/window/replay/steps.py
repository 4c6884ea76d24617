"""A task's steps in order. Little is kept of each; the rest is read from the journal when it comes into sight."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QObject, Signal

from handrail.journal import Journal
from handrail.journal.records import StepKind, StepRecord
from handrail_desktop.window.feed import News
from handrail_desktop.window.kit import marks
from handrail_desktop.window.kit.language import clock, joined
from handrail_desktop.window.kit.lists import Records, Row
from handrail_policies.actions import Risk
from handrail_policies.wording import Wording

_ICONS = {
    StepKind.PAGE: "globe",
    StepKind.CLICK: "click",
    StepKind.FILL: "pen",
    StepKind.CHOICE: "tick",
    StepKind.SUBMIT: "send",
    StepKind.NOTICE: "message",
    StepKind.SCRIPT: "code",
    StepKind.DOWNLOAD: "download",
    StepKind.UPLOAD: "upload",
    StepKind.COOKIES: "key",
    StepKind.PAUSE: "pause",
    StepKind.ROUTE: "clock",
}
_GONE = Wording("This step has been deleted", "这一步已被删除")


@dataclass(slots=True, eq=False)
class Place:
    id: str
    at: float
    background: bool
    picture: str | None


class Steps(QObject):
    changed = Signal(set)  # ids of steps that are no longer as they were

    def __init__(self, journal: Journal, parent: QObject) -> None:
        super().__init__(parent)
        self._journal = journal
        self._task_id = ""
        self._all: dict[str, Place] = {}
        self._unfolded = False
        self.read = lru_cache(maxsize=128)(journal.step)
        self.background_count = 0

    def attach(self, records: Records[Place]) -> None:
        self._records = records

    def load(self, task_id: str) -> None:
        self._task_id = task_id
        self._all = {step.id: _place(step) for step in self._journal.steps(task_id)}
        self.background_count = sum(place.background for place in self._all.values())
        self.read.cache_clear()
        self.unfold(self._unfolded)

    def unfold(self, unfolded: bool) -> None:
        self._unfolded = unfolded
        shown = (place for place in self._all.values() if unfolded or not place.background)
        self._records.replace(sorted(shown, key=lambda place: place.at))

    def take(self, news: News) -> None:
        if self._task_id in news.overflowed:
            self.load(self._task_id)
            return
        self._add([_place(step) for step in news.added if step.task_id == self._task_id and step.id not in self._all])
        if changed := news.changed & self._all.keys():
            self.read.cache_clear()
            refold = False
            for step in filter(None, map(self.read, changed)):
                place = self._all[step.id]
                refold |= place.background != step.background
                self.background_count += step.background - place.background
                place.picture, place.background = step.picture, step.background
            if refold:
                self.unfold(self._unfolded)
            self.changed.emit(changed)

    def picture_before(self, position: int) -> str | None:
        places = self._records.items
        return next(
            (places[earlier].picture for earlier in range(position - 1, -1, -1) if places[earlier].picture), None
        )

    def describe(self, place: Place) -> Row:
        step = self.read(place.id)
        if step is None:
            return Row(_GONE, strong=False)
        time, action = clock(step.at, seconds=True), step.action
        if action is None:
            return Row(step.sentence, joined(time, step.input), _ICONS.get(step.kind, "info"), strong=False)
        risk, outcome = marks.RISKS[action.risk], marks.outcome(action)
        sign = outcome if action.needs_check else risk
        detail = joined(time, risk.words, outcome.words)
        return Row(step.sentence, detail, sign.icon, sign.tone, strong=action.risk is not Risk.LOW)

    def _add(self, places: list[Place]) -> None:
        self._all.update((place.id, place) for place in places)
        self.background_count += sum(place.background for place in places)
        shown = self._records.items
        new = sorted((place for place in places if self._unfolded or not place.background), key=lambda place: place.at)
        # A click may be reported just after the request that it caused.
        late = bisect_right(new, shown[-1].at, key=lambda place: place.at) if shown else 0
        for place in new[:late]:
            self._records.insert(bisect_right(shown, place.at, key=lambda place: place.at), [place])
        self._records.insert(len(shown), new[late:])


def _place(step: StepRecord) -> Place:
    return Place(step.id, step.at, step.background, step.picture)
