from tests.store.servers import database_url, postgres  # noqa: F401
