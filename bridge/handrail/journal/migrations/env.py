"""Run by alembic, inside the journal's own transaction: a migration happens wholly or not at all."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
