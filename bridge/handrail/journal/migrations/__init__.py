"""Brings a journal up to date, one version at a time. Files in versions/ are named NUMBER_what.py, and never change."""

import threading
from pathlib import Path

import sqlalchemy as sa

_FOLDER = Path(__file__).parent
_ALEMBIC = threading.Lock()  # it keeps the running migration in module globals


def revisions() -> list[str]:
    """Oldest first."""
    return sorted(file.name.partition("_")[0] for file in (_FOLDER / "versions").glob("[0-9]*.py"))


def upgrade(connection: sa.Connection) -> None:
    # Importing alembic takes longer than opening a journal that is already current.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    with _ALEMBIC:
        command.upgrade(config, "head")
