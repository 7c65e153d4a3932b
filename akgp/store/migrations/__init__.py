"""Alembic migrations. `akgp.store.database.open_store` runs them."""
