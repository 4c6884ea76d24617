"""Deleting tasks for good, and choosing which ones go."""

import sqlalchemy as sa

from handrail.journal import purchases, search
from handrail.journal.columns import PAGE_BYTES
from handrail.journal.database import Database
from handrail.journal.pictures import Pictures
from handrail.journal.records import TaskState
from handrail.journal.tables import actions, spendings, steps, tasks, traces
from handrail_policies.actions import Risk

DAY = 86_400.0
_SPENDING_DAYS = 32  # the longest month, in any time zone
# Pruning by size goes a little further than it must, so that a full journal is not rewritten after every task.
_PRUNE_TO = 0.9
_BATCH = 500


def delete(database: Database, pictures: Pictures, task_ids: list[str], now: float | None = None) -> None:
    """Pruning gives the time: it leaves no trace of what is too old to count, as a repeat or in a budget."""
    positions: list[int] = []
    with database.writing() as connection:
        for start in range(0, len(task_ids), _BATCH):
            batch = task_ids[start : start + _BATCH]
            sent = sa.select(actions.c.fingerprint, actions.c.sent_at, actions.c.state).join(steps)
            sent = sent.where(steps.c.task_id.in_(batch), actions.c.sent_at.is_not(None))
            sent = sent.where(actions.c.fingerprint != "", actions.c.risk != Risk.LOW)
            connection.execute(traces.insert().from_select(["fingerprint", "sent_at", "state"], sent))
            purchases.keep_spending(connection, batch, named=now is not None)
            positions += connection.scalars(tasks.delete().where(tasks.c.id.in_(batch)).returning(tasks.c.position))
        if now is not None:
            drop_old_traces(connection, now)
        if positions:
            search.erase(connection, positions)
        # Before the commit: after a crash, a task without pictures can be deleted again, but not the reverse.
        for task_id in task_ids:
            pictures.delete(task_id)
    if positions:
        database.rebuild()


def drop_old_traces(connection: sa.Connection, now: float) -> None:
    connection.execute(traces.delete().where(traces.c.sent_at < now - DAY))
    connection.execute(spendings.delete().where(spendings.c.sent_at < now - _SPENDING_DAYS * DAY))


def too_old(connection: sa.Connection, cutoff: float) -> list[str]:
    ended = sa.func.coalesce(tasks.c.ended_at, tasks.c.started_at)
    return list(connection.scalars(sa.select(tasks.c.id).where(tasks.c.state != TaskState.RUNNING, ended < cutoff)))


def too_many(connection: sa.Connection, keep_bytes: float) -> list[str]:
    """The oldest ended tasks that must go. A task's share of the file is estimated from its number of steps."""
    pages: int = connection.exec_driver_sql("SELECT * FROM pragma_page_count").scalar_one()
    size = pages * PAGE_BYTES + (connection.scalar(sa.select(sa.func.sum(tasks.c.picture_bytes))) or 0)
    if size <= keep_bytes:
        return []
    step_count = sa.select(sa.func.count()).where(steps.c.task_id == tasks.c.id).scalar_subquery()
    listing = sa.select(tasks.c.id, tasks.c.state, tasks.c.picture_bytes, (step_count + 1).label("rows"))
    every_task = connection.execute(listing.order_by(tasks.c.position)).all()
    row_bytes = pages * PAGE_BYTES / max(1, sum(task.rows for task in every_task))
    chosen = []
    for task in every_task:
        if size <= keep_bytes * _PRUNE_TO:
            break
        if task.state != TaskState.RUNNING:
            chosen.append(task.id)
            size -= task.picture_bytes + task.rows * row_bytes
    return chosen
