"""Backups. Each is a store in one SQLite file, so it restores into either kind of database."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import platformdirs
from sqlalchemy import Connection, Engine, Table, literal, select, text
from sqlalchemy.dialects import postgresql, sqlite

from akgp.atomic import atomic_file
from akgp.errors import InputError
from akgp.hashing import hash_values
from akgp.store.all_tables import RATING_TABLES, TABLES
from akgp.store.database import describe, locked, open_store, sqlite_file

DAYS_KEPT = 14
_ROWS_AT_ONCE = 500


def back_up(engine: Engine, file: Path) -> None:
    """Copy the whole store, as it is at one moment, to a new file."""
    if file.exists():
        raise InputError(f"{file} exists, and a backup overwrites nothing. Name a new file.")
    _write(engine, TABLES, file)


def back_up_ratings(engine: Engine) -> Path | None:
    """Copy what run folders cannot refill from a SQLite store to today's file outside the workspace.

    File names carry the store's own identity, so a new store in the place of a lost one never
    overwrites or ages out the backups of the lost one.
    """
    if sqlite_file(engine) is None:
        return None
    with engine.connect() as connection:
        if not _holds_ratings(connection):
            return None
        identity = f"{connection.scalar(text('PRAGMA user_version')):08x}"
    file = backup_folder(engine) / f"ratings-{identity}-{datetime.now(UTC):%Y-%m-%d}.db"
    _write(engine, RATING_TABLES, file)
    for old in sorted(file.parent.glob(f"ratings-{identity}-*.db"))[:-DAYS_KEPT]:
        old.unlink(missing_ok=True)
    return file


def backup_folder(engine: Engine) -> Path:
    """Named after the store's address, so it is found again when the store itself is gone."""
    root = os.environ.get("AKGP_BACKUP_DIR") or platformdirs.user_data_path("akgp") / "backups"
    return Path(root) / hash_values(describe(engine.url))


def backups(engine: Engine) -> list[Path]:
    """The store's backups in their usual folder, newest first, but for those that `restore` set aside."""
    return sorted(backup_folder(engine).glob("*.db"), key=lambda file: file.stat().st_mtime_ns, reverse=True)


def newest_backup(engine: Engine) -> Path:
    if not (found := backups(engine)):
        raise InputError(
            f"There is no backup of this store in {backup_folder(engine)}. Name the file to restore."
        )
    return found[0]


def new_backup_file(engine: Engine, subfolder: str = "") -> Path:
    return backup_folder(engine) / subfolder / f"store-{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}.db"


def restore(engine: Engine, file: Path, replace: bool = False) -> Path | None:
    """Add the backup's runs to the store and take its ratings, in one transaction.

    Ratings that the store holds give way only with `replace`. They are then saved, and that file returned.
    """
    saved = None
    with _migrated_copy(file) as source, locked(engine) as target:
        if engine.name == "postgresql":  # SQLite's lock stops every writer already
            target.execute(text(f"LOCK {', '.join(table.name for table in RATING_TABLES)} IN EXCLUSIVE MODE"))
        if _holds_ratings(target):
            if not replace:
                raise InputError(
                    f"The store holds studies or invites already, which those of {file} would replace. "
                    "Pass --replace to go ahead: the present ones are saved first."
                )
            saved = new_backup_file(engine, "replaced")
            _write(engine, RATING_TABLES, saved)
            for table in reversed(RATING_TABLES):
                target.execute(table.delete())
        _copy(source, target, TABLES)
    return saved


def _holds_ratings(connection: Connection) -> bool:
    return any(connection.scalar(select(literal(1)).select_from(table).limit(1)) for table in RATING_TABLES)


@contextmanager
def _opened(file: Path) -> Iterator[Connection]:
    """A transaction on a store that, once closed, is whole in its one file and reads from any disk."""
    engine = open_store(f"sqlite:///{file}")
    try:
        with engine.connect() as connection:
            connection.execute(text("PRAGMA journal_mode = DELETE"))
            yield connection
            connection.commit()
    finally:
        engine.dispose()


@contextmanager
def _migrated_copy(file: Path) -> Iterator[Connection]:
    """SQLite makes the copy, since a store that is in use has its last rows in a second file."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.db")
        try:
            with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as source:
                source.execute("SELECT 1 FROM alembic_version, runs LIMIT 1").fetchall()
                source.execute("VACUUM INTO ?", [str(copy)])
        except sqlite3.Error as error:
            raise InputError(
                f"{file} is not a backup ({error}). Name one that `akgp backup` or the app wrote."
            ) from error
        with _opened(copy) as connection:
            yield connection


def _write(engine: Engine, tables: Sequence[Table], file: Path) -> None:
    with atomic_file(file) as path, _opened(path) as target, engine.connect() as source:
        one_moment = "BEGIN" if engine.name == "sqlite" else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        source.execute(text(one_moment))
        _copy(source, target, tables)


def _copy(source: Connection, target: Connection, tables: Sequence[Table]) -> None:
    """Rows that the target holds already stay as they are."""
    dialect = postgresql if target.dialect.name == "postgresql" else sqlite
    for table in tables:
        rows = source.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)).mappings()
        for batch in rows.partitions():
            target.execute(dialect.insert(table).on_conflict_do_nothing(), list(map(dict, batch)))
