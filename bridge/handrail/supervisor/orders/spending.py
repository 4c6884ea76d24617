"""What each agent has spent. It outlasts the agent's connections, so that connecting again resets no limit."""

from collections.abc import Callable, Collection

from handrail.protocol.records import TaskState
from handrail.supervisor.tasks.tasks import Task, Tasks
from handrail_policies.actions import Amount
from handrail_policies.limits import Spent


class Spending:
    def __init__(self, tasks: Tasks, clock: Callable[[], float]) -> None:
        self._tasks = tasks
        self._clock = clock
        self._payments: dict[str, tuple[Task, Amount | None]] = {}  # by action id
        self._taken_back: set[str] = set()
        self._active_at: dict[str, float] = {}  # by grant
        tasks.on_end(self._on_task_end)

    def count(self, task: Task, action_id: str, amount: Amount | None) -> None:
        self._payments[action_id] = (task, amount)
        self.count_again(action_id)
        self._active_at[task.grant.id] = self._clock()

    def learn_amount(self, action_id: str, amount: Amount) -> None:
        if action_id in self._payments:
            self._payments[action_id] = (self._payments[action_id][0], amount)

    def take_back(self, action_id: str) -> None:
        self._taken_back |= {action_id} & self._payments.keys()

    def count_again(self, action_id: str) -> None:
        self._taken_back.discard(action_id)

    def of_agent(self, task: Task, but: Collection[str] = ()) -> Spent:
        return self._spent(lambda payer: payer.grant.id == task.grant.id, but)

    def of_task(self, task: Task, but: Collection[str] = ()) -> Spent:
        return self._spent(lambda payer: payer is task, but)

    def _spent(self, is_by: Callable[[Task], bool], but: Collection[str]) -> Spent:
        left_out = {*but, *self._taken_back}
        return Spent(
            tuple(sum_ for key, (payer, sum_) in self._payments.items() if key not in left_out and is_by(payer))
        )

    def forget_idle(self, idle_seconds: float) -> None:
        working = {task.grant.id for task in self._tasks.running()}
        for grant_id, active_at in tuple(self._active_at.items()):
            if grant_id not in working and self._clock() - active_at > idle_seconds:
                self._forget(grant_id)
                del self._active_at[grant_id]

    def _on_task_end(self, task: Task) -> None:
        if task.grant.id in self._active_at:
            self._active_at[task.grant.id] = max(task.active_at, self._active_at[task.grant.id])
        if task.state is TaskState.FINISHED and (task.named or task.paced):
            self._forget(task.grant.id)

    def _forget(self, grant_id: str) -> None:
        self._payments = {
            key: (payer, amount)
            for key, (payer, amount) in self._payments.items()
            if payer.grant.id != grant_id or payer.running
        }
        self._taken_back &= self._payments.keys()
