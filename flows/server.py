"""A Prefect server that lasts as long as one command, for when none is configured.

Prefect's own stand-in migrates a shared database before the flow may start, and a kill in the middle
leaves that database broken. This one keeps its tables in memory and starts while the caller imports.
"""

import asyncio
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from akgp.garbage import collect_garbage_seldom

_SETTINGS = {
    "PREFECT_SERVER_DATABASE_CONNECTION_URL": "sqlite+aiosqlite:///:memory:",
    "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
}


@contextmanager
def temporary_server() -> Iterator[str]:
    """Yield the API's address at once. Requests wait in the socket until the server is ready."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env={**os.environ, **_SETTINGS},
            start_new_session=True,  # so that it outlives a Ctrl-C until the flow has reported it
        )
    with process:
        yield address


async def _serve(listener: socket.socket) -> None:
    import uvicorn
    from prefect.server.api.server import create_app
    from prefect.server.database import provide_database_interface

    database = provide_database_interface()
    for table in database.Base.metadata.tables.values():  # a few rows need no index but for its constraint
        table.indexes = {index for index in table.indexes if index.unique}
    async with (await database.engine()).begin() as connection:
        await connection.run_sync(database.Base.metadata.create_all)
    config = uvicorn.Config(create_app(ephemeral=True, final=True), log_level="critical")
    await uvicorn.Server(config).serve([listener])


def _exit_with_parent() -> None:
    sys.stdin.read()  # ends when the parent closes the pipe, or dies
    os._exit(0)


if __name__ == "__main__":
    collect_garbage_seldom()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    asyncio.run(_serve(socket.socket(fileno=int(sys.argv[1]))))
