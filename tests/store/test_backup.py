import shutil
import subprocess

import pytest
from sqlalchemy import select
from sqlalchemy.orm import Session

from akgp.errors import InputError
from akgp.store import backup
from akgp.store.all_tables import METADATA
from akgp.store.database import open_store
from akgp.store.ingest import sync
from akgp.store.rating_tables import PictureRow
from tests.store.filled import add_run, empty_workspace
from tests.store.servers import new_database


def keep_picture(engine, name):
    """A row of a table that no run folder can refill."""
    with Session(engine) as session, session.begin():
        session.add(PictureRow(name=name, jpeg=b"\xff\0" + name.encode()))


def pictures(engine):
    with Session(engine) as session:
        return set(session.scalars(select(PictureRow.name)))


def content(engine):
    with engine.connect() as connection:
        return {t.name: sorted(map(repr, connection.execute(select(t)))) for t in METADATA.sorted_tables}


def test_a_backup_of_either_database_restores_into_both(workspace, postgres, tmp_path):
    add_run(workspace, "full")
    engine, file = sync(workspace), tmp_path / "backups" / "all.db"
    keep_picture(engine, "cat")
    backup.back_up(engine, file)
    for url in (f"sqlite:///{tmp_path}/new.db", new_database(postgres)):
        target = open_store(url)
        backup.restore(target, file)
        assert content(target) == content(engine)
    assert list(file.parent.iterdir()) == [file]
    with pytest.raises(InputError, match="overwrites nothing"):
        backup.back_up(engine, file)


def test_ratings_are_replaced_only_on_request_and_saved_first(workspace, tmp_path):
    add_run(workspace, "full")
    engine = sync(workspace)
    keep_picture(engine, "old")
    backup.back_up(engine, tmp_path / "old.db")
    keep_picture(engine, "new")
    add_run(workspace, "baseline")
    present = content(sync(workspace))
    with pytest.raises(InputError, match="--replace"):
        backup.restore(engine, tmp_path / "old.db")
    assert content(engine) == present

    saved = backup.restore(engine, tmp_path / "old.db", replace=True)
    assert (pictures(engine), content(engine)["runs"]) == ({"old"}, present["runs"])
    backup.restore(engine, saved, replace=True)
    assert content(engine) == present


def test_a_store_in_use_restores_with_its_latest_rows(tmp_path):
    live, target = (open_store(f"sqlite:///{tmp_path}/{name}.db") for name in ("live", "target"))
    keep_picture(live, "latest")
    backup.restore(target, tmp_path / "live.db")
    assert pictures(target) == {"latest"}


@pytest.mark.parametrize("text", [None, "", "id,answer\n" * 50])
def test_what_is_no_backup_is_refused(tmp_path, text):
    file = tmp_path / "what?.db"
    if text is not None:
        file.write_text(text)
    with pytest.raises(InputError, match="is not a backup"):
        backup.restore(open_store(f"sqlite:///{tmp_path}/store.db"), file)


def test_automatic_backups_outlive_git_clean_and_a_new_store(tmp_path):
    workspace = empty_workspace(tmp_path)
    add_run(workspace, "full")
    lost = sync(workspace)
    assert backup.back_up_ratings(lost) is None
    keep_picture(lost, "precious")
    file = backup.back_up_ratings(lost)
    lost.dispose()
    subprocess.run(
        "git init -q && git add params.yaml && git clean -qfdx", shell=True, cwd=tmp_path, check=True
    )

    engine = sync(workspace)
    assert (pictures(engine), backup.back_up_ratings(engine)) == (set(), None)
    assert backup.newest_backup(engine) == file
    keep_picture(engine, "later")
    assert backup.back_up_ratings(engine) != file
    backup.restore(engine, file, replace=True)
    assert (pictures(engine), content(engine)["runs"]) == ({"precious"}, [])


def test_automatic_backups_keep_the_last_days(tmp_path):
    engine = open_store(f"sqlite:///{tmp_path}/store.db")
    with pytest.raises(InputError, match="no backup"):
        backup.newest_backup(engine)
    keep_picture(engine, "cat")
    today = backup.back_up_ratings(engine)
    days = [today.with_stem(f"{today.stem[:-10]}2020-01-{day:02}") for day in range(1, 21)]
    for day in days:
        shutil.copyfile(today, day)
    backup.back_up_ratings(engine)
    assert sorted(backup.backups(engine)) == [*days[1 - backup.DAYS_KEPT :], today]
