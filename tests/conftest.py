import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

from akgp.garbage import collect_garbage_seldom
from tests.workspace.warm import skip_disk_flushes

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# These start servers and pipelines. They go first, so that short tests keep each worker busy to the end.
SLOWEST = ("test_tutorial.py", "flows", "app", "workspace", "released", "serving", "systems")


def pytest_configure():
    collect_garbage_seldom()
    skip_disk_flushes()


def pytest_collection_modifyitems(items):
    ranks = {name: rank for rank, name in enumerate(SLOWEST)}
    items.sort(key=lambda item: ranks.get(item.path.relative_to(Path(__file__).parent).parts[0], len(ranks)))
    gc.freeze()  # no later collection needs to walk what was imported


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
