"""The payments that were sent, for receipts and budgets."""

import hashlib

import sqlalchemy as sa

from handrail.journal.database import Database
from handrail.journal.tables import PURCHASE, WAS_CALLED_OFF, actions, spendings, steps, tasks
from handrail.protocol.records import PurchaseRecord
from handrail_policies.actions import CALLED_OFF, State
from handrail_policies.budgets import Budget
from handrail_policies.sites import is_within, whole_site
from handrail_policies.wording import Wording

MARKED = {
    State.CANCELLED: Wording("You marked this order as cancelled."),
    State.REFUNDED: Wording("You marked this order as refunded."),
}
_DIGEST_BYTES = 2  # countless names share each, and a chance match only makes a budget stricter
_MAY_BE_CALLED_OFF = (State.CONFIRMED, State.PROCESSING, State.UNCERTAIN, *CALLED_OFF)

_SITE = sa.func.coalesce(sa.func.nullif(actions.c.shop_site, ""), steps.c.site).label("site")
_SENT = (
    sa.select(actions.c.sent_at, actions.c.cost, actions.c.state, _SITE, tasks.c.agent)
    .select_from(actions.join(steps).join(tasks, tasks.c.id == steps.c.task_id))
    .where(PURCHASE)
)
_CALLED_OFF = sa.select(steps.c.id).select_from(actions.join(steps)).where(WAS_CALLED_OFF)
_WHOLE = _SENT.add_columns(
    actions.c.practice,
    steps.c.id,
    steps.c.task_id,
    actions.c.shop,
    actions.c["items"],
    actions.c.reference,
    actions.c.link,
)


class Purchases:
    _database: Database

    def purchases(self, *, since: float = 0.0, site: str | None = None) -> list[PurchaseRecord]:
        """Oldest first, in every state, practice too: `counts` says which are spending. `site` covers subdomains."""
        with self._database.reading() as connection:
            # One snapshot, so that a task that is being deleted is counted exactly once.
            connection.exec_driver_sql("BEGIN")
            rows = [
                *connection.execute(_WHOLE.where(actions.c.sent_at >= since)),
                *connection.execute(sa.select(spendings).where(spendings.c.sent_at >= since)),
            ]
        found = sorted((PurchaseRecord(**row._asdict()) for row in rows), key=lambda purchase: purchase.sent_at)
        return [each for each in found if site is None or is_within(each.site, site)]

    def call_off(self, id: str, state: State, finding: Wording) -> bool:
        """Record an order as cancelled or refunded. False if it is no order that was, or may have been, placed."""
        is_first = actions.c.former_state.is_(None)
        change = actions.update().where(_is_order(id), actions.c.state.in_(_MAY_BE_CALLED_OFF))
        change = change.values(
            state=state,
            finding=finding,
            needs_check=False,
            former_state=sa.case((is_first, actions.c.state), else_=actions.c.former_state),
            former_finding=sa.case((is_first, actions.c.finding), else_=actions.c.former_finding),
        )
        with self._database.writing(durable=True) as connection:
            return connection.execute(change).rowcount == 1

    def reinstate(self, id: str) -> bool:
        """Let an order stand as it did before `call_off`. False if it was not called off."""
        change = actions.update().where(_is_order(id), WAS_CALLED_OFF)
        change = change.values(
            state=actions.c.former_state,
            finding=actions.c.former_finding,
            needs_check=actions.c.former_state == State.UNCERTAIN,
            former_state=None,
            former_finding=None,
        )
        with self._database.writing(durable=True) as connection:
            return connection.execute(change).rowcount == 1

    def mark_order(self, id: str, state: State | None) -> bool:
        """The person's own word. None takes it back."""
        return self.call_off(id, state, MARKED[state]) if state else self.reinstate(id)

    def called_off(self) -> set[str]:
        """The ids of the orders that are cancelled or refunded."""
        with self._database.reading() as connection:
            return set(connection.scalars(_CALLED_OFF))

    def orders_named(self, name: str) -> list[PurchaseRecord]:
        """By id, or else by reference, which two shops may share."""
        orders, wanted = [each for each in self.purchases() if each.id], name.strip().lstrip("#").casefold()
        by_reference = [each for each in orders if each.reference and each.reference.casefold() == wanted]
        return [each for each in orders if each.id == wanted] or by_reference

    def sealed_link(self, id: str) -> bytes | None:
        with self._database.reading() as connection:
            sealed: bytes | None = connection.scalar(sa.select(actions.c.sealed_link).where(_is_order(id)))
        return sealed


def falls_under(purchase: PurchaseRecord, budget: Budget) -> bool:
    if not purchase.digests:
        return budget.applies(purchase.agent, purchase.site)
    agent, *sites = purchase.digests
    by_agent = not budget.agent or _digest(budget.agent, purchase.sent_at) == agent
    return by_agent and (not budget.site or _digest(whole_site(budget.site), purchase.sent_at) in sites)


def keep_spending(connection: sa.Connection, task_id: str, *, named: bool) -> None:
    """Before a task is deleted. Unless `named`, only digests are kept of the agent and of each suffix of the host."""
    for row in connection.execute(_SENT.where(steps.c.task_id == task_id, ~actions.c.practice)).all():
        labels = row.site.split(".")
        names = (row.agent, *(".".join(labels[start:]) for start in range(len(labels))))
        nameless = {"site": "", "agent": "", "digests": tuple(_digest(name, row.sent_at) for name in names)}
        connection.execute(spendings.insert(), row._asdict() | ({"digests": ()} if named else nameless))


def _digest(name: str, sent_at: float) -> int:
    """Salted with the time, so that two purchases at one shop do not look alike."""
    text = f"{sent_at:.3f} {name.strip().casefold()}"
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:_DIGEST_BYTES])


def _is_order(id: str) -> sa.ColumnElement[bool]:
    return sa.and_(actions.c.step == sa.select(steps.c.position).where(steps.c.id == id).scalar_subquery(), PURCHASE)
