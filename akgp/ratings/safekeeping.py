"""Back up a SQLite store's ratings while people rate."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Engine

from akgp.errors import AkgpError
from akgp.ratings.invites import list_invites
from akgp.ratings.studies import list_studies
from akgp.store.backup import back_up_ratings

log = logging.getLogger(__name__)


@contextmanager
def backing_up(engine: Engine, every: float = 30) -> Iterator[None]:
    """Back up at the start, within `every` seconds of each change, and at the end."""
    stop = threading.Event()

    def watch() -> None:
        saved = None
        while True:
            last_round = stop.is_set()
            try:
                state = list_studies(engine), list_invites(engine)  # a study's row changes with its ratings
                if state != saved:
                    back_up_ratings(engine)
                    saved = state
            except (AkgpError, OSError) as error:
                log.error("The ratings are stored, but could not be backed up: %s", error)
            if last_round:
                return
            stop.wait(every)

    thread = threading.Thread(target=watch, name="backups", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
