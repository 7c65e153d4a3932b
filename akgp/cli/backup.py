"""`akgp backup` and `akgp restore`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from akgp.workspace.layout import Workspace


def backup(
    file: Annotated[Path | None, Argument(help="A new file. By default, one outside the workspace.")] = None,
) -> None:
    """Copy the whole SQL store, ratings included, to one file."""
    from akgp.store.backup import back_up, new_backup_file
    from akgp.store.ingest import sync

    engine = sync(Workspace.find())
    file = file or new_backup_file(engine)
    back_up(engine, file)
    print(f"Backed up to {file}")


def restore(
    file: Annotated[Path | None, Argument(help="By default, this store's newest backup.")] = None,
    replace: Annotated[bool, Option("--replace", help="Replace the ratings that the store holds.")] = False,
) -> None:
    """Bring back the ratings and results of a backup, into SQLite or PostgreSQL."""
    from akgp.store.backup import backups, newest_backup, restore
    from akgp.store.database import open_store

    engine = open_store(Workspace.find().database_url)
    chosen = file or newest_backup(engine)
    if not file and (older := backups(engine)[1:]):
        print(f"Using the newest backup. Older ones in {chosen.parent}: {len(older)}.")
    if saved := restore(engine, chosen, replace):
        print(f"The ratings that it replaced are in {saved}")
    print(f"Restored {chosen}")
