"""The person's controls for running tasks, from the window, the terminal or the extension's popup."""

from collections.abc import Callable, Iterable

from handrail.browser.supervised import Supervision
from handrail.browser.watch.tabs import Owner, Tabs
from handrail.grants import Grants
from handrail.jobs import Jobs
from handrail.journal.records import TaskState
from handrail.protocol.link import Press
from handrail.supervisor.events import TimelineWanted
from handrail.supervisor.supervisor import Supervisor
from handrail.supervisor.tasks import Task
from handrail_policies.wording import Wording

_HANDED_OVER = Wording("A tab that you handed over")


class TaskControls:
    """Without a task's id, each acts on every running task."""

    def __init__(
        self, supervisor: Supervisor, grants: Grants, browsers: Callable[[], Iterable[Supervision]], jobs: Jobs
    ) -> None:
        self._supervisor = supervisor
        self._grants = grants
        self._browsers = browsers
        self._jobs = jobs

    def pause(self, task_id: str | None = None) -> None:
        for task in self._tasks(task_id):
            self._supervisor.pauses.pause(task)

    async def take_over(self, task_id: str | None = None) -> None:
        self.pause(task_id)
        await self.show_tabs(task_id)

    def resume(self, task_id: str | None = None) -> None:
        grants = {task.grant.id for task in self._tasks(task_id)}
        for grant_id in grants if task_id else grants | self._supervisor.pauses.paused_grants():
            self._supervisor.pauses.resume(grant_id)

    def stop(self, task_id: str | None = None) -> None:
        for task in self._tasks(task_id):
            self._supervisor.tasks.end(task, TaskState.STOPPED)

    async def show_tabs(self, task_id: str | None = None) -> None:
        for supervision in self._browsers():
            for tab in supervision.tabs.all():
                if (its_task := tab.owner.task.id if tab.owner else tab.opened_for) and task_id in (None, its_task):
                    await supervision.show(tab)

    def press(self, press: Press, tabs: Tabs) -> None:
        tab = tabs.get(press.tab)
        task_id = tab.owner.task.id if tab and tab.owner else None
        match press.button:
            case "pause":
                self.pause(task_id)
            case "take_over":
                self._jobs.start(self.take_over(task_id))
            case "resume":
                self.resume(task_id)
            case "stop":
                self.stop(task_id)
            case "open_timeline":
                self._supervisor.events.emit(TimelineWanted(task_id))
            case "supervise" if tab and not tab.owner:
                grant = self._grants.give_for_run(self._supervisor.timeline.say(_HANDED_OVER))
                tabs.give(tab, Owner(self._supervisor.tasks.start(grant), handed_over=True))
            # In the everyday browser, the extension lets go of a tab itself.
            case "release" if tab and tab.owner and tab.owner.handed_over and not tabs.newcomer:
                tabs.give(tab, None)

    def _tasks(self, task_id: str | None) -> list[Task]:
        return [task for task in self._supervisor.tasks.running() if task_id in (None, task.id)]
