"""Pause, Take over, Resume and Stop, as the window and the tray offer them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from handrail.browser.task_controls import TaskControls
from handrail.supervisor.events import QuestionKind
from handrail_desktop.window.context import WindowContext
from handrail_desktop.window.kit.controls import Button, ButtonLook
from handrail_desktop.window.kit.panels import row
from handrail_policies.wording import Wording, joined

_IDLE = Wording("No agent is working")
_STILL_PAUSED = Wording("An agent that has left is still paused")


@dataclass(frozen=True, slots=True)
class Activity:
    working: tuple[str, ...]  # the agents of running tasks, by name
    paused: tuple[str, ...]
    resumable: bool  # a pause outlasts its task, so that connecting again is no way out

    @classmethod
    def of(cls, context: WindowContext, task_id: str | None = None) -> "Activity":
        grants = context.service.status.paused_grants
        challenged = {prompt.task_id for prompt in context.waiting(QuestionKind.CHALLENGE)}
        tasks = [task for task in context.service.supervisor.tasks.running() if task_id in (None, task.id)]
        paused = [task for task in tasks if task.grant.id in grants or task.id in challenged]
        return cls(
            tuple(task.grant.agent for task in tasks if task not in paused),
            tuple(task.grant.agent for task in paused),
            bool(paused or (grants and task_id is None)),
        )

    @property
    def running(self) -> bool:
        return bool(self.working or self.paused)

    @property
    def sentence(self) -> Wording:
        if not self.running:
            return _STILL_PAUSED if self.resumable else _IDLE
        working = _told(self.working, Wording("{agent} is working"), Wording("{n} agents are working"))
        paused = _told(self.paused, Wording("{agent} is paused"), Wording("{n} agents are paused"))
        return joined(working, paused)


@dataclass(frozen=True, slots=True)
class TaskControl:
    words: Wording
    icon: str
    use: Callable[[TaskControls, str | None], object]
    applies: Callable[[Activity], bool]
    look: ButtonLook = "plain"


TASK_CONTROLS = (
    TaskControl(Wording("Pause"), "pause", TaskControls.pause, lambda activity: bool(activity.working)),
    TaskControl(Wording("Take over"), "person", TaskControls.take_over, lambda activity: activity.running),
    TaskControl(Wording("Resume"), "play", TaskControls.resume, lambda activity: activity.resumable, "primary"),
    TaskControl(Wording("Stop"), "stop", TaskControls.stop, lambda activity: activity.running, "danger"),
)


class Steering(QWidget):
    """For one task, or for all. The buttons keep their places, so that a second click never lands on another."""

    def __init__(self, context: WindowContext, task_id: str | None = None) -> None:
        super().__init__()
        self._buttons = {
            control: Button(
                control.words,
                partial(context.ask, partial(control.use, context.service.controls, task_id)),
                control.look,
                icon=control.icon,
            )
            for control in TASK_CONTROLS
        }
        self.setLayout(row(*self._buttons.values(), gap=6))
        self.follow(Activity.of(context, task_id))

    def follow(self, activity: Activity) -> None:
        for control, button in self._buttons.items():
            button.setEnabled(control.applies(activity))


def _told(agents: tuple[str, ...], one: Wording, many: Wording) -> Wording | None:
    if len(agents) > 1:
        return many.format(n=len(agents))
    return one.format(agent=agents[0]) if agents else None
