import pytest

from tests.store.filled import empty_workspace


@pytest.fixture
def workspace(tmp_path):
    return empty_workspace(tmp_path / "workspace")
