"""Flows that work in one workspace take turns."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout
from prefect import get_client
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Crashed

from akgp.atomic import atomic_file
from akgp.flows.tasks import say
from akgp.workspace.layout import Workspace


@contextmanager
def turn(workspace: Workspace) -> Iterator[None]:
    """Wait until no other flow works in this workspace.

    Prefect's own limits do not fit: one holds for a single deployment, and a pool's stays taken
    when its worker is killed.
    """
    lock = FileLock(workspace.lock("flow"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say("Waiting for another flow in this workspace to finish.")
        lock.acquire()
    holder = workspace.lock("flow-run")
    try:
        if holder.exists():
            _mark_crashed(holder.read_text(encoding="utf-8"))
        with atomic_file(holder) as path:
            path.write_text(str(flow_run.id), encoding="utf-8")
        yield
    finally:
        holder.unlink(missing_ok=True)
        lock.release()


def _mark_crashed(flow_run_id: str) -> None:
    """A flow that died during its turn would else show as running for ever."""
    with get_client(sync_client=True) as client, suppress(ObjectNotFound):
        client.set_flow_run_state(flow_run_id, Crashed(message="Its process was killed."))
