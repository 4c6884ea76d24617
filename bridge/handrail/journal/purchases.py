"""The payments that were sent, for receipts and budgets."""

import sqlalchemy as sa

from handrail.journal.database import Database
from handrail.journal.records import PurchaseRecord
from handrail.journal.tables import PURCHASE, actions, spendings, steps, tasks
from handrail_policies.sites import is_within

_SITE = sa.func.coalesce(sa.func.nullif(actions.c.shop_site, ""), steps.c.site)
_SENT = (
    sa.select(actions.c.sent_at, actions.c.cost, actions.c.state)
    .select_from(actions.join(steps).join(tasks, tasks.c.id == steps.c.task_id))
    .where(PURCHASE)
)
_WHOLE = _SENT.add_columns(
    _SITE,
    tasks.c.agent,
    actions.c.practice,
    steps.c.id,
    steps.c.task_id,
    actions.c.shop,
    actions.c["items"],
    actions.c.reference,
)


class Purchases:
    _database: Database

    def purchases(
        self, *, since: float = 0.0, site: str | None = None, agent: str | None = None
    ) -> list[PurchaseRecord]:
        """Oldest first, in every state, practice too: `counts` says which are spending. `site` covers subdomains."""
        with self._database.reading() as connection:
            # One snapshot, so that a task that is being deleted is counted exactly once.
            connection.exec_driver_sql("BEGIN")
            rows = [
                *connection.execute(_WHOLE.where(actions.c.sent_at >= since)),
                *connection.execute(sa.select(spendings).where(spendings.c.sent_at >= since)),
            ]
        found = sorted((PurchaseRecord(*row) for row in rows), key=lambda purchase: purchase.sent_at)
        return [each for each in found if agent in (None, each.agent) and (site is None or is_within(each.site, site))]


def keep_spending(connection: sa.Connection, task_id: str, *, named: bool) -> None:
    """Before a task is deleted. Unless `named`, neither the site nor the agent is kept."""
    names = (_SITE, tasks.c.agent) if named else (sa.literal(""), sa.literal(""))
    spent = _SENT.add_columns(*names).where(steps.c.task_id == task_id, ~actions.c.practice)
    connection.execute(spendings.insert().from_select(spendings.c.keys(), spent))
