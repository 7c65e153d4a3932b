"""Alembic runs this file, inside the locked transaction that `open_store` hands it."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
