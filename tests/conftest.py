import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """No test touches the user's own cache, backups or Prefect home."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("AKGP_CACHE_DIR", "AKGP_BACKUP_DIR", "PREFECT_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp(name.lower())))
        for name in ("AKGP_DATABASE_URL", "PREFECT_API_URL", "DVC_ROOT"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def real_data():
    if "AKGP_REAL_DATA" not in os.environ:
        pytest.skip("AKGP_REAL_DATA does not name a folder of real benchmark files")
    return Path(os.environ["AKGP_REAL_DATA"]).resolve()
