"""Carries the service's events to the UI thread. However many come, a few bundles a second arrive."""

import threading
from dataclasses import dataclass, field

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from handrail.journal.records import StepRecord
from handrail.supervisor import events as e
from handrail_policies.wording import Wording

GATHER_MS = 120
MOST_STEPS = 2000  # in one bundle; past that, their task is read again from the journal
MOST_NOTICES = 20


@dataclass(slots=True)
class News:
    tasks: set[str] = field(default_factory=set)  # those that changed in any way
    started: list[str] = field(default_factory=list)
    ended: list[str] = field(default_factory=list)
    added: list[StepRecord] = field(default_factory=list)
    changed: set[str] = field(default_factory=set)  # step ids
    overflowed: set[str] = field(default_factory=set)  # tasks whose steps are not all listed above
    questions: list[e.Prompt] | None = None  # all that wait, if any came, changed or ended
    endings: list[tuple[e.Prompt, e.QuestionEnded]] = field(default_factory=list)
    troubles: list[Wording] = field(default_factory=list)
    wanted: e.TimelineWanted | None = None
    kinds: set[type] = field(default_factory=set)

    def has(self, *kinds: type) -> bool:
        """Whether an event of one of these classes came."""
        return not self.kinds.isdisjoint(kinds)


class Feed(QObject):
    arrived = Signal(News)
    _woken = Signal(int)

    def __init__(self, events: e.Events, parent: QObject) -> None:
        super().__init__(parent)
        self._lock = threading.Lock()
        self._news = News()
        self._prompts: dict[str, e.Prompt] = {}
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._deliver)
        self._woken.connect(self._deliver_in, Qt.ConnectionType.QueuedConnection)
        self._unsubscribe = events.subscribe(self._gather)

    def close(self) -> None:
        self._unsubscribe()
        self._timer.stop()
        self.blockSignals(True)

    def _gather(self, event: e.Event) -> None:
        """On the service's thread."""
        with self._lock:
            news = self._news
            urgent = isinstance(event, e.QuestionAsked | e.QuestionEnded) and type(event) not in news.kinds
            wakes = urgent or not news.kinds
            news.kinds.add(type(event))
            self._note(event, news)
        if wakes:
            self._woken.emit(0 if urgent else GATHER_MS)

    def _note(self, event: e.Event, news: News) -> None:
        full = len(news.added) + len(news.changed) >= MOST_STEPS
        match event:
            case e.StepAdded(step):
                news.tasks.add(step.task_id)
                news.overflowed.add(step.task_id) if full else news.added.append(step)
            case e.StepChanged(task_id, step_id):
                news.tasks.add(task_id)
                news.overflowed.add(task_id) if full else news.changed.add(step_id)
            case e.TaskStarted(task_id):
                news.tasks.add(task_id)
                news.started.append(task_id)
            case e.TaskEnded(task_id):
                news.tasks.add(task_id)
                news.ended.append(task_id)
            case e.TaskChanged(task_id) | e.OutcomeFound(task_id):
                news.tasks.add(task_id)
            case e.QuestionAsked(prompt) | e.QuestionChanged(prompt):
                self._prompts[prompt.id] = prompt
            case e.QuestionEnded(question_id) if question_id in self._prompts:
                news.endings.append((self._prompts.pop(question_id), event))
            case e.Trouble(message) if message not in news.troubles and len(news.troubles) < MOST_NOTICES:
                news.troubles.append(message)
            case e.TimelineWanted():
                news.wanted = event

    def _deliver_in(self, milliseconds: int) -> None:
        if milliseconds == 0 or not self._timer.isActive():
            self._timer.start(milliseconds)

    def _deliver(self) -> None:
        with self._lock:
            news, self._news = self._news, News()
            if news.has(e.QuestionAsked, e.QuestionChanged, e.QuestionEnded):
                news.questions = list(self._prompts.values())
        if news.kinds:
            self.arrived.emit(news)
