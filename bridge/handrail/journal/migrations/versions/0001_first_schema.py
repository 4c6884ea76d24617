"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def task_id() -> sa.Column[str]:
    return sa.Column("task_id", sa.Text, sa.ForeignKey("tasks.id", ondelete="CASCADE"), nullable=False)


def upgrade() -> None:
    op.create_table(
        "tasks",
        sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
        *required(sa.Text, "id", "agent", "goal", "words", "plan", "state", "report", "sites"),
        *required(sa.Float, "started_at"),
        *optional(sa.Float, "ended_at"),
        *required(sa.Boolean, "disputed", "searchable"),
        *optional(sa.Boolean, "claimed_success", "accepted"),
        *required(sa.Integer, "low", "medium", "high", "picture_bytes"),
        sa.UniqueConstraint("id"),
        sa.Index("tasks_by_agent", "agent"),
        sa.Index("tasks_by_state", "state"),
        sa.Index("tasks_by_searchable", "searchable"),
    )
    op.create_table(
        "visits",
        task_id(),
        *required(sa.Text, "site"),
        sa.PrimaryKeyConstraint("task_id", "site"),
        sa.Index("visits_by_site", "site"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "steps",
        sa.Column("position", sa.Integer, primary_key=True),
        task_id(),
        *required(sa.Text, "id", "kind", "sentence", "channel", "site", "url", "input", "result", "why"),
        *optional(sa.Text, "picture", "outline"),
        *required(sa.Float, "at"),
        *required(sa.Boolean, "background"),
        sa.UniqueConstraint("id"),
        sa.Index("steps_by_task", "task_id", "at"),
    )
    unsettled = "state IS NULL AND risk != 'low'"
    op.create_table(
        "actions",
        sa.Column("step", sa.Integer, sa.ForeignKey("steps.position", ondelete="CASCADE"), primary_key=True),
        *required(sa.Text, "risk", "kind", "reason", "method", "url", "page_url", "amount", "request", "changes"),
        *required(sa.Text, "fingerprint", "decided_by", "evidence"),
        *optional(sa.Text, "undo_of", "state", "finding", "reference"),
        *required(sa.Float, "waited"),
        *optional(sa.Float, "sent_at"),
        *required(sa.Boolean, "needs_check"),
        sa.Index("actions_by_fingerprint", "fingerprint", "sent_at"),
        sa.Index("actions_unsettled", "step", sqlite_where=sa.text(unsettled)),
        sa.Index("actions_needing_check", "step", sqlite_where=sa.text("needs_check = 1")),
        sa.Index("actions_with_receipt", "step", sqlite_where=sa.text("sent_at IS NOT NULL AND state IS NOT NULL")),
    )
    op.create_table(
        "traces",
        *required(sa.Text, "fingerprint"),
        *required(sa.Float, "sent_at"),
        *optional(sa.Text, "state"),
        sa.Index("traces_by_fingerprint", "fingerprint", "sent_at"),
    )
    op.create_table(
        "undos",
        sa.Column("action_id", sa.Text, primary_key=True),
        task_id(),
        *required(sa.Text, "kind", "sentence", "promise", "site", "page_url", "changes", "state"),
        *optional(sa.Text, "note"),
        *required(sa.Float, "at", "expires_at"),
        *optional(sa.LargeBinary, "sealed"),
        sa.Index("undos_by_task", "task_id"),
        sa.Index("undos_by_state", "state"),
    )
    op.create_table(
        "grants",
        sa.Column("id", sa.Text, primary_key=True),
        *required(sa.Text, "kind", "agent", "scopes", "waiting"),
        *optional(sa.Text, "sites"),
        *required(sa.Float, "created_at"),
        *optional(sa.Float, "expires_at", "last_used_at", "revoked_at"),
    )
    op.create_table(
        "sessions",
        sa.Column("key", sa.Text, primary_key=True),
        task_id(),
        *required(sa.Boolean, "resumable"),
        *required(sa.LargeBinary, "sealed"),
        sa.Index("sessions_by_task", "task_id"),
    )
    op.create_table("settings", sa.Column("name", sa.Text, primary_key=True), *required(sa.Text, "value"))
    op.execute("CREATE VIRTUAL TABLE search USING fts5(text, tokenize='trigram case_sensitive 1', columnsize=0)")
