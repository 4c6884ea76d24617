"""Tasks, their steps and their actions."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from handrail.journal import search as text_search
from handrail.journal import tables
from handrail.journal.database import Database
from handrail.journal.faults import JournalFault
from handrail.journal.tables import actions, columns_of, steps, tasks, traces, values_of, visits
from handrail.protocol.records import ActionRecord, StepKind, StepRecord, TaskRecord, TaskState
from handrail_policies.actions import Kind, Risk, State
from handrail_policies.wording import Wording

_LATELY_STEPS = 20_000
_LATELY_FOUND = 50
_DELETED = Wording("An action of a task that has been deleted")

# Statements on the path of every step are built once.
_STEP_COLUMNS = columns_of(steps, StepRecord)
_STEP_AND_ACTION = sa.select(*_STEP_COLUMNS, *columns_of(actions, ActionRecord))
_STEPS = _STEP_AND_ACTION.select_from(steps.outerjoin(actions))
_ACTIONS = _STEP_AND_ACTION.select_from(actions.join(steps))
_TASKS = sa.select(*columns_of(tasks, TaskRecord), tasks.c.position)
_THE_TASK = tasks.c.id == sa.bindparam("task")
_TASK_SO_FAR = sa.select(tasks.c.sites, tasks.c.searchable).where(_THE_TASK)
_UPDATE_TASK = tasks.update().where(_THE_TASK)
_COUNT = {risk: _UPDATE_TASK.values({risk.value: tasks.c[risk.value] + sa.bindparam("by")}) for risk in Risk}
_STANDING = (
    sa.select(steps.c.position, steps.c.task_id, steps.c.background, steps.c.site, actions.c.risk)
    .select_from(steps.outerjoin(actions))
    .where(steps.c.id == sa.bindparam("id"))
)
_IN_ORDER = (steps.c.at, steps.c.position)
_ADD_STEP = steps.insert()
_ADD_ACTION = actions.insert()
_UPDATE_STEP = steps.update().where(steps.c.position == sa.bindparam("at_position"))
_UPDATE_ACTION = actions.update().where(actions.c.step == sa.bindparam("at_position"))
_THE_STEP = _STEPS.where(steps.c.id == sa.bindparam("id"))
_PAYMENTS_AND_REFUSALS = (
    _ACTIONS.where(actions.c.step > sa.select(sa.func.max(actions.c.step) - _LATELY_STEPS).scalar_subquery())
    .where(sa.or_(actions.c.kind == Kind.PAYMENT, actions.c.state == State.REFUSED))
    .order_by(actions.c.step.desc())
    .limit(_LATELY_FOUND)
)
_LAST_SENT, _LAST_TRACE = (
    query.where(table.c.fingerprint == sa.bindparam("fingerprint"), table.c.sent_at >= sa.bindparam("since"))
    .order_by(table.c.sent_at.desc())
    .limit(1)
    for query, table in ((_ACTIONS, actions), (sa.select(traces), traces))
)


class Timeline:
    """Updates to what has been deleted meanwhile do nothing, unless they had to be durable."""

    _database: Database

    def add_task(self, task: TaskRecord) -> None:
        position = _position(task.started_at)
        with self._database.writing() as connection:
            while connection.scalar(sa.select(sa.exists().where(tasks.c.position == position))):
                position += 1
            kept_here = {"position": position, "searchable": False, "picture_bytes": 0}
            connection.execute(tasks.insert(), values_of(tasks, task) | kept_here)
            for site in set(task.sites):
                connection.execute(visits.insert(), {"task_id": task.id, "site": site})
            if task.state != TaskState.RUNNING:
                text_search.index_ended_tasks(connection)

    def update_task(self, id: str, **fields: Any) -> None:
        tables.check_fields(tasks, fields, fixed=("id", "started_at", "sites"))
        if "goal" in fields or "words" in fields:
            fields["searchable"] = False
        if fields:
            with self._database.writing() as connection:
                connection.execute(_UPDATE_TASK, {"task": id, **fields})
                text_search.index_ended_tasks(connection)

    def task(self, id: str) -> TaskRecord | None:
        with self._database.reading() as connection:
            row = connection.execute(_TASKS.where(_THE_TASK), {"task": id}).first()
        return None if row is None else _task(row)

    def task_ids(self, prefix: str, limit: int) -> list[str]:
        starts = sa.func.substr(tasks.c.id, 1, len(prefix), type_=tasks.c.id.type) == prefix
        with self._database.reading() as connection:
            return list(connection.scalars(sa.select(tasks.c.id).where(starts).order_by(tasks.c.id).limit(limit)))

    def tasks(
        self,
        *,
        search: str = "",
        site: str | None = None,
        agent: str | None = None,
        risk: Risk | None = None,
        state: State | None = None,
        limit: int = 200,
        before: float | None = None,
    ) -> list[TaskRecord]:
        """Newest first. `risk` and `state` keep tasks with such an action; `before` is a start time, for paging."""
        listing = _TASKS
        if site is not None:
            listing = listing.where(sa.exists().where(visits.c.task_id == tasks.c.id, visits.c.site == site))
        if agent is not None:
            listing = listing.where(tasks.c.agent == agent)
        if risk is not None:
            listing = listing.where(tasks.c[Risk(risk).value] > 0)
        if state is not None:
            own = sa.and_(steps.c.task_id == tasks.c.id, actions.c.step == steps.c.position, ~steps.c.background)
            listing = listing.where(sa.exists().where(own, actions.c.state == state))
        if before is not None:
            listing = listing.where(tasks.c.position < _position(before))
        with self._database.reading() as connection:
            if terms := text_search.terms_of(search):
                return [_task(row) for row in text_search.find(connection, listing, terms, limit)]
            return [_task(row) for row in connection.execute(listing.order_by(tasks.c.position.desc()).limit(limit))]

    def agents(self) -> list[str]:
        return self._distinct(tasks.c.agent)

    def sites(self) -> list[str]:
        return self._distinct(visits.c.site)

    def add_step(self, step: StepRecord, *, durable: bool = False) -> None:
        with self._database.writing(durable=durable) as connection:
            task = connection.execute(_TASK_SO_FAR, {"task": step.task_id}).first()
            if task is None:
                raise deleted_task()
            position = connection.execute(_ADD_STEP, values_of(steps, step)).lastrowid
            if step.action is not None:
                connection.execute(_ADD_ACTION, values_of(actions, step.action) | {"step": position})
            if task.searchable:
                connection.execute(_UPDATE_TASK, {"task": step.task_id, "searchable": False})
            if not step.background:
                _visit(connection, step.task_id, task.sites, step.site)
                if step.action is not None:
                    connection.execute(_COUNT[step.action.risk], {"task": step.task_id, "by": 1})

    def update_step(self, id: str, **fields: Any) -> None:
        tables.check_fields(steps, fields, fixed=("id", "task_id"))
        with self._database.writing() as connection:
            was = connection.execute(_STANDING, {"id": id}).first()
            if was is None or not fields:
                return
            connection.execute(_UPDATE_STEP, {"at_position": was.position, **fields})
            task = {"task": was.task_id}
            if "sentence" in fields:
                connection.execute(_UPDATE_TASK, task | {"searchable": False})
            background = fields.get("background", was.background)
            if was.risk is not None and background != was.background:
                connection.execute(_COUNT[was.risk], task | {"by": -1 if background else 1})
            if not background and ("site" in fields or was.background):
                known = connection.execute(_TASK_SO_FAR, task).one().sites
                _visit(connection, was.task_id, known, fields.get("site", was.site))

    def update_action(self, id: str, *, durable: bool = False, **fields: Any) -> None:
        tables.check_fields(actions, fields, fixed=("step",))
        with self._database.writing(durable=durable) as connection:
            was = connection.execute(_STANDING, {"id": id}).first()
            if was is None or was.risk is None:
                if durable:  # the caller is about to send it, trusting that it is on record
                    raise deleted_task()
                return
            if fields:
                connection.execute(_UPDATE_ACTION, {"at_position": was.position, **fields})
            if (risk := fields.get("risk", was.risk)) != was.risk and not was.background:
                connection.execute(_COUNT[was.risk], {"task": was.task_id, "by": -1})
                connection.execute(_COUNT[risk], {"task": was.task_id, "by": 1})

    def step(self, id: str) -> StepRecord | None:
        return next(iter(self._steps(_THE_STEP, id=id)), None)

    def steps(self, task_id: str) -> list[StepRecord]:
        return self._steps(_STEPS.where(steps.c.task_id == task_id).order_by(steps.c.at, steps.c.position))

    def count_steps(self, task_id: str) -> tuple[int, int]:
        """How many a task has in all, and how many of them are background steps."""
        counts = sa.select(sa.func.count(), sa.func.count().filter(steps.c.background))
        with self._database.reading() as connection:
            every, background = connection.execute(counts.where(steps.c.task_id == task_id)).one()
        return every, background

    def step_range(self, task_id: str, start: int, count: int, *, background: bool) -> list[StepRecord]:
        """A slice of `steps`, with or without the background ones."""
        chosen = sa.select(steps.c.position).where(_of_task(task_id, background)).order_by(*_IN_ORDER)
        chosen = chosen.offset(start).limit(count).correlate(None)
        return self._steps(_STEPS.where(steps.c.position.in_(chosen)).order_by(*_IN_ORDER))

    def steps_before(self, task_id: str, id: str, *, background: bool) -> int | None:
        """Where `step_range` has this step, or would have it. None if the task has no such step."""
        with self._database.reading() as connection:
            place = connection.execute(sa.select(*_IN_ORDER).where(steps.c.id == id, _of_task(task_id, True))).first()
            if place is None:
                return None
            earlier = sa.tuple_(*_IN_ORDER) < sa.tuple_(*map(sa.literal, place))
            return connection.scalar(sa.select(sa.func.count()).where(_of_task(task_id, background), earlier))

    def actions(self, task_id: str) -> list[StepRecord]:
        return self._steps(_ACTIONS.where(steps.c.task_id == task_id).order_by(steps.c.at, steps.c.position))

    def needing_check(self) -> list[StepRecord]:
        """Newest first."""
        return self._steps(_ACTIONS.where(tables.NEEDS_CHECK).order_by(actions.c.step.desc()))

    def receipts(self, task_id: str) -> list[StepRecord]:
        """The task's actions that were sent and have an outcome."""
        return self._steps(_ACTIONS.where(tables.RECEIPT, steps.c.task_id == task_id).order_by(*_IN_ORDER))

    def payments_and_refusals(self) -> tuple[StepRecord, ...]:
        """The latest few, newest first."""
        return tuple(self._steps(_PAYMENTS_AND_REFUSALS))

    def find_receipts(self, words: str, *, limit: int) -> list[StepRecord]:
        """The newest purchases, and other actions with a reference, that have each of the words somewhere."""
        kept = sa.or_(actions.c.reference.is_not(None), actions.c.kind == Kind.PAYMENT)
        query = _ACTIONS.where(tables.RECEIPT, kept, ~steps.c.background).order_by(actions.c.step.desc())
        terms = text_search.terms_of(words)

        def fits(row: sa.Row[Any]) -> bool:
            items = map(str, row._mapping["items"])
            text = text_search.fold(
                " ".join((row.reference or "", row.site, row.shop_site, row.shop, row.amount, *items))
            )
            return all(term in text for term in terms)

        with self._database.reading() as connection, connection.execute(query) as rows:
            return [_step(row) for row in islice(filter(fits, rows), limit)]

    def last_sent(self, fingerprint: str, since: float) -> StepRecord | None:
        """If its task has been deleted, the step has no ids, and only the action's time and state are real."""
        if not fingerprint:
            return None
        sought = {"fingerprint": fingerprint, "since": since}
        with self._database.reading() as connection:
            kept = connection.execute(_LAST_SENT, sought).first()
            trace = connection.execute(_LAST_TRACE, sought).first()
        if trace is None or (kept is not None and kept.sent_at >= trace.sent_at):
            return None if kept is None else _step(kept)
        action = ActionRecord(Risk.HIGH, Kind.OTHER, _DELETED, "", "", **trace._asdict())
        return StepRecord("", "", trace.sent_at, StepKind.ACTION, _DELETED, action=action)

    def _steps(self, query: sa.Select[Any], **values: str) -> list[StepRecord]:
        with self._database.reading() as connection:
            return [_step(row) for row in connection.execute(query, values)]

    def _distinct(self, column: sa.Column[str]) -> list[str]:
        """Hops along the column's index from one value to the next, where DISTINCT would read all of it."""
        hops = sa.select(sa.func.min(column).label("value")).cte(recursive=True)
        following = sa.select(sa.func.min(column)).where(column > hops.c.value).scalar_subquery()
        hops = hops.union_all(sa.select(following).where(hops.c.value.is_not(None)))
        with self._database.reading() as connection:
            return list(connection.scalars(sa.select(hops.c.value).where(hops.c.value.is_not(None))))


def deleted_task() -> JournalFault:
    return JournalFault("This task is not in the journal, so nothing can be recorded for it. Start a new task.")


def _visit(connection: sa.Connection, task_id: str, known: tuple[str, ...], site: str) -> None:
    if site and site not in known:
        visit = {"task_id": task_id, "site": site}
        if connection.execute(insert(visits).on_conflict_do_nothing(), visit).rowcount:
            connection.execute(_UPDATE_TASK, {"task": task_id, "sites": (*known, site)})


def _of_task(task_id: str, background: bool) -> sa.ColumnElement[bool]:
    own = steps.c.task_id == task_id
    return own if background else own & ~steps.c.background


def _position(moment: float) -> int:
    return round(moment * 1_000_000)


def _task(row: Sequence[Any]) -> TaskRecord:
    return TaskRecord(*row[:-1])


def _step(row: Sequence[Any]) -> StepRecord:
    step, action = row[: len(_STEP_COLUMNS)], row[len(_STEP_COLUMNS) :]
    values: tuple[Any, ...] = (*step, None if action[0] is None else ActionRecord(*action))
    return StepRecord(*values)
