"""Open the SQL store, on SQLite or PostgreSQL, with its schema up to date."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, inspect, make_url, text
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import ArgumentError, DatabaseError, OperationalError

from akgp.errors import InputError, UnavailableError
from akgp.store.disks import is_local

MIGRATIONS = Path(__file__).parent / "migrations"
_POSTGRES_LOCK = int.from_bytes(b"akgp")
_SQLITE_PATIENCE = 60  # seconds that a writer waits for another
_URL_HELP = (
    "AKGP_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/NAME or sqlite:///PATH. "
    "Write an @ in a password as %40."
)


def open_store(url: str) -> Engine:
    """Connect and migrate. Any number of processes may do so at once."""
    engine = _connect(_parse(url))
    if file := sqlite_file(engine):
        _prepare_sqlite(engine, file)
    with engine.connect() as connection:
        found = _revision(connection)
    known = revisions()
    if found is not None and found not in known:
        raise InputError(
            f"The database {describe(engine.url)} was written by a newer AKGP "
            f"(schema {found}; this one reads up to {known[-1]}). Upgrade AKGP."
        )
    if found != known[-1]:
        _migrate(engine)
    if file:
        event.listen(engine, "do_connect", lambda *_: _require(file))
    return engine


def revisions() -> list[str]:
    """Every schema, oldest first. Read from file names, as importing Alembic would slow each command."""
    return sorted(file.name.partition("_")[0] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def describe(url: URL) -> str:
    """The address without its password, which may be in the query too."""
    return url.set(query={}).render_as_string(hide_password=True)


def sqlite_file(engine: Engine) -> Path | None:
    """The store's file, or None on PostgreSQL."""
    return Path(str(engine.url.database)) if engine.name == "sqlite" else None


@contextmanager
def locked(engine: Engine) -> Iterator[Connection]:
    """A transaction that no other `locked` one overlaps, in any process. Readers carry on."""
    with engine.begin() as connection:
        lock = (
            "BEGIN IMMEDIATE"
            if engine.name == "sqlite"
            else f"SELECT pg_advisory_xact_lock({_POSTGRES_LOCK})"
        )
        connection.exec_driver_sql(lock)
        yield connection


def _parse(address: str) -> URL:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        raise InputError(_URL_HELP) from None  # the cause quotes the address
    backend = url.get_backend_name()
    if backend == "sqlite" and url.database:
        return url.set(database=str(Path(url.database).resolve()))
    if backend in ("postgres", "postgresql") and address.count("@") <= 1:
        return url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query})
    raise InputError(_URL_HELP)


def _connect(url: URL) -> Engine:
    if url.get_backend_name() == "sqlite":
        Path(str(url.database)).parent.mkdir(parents=True, exist_ok=True)
        # A connection that is kept would go on writing into a file that was deleted or replaced.
        engine = create_engine(url, poolclass=NullPool, connect_args={"timeout": _SQLITE_PATIENCE})
        event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA foreign_keys = ON"))
    else:
        try:
            engine = create_engine(url, pool_pre_ping=True)
        except ImportError as error:
            raise InputError("PostgreSQL needs a driver: pip install 'akgp[postgres]'") from error
    event.listen(engine, "handle_error", lambda context: _explain(context, describe(url)))
    return engine


def _require(file: Path) -> None:
    """SQLite would make an empty file in the place of a lost one."""
    if not file.exists():
        raise UnavailableError(f"The database {file} was deleted. `akgp restore` brings back the ratings.")


def _explain(context: ExceptionContext, database: str) -> None:
    """Turn the faults of a server or a disk into AKGP's own errors, wherever they strike."""
    cause = str(context.original_exception).partition("\n")[0]
    if isinstance(context.sqlalchemy_exception, OperationalError) and not context.is_pre_ping:
        raise UnavailableError(
            f"The database {database} is unavailable ({cause}). Check its server, its disk and "
            "AKGP_DATABASE_URL, then try again. Finished runs are safe in their folders."
        )
    if type(context.sqlalchemy_exception) is DatabaseError and isinstance(
        context.original_exception, sqlite3.Error
    ):
        raise InputError(
            f"The database {database} is damaged ({cause}). Move it away: runs are read again from "
            "their folders, and `akgp restore` brings back the ratings."
        )


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


def _migrate(engine: Engine) -> None:
    from alembic import command
    from alembic.config import Config

    with locked(engine) as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "akgp.store:migrations")
        command.upgrade(config, "head")


def _prepare_sqlite(engine: Engine, file: Path) -> None:
    """Choose the file's journal, and give a new file a random identity for its backups.

    The write-ahead log (WAL) lets readers work beside a writer. It relies on memory that all of them share,
    so it can corrupt a file on a network disk. A file that has left it never goes back: the disk's own server
    sees that disk as local.
    """
    # SQLite does not wait for other processes when it changes the journal.
    with FileLock(f"{file}.lock"), engine.connect() as connection:
        is_new = not connection.scalar(text("PRAGMA user_version"))
        if not is_local(file):
            connection.exec_driver_sql("PRAGMA journal_mode = DELETE")
        elif is_new:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        if is_new:
            connection.exec_driver_sql(f"PRAGMA user_version = {1 + secrets.randbits(30)}")
