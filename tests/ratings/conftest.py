from tests.store.conftest import workspace  # noqa: F401
from tests.store.servers import database_url  # noqa: F401
