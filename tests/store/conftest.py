import pytest

from tests.store.filled import empty_workspace
from tests.store.servers import database_url, postgres  # noqa: F401


@pytest.fixture
def workspace(tmp_path, database_url, monkeypatch):  # noqa: F811
    """An empty workspace on each kind of database."""
    monkeypatch.setenv("AKGP_DATABASE_URL", database_url)
    return empty_workspace(tmp_path / "workspace")
