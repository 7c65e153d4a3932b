"""A real PostgreSQL server for tests. Import its fixtures in a `conftest.py` to use them."""

import atexit
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import psycopg
import pytest


def _programs():
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    if not any(found):
        pytest.skip("PostgreSQL is not installed")
    return Path(next(filter(None, found))).resolve().parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def running_postgres():
    """Start a server on loopback, with a password, and yield the URL of its `postgres` database."""
    programs, port, password = _programs(), free_port(), secrets.token_hex(8)
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory(prefix="akgp-postgres-") as folder:

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(password)
        if user:
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, user)
        run(
            "initdb", "--no-sync", "--no-locale", "-E", "UTF8", "-U", "akgp", "-A", "md5", "--pwfile=password"
        )
        options = f"-h 127.0.0.1 -p {port} -k '' -F -N 200"
        run("pg_ctl", "start", "--wait", "--log=log", "-o", options)
        try:
            yield f"postgresql://akgp:{password}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@cache
def _shared_server():
    """One server a process, although pytest makes an imported fixture anew for each module."""
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(running_postgres())


def new_database(server):
    """The URL of a new, empty database on `server`."""
    name = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server.rpartition('/')[0]}/{name}"


@pytest.fixture(scope="session")
def postgres():
    return _shared_server()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """A new, empty database of each kind."""
    return (
        f"sqlite:///{tmp_path / 'store.db'}" if request.param == "sqlite" else new_database(_shared_server())
    )
