"""An action keeps its amount as a value, its shop and its items. Spending outlasts its task."""

import json
import re
from urllib.parse import urlsplit

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# Exactly what version 1 wrote. Anything else stays as text alone.
SIGNS = {"€": "EUR", "£": "GBP", "US$": "USD", "₹": "INR", "₩": "KRW", "JP¥": "JPY", "CN¥": "CNY", "$": "$", "¥": "¥"}
AMOUNT = re.compile(
    rf"({'|'.join(map(re.escape, SIGNS))})?([0-9]{{1,3}}(?:,[0-9]{{3}})*(?:\.[0-9]+)?)(?(1)|(?: ([A-Z]{{3}}|元|kr))?)"
)


def upgrade() -> None:
    op.add_column("actions", sa.Column("cost", sa.Text))
    for name, empty in (("shop", ""), ("shop_site", ""), ("items", "[]")):
        op.add_column("actions", sa.Column(name, sa.Text, nullable=False, server_default=empty))
    op.add_column("actions", sa.Column("practice", sa.Boolean, nullable=False, server_default=sa.text("0")))
    sent = sa.text("sent_at IS NOT NULL AND kind = 'payment'")
    op.create_index("actions_purchases", "actions", ["sent_at"], sqlite_where=sent)
    op.create_table(
        "spendings",
        sa.Column("sent_at", sa.Float, nullable=False),
        sa.Column("cost", sa.Text),
        sa.Column("state", sa.Text),
        sa.Column("site", sa.Text, nullable=False),
        sa.Column("agent", sa.Text, nullable=False),
    )
    connection = op.get_bind()
    payments = connection.exec_driver_sql("SELECT step, amount, page_url FROM actions WHERE kind = 'payment'")
    for step, amount, page_url in payments.all():
        values = (cost(amount), host(page_url), step)
        connection.exec_driver_sql("UPDATE actions SET cost = ?, shop_site = ? WHERE step = ?", values)


def cost(amount: str) -> str | None:
    found = AMOUNT.fullmatch(amount)
    return found and json.dumps([found[2].replace(",", ""), SIGNS.get(found[1]) or found[3] or "", "page"])


def host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
