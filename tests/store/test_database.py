import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from akgp.errors import InputError, UnavailableError
from akgp.store.all_tables import METADATA
from akgp.store.database import MIGRATIONS, locked, open_store, revisions
from tests.store.servers import free_port
from tests.store.together import exit_codes


def test_migrations_make_the_tables_that_the_code_declares(database_url):
    with open_store(database_url).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), METADATA) == []


def test_file_names_give_alembics_own_order():
    assert revisions()[::-1] == [step.revision for step in ScriptDirectory(MIGRATIONS).walk_revisions()]


def test_many_processes_may_open_a_new_store_at_once(database_url):
    assert exit_codes(4, lambda: open_store(database_url)) == [0] * 4


def test_a_current_store_opens_without_alembic(tmp_path):
    url = f"sqlite:///{tmp_path}/new folder/store.db"
    open_store(url)
    code = f"import sys, akgp.store.database as d; d.open_store({url!r}); sys.exit('alembic' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_newer_schema_is_refused(database_url):
    with open_store(database_url).begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(InputError, match=r"newer AKGP \(schema 9999"):
        open_store(database_url)


def mount(monkeypatch, *mounts):
    found = [SimpleNamespace(mountpoint=str(folder), fstype=kind) for folder, kind in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: found)


def journal(file):
    with open_store(f"sqlite:///{file}").connect() as connection:
        return connection.scalar(text("PRAGMA journal_mode"))


@pytest.mark.parametrize("kind", ["nfs4", "cifs", "9p"])
def test_only_a_local_disk_gets_the_write_ahead_log(tmp_path, monkeypatch, kind):
    shared = tmp_path / "shared"
    mount(monkeypatch, ("/", "ext4"), (shared, "autofs"), (shared, kind))
    (tmp_path / "link").symlink_to(shared)
    assert journal(tmp_path / "shared-not/store.db") == "wal"
    assert journal(tmp_path / "link/store.db") == "delete"


def test_a_store_that_moves_to_a_network_disk_keeps_its_rows_and_gives_up_the_log(tmp_path, monkeypatch):
    file = tmp_path / "store.db"
    mount(monkeypatch, ("/", "ext4"))
    with open_store(f"sqlite:///{file}").begin() as connection:
        connection.execute(text("CREATE TABLE kept AS SELECT 7 AS value"))
    mount(monkeypatch, ("/", "nfs"))
    assert exit_codes(4, lambda: journal(file)) == [0] * 4
    mount(monkeypatch, ("/", "ext4"))  # as the disk's own server sees it
    assert journal(file) == "delete"
    engine = open_store(f"sqlite:///{file}")
    with engine.connect() as connection:
        assert connection.scalar(text("SELECT value FROM kept")) == 7
    check_that_writers_take_turns(engine)


def test_locked_transactions_do_not_overlap(database_url):
    check_that_writers_take_turns(open_store(database_url))


def check_that_writers_take_turns(engine):
    with locked(engine) as connection:
        connection.execute(text("CREATE TABLE counter AS SELECT 0 AS value"))

    def count(_):
        with locked(engine) as connection:
            value = connection.scalar(text("SELECT value FROM counter"))
            connection.execute(text("UPDATE counter SET value = :next"), {"next": value + 1})
            return value

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(count, range(40))) == list(range(40))


@pytest.mark.parametrize(
    ("url", "kind"),
    [
        ("postgresql://team:hunter2@127.0.0.1:{port}/akgp", UnavailableError),
        ("postgres://team@127.0.0.1:{port}/akgp?password=hunter2", UnavailableError),
        ("postgresql://team:x@hunter2@127.0.0.1:{port}/akgp", InputError),
        ("postgresql://team:hunter2", InputError),
        ("mysql://team:hunter2@127.0.0.1:{port}/akgp", InputError),
        ("hunter2", InputError),
    ],
)
def test_no_failure_shows_the_password(url, kind):
    with pytest.raises(kind, match="AKGP_DATABASE_URL") as caught:
        open_store(url.format(port=free_port()))
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_a_lost_connection_is_replaced(postgres):
    engine, other = open_store(postgres), open_store(postgres)
    with engine.connect() as connection:
        process = connection.scalar(text("SELECT pg_backend_pid()"))
    with other.connect() as connection:
        connection.execute(text("SELECT pg_terminate_backend(:process, 5000)"), {"process": process})
    with engine.connect() as connection:
        assert connection.scalar(text("SELECT pg_backend_pid()")) != process


def test_a_full_disk_is_a_passing_fault(tmp_path):
    engine = open_store(f"sqlite:///{tmp_path}/store.db")
    with pytest.raises(UnavailableError, match="disk is full"), engine.begin() as connection:
        connection.execute(text("PRAGMA max_page_count = 1"))
        connection.execute(text("CREATE TABLE ballast AS SELECT zeroblob(1000000)"))


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "store.db").write_text("not a database" * 100)
    with pytest.raises(InputError, match=r"store\.db is damaged"):
        open_store(f"sqlite:///{tmp_path}/store.db")
