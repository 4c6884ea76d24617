"""What falls due with time: an edited policy, lapsed grants and tasks, and old entries in the journal."""

import asyncio
import contextlib
from collections.abc import Callable

from handrail.journal import JournalFault
from handrail.journal.records import TaskState
from handrail.supervisor.events import StatusChanged, Trouble, UndoListChanged
from handrail.supervisor.supervisor import Supervisor
from handrail_policies.wording import Wording

TICK_SECONDS = 1.0
TIDY_SECONDS = 600


async def keep_house(supervisor: Supervisor, cut_off_lapsed: Callable[[], None]) -> None:
    """Runs until it is cancelled."""
    tidied_at = float("-inf")
    while True:
        now = supervisor.clock()
        refresh_policy(supervisor)
        _end_lapsed_tasks(supervisor, now)
        with contextlib.suppress(JournalFault):
            cut_off_lapsed()
        if now - tidied_at >= TIDY_SECONDS:
            tidied_at = now
            await _tidy(supervisor, now)
        await asyncio.sleep(TICK_SECONDS)


def refresh_policy(supervisor: Supervisor) -> None:
    if supervisor.policy_file.refresh():
        supervisor.events.emit(StatusChanged())


def _end_lapsed_tasks(supervisor: Supervisor, now: float) -> None:
    waiting = {prompt.task_id for prompt in supervisor.questions.waiting()}
    for task in supervisor.tasks.running():
        if (task.grant.expires_at or float("inf")) <= now:
            supervisor.cut_off(task.grant.id)
        elif task.id in waiting or supervisor.pauses.is_paused(task):
            supervisor.tasks.touch(task)
        elif now - task.active_at > supervisor.policy_file.policy.task_idle_seconds:
            supervisor.tasks.end(task, TaskState.IDLE)


async def _tidy(supervisor: Supervisor, now: float) -> None:
    policy, journal = supervisor.policy_file.policy, supervisor.journal
    try:
        await asyncio.to_thread(journal.expire_undos, now)
        await asyncio.to_thread(journal.prune, now, policy.keep_days, policy.keep_megabytes)
    except JournalFault as fault:
        supervisor.events.emit(Trouble(Wording.verbatim(str(fault))))
    supervisor.events.emit(UndoListChanged())
