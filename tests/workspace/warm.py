"""An `akgp` that starts at once, for the tests that run it many times.

Importing torch, transformers and Great Expectations takes far longer than a tiny pipeline's work. So one
server imports them, and forks a process for each command. That process takes the caller's arguments,
environment, folder and streams, and shares none of AKGP's state with another.
"""

import atexit
import gc
import json
import os
import select
import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
import threading
from contextlib import ExitStack, suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path

# Prefect is not among them, since it reads its settings from the environment as it is imported.
LIBRARIES = (
    "akgp",  # first, as it sets torch's threads
    "alembic.command",
    "great_expectations",
    "sentence_transformers",
    "torch_geometric",
    "transformers.models.bert.modeling_bert",
    "transformers.models.siglip.modeling_siglip",
)
STREAMS = (0, 1, 2)
CLIENT = """\
#!{python} -IS
import json, os, socket, sys
with socket.socket(socket.AF_UNIX) as server:
    server.connect({address!r})
    socket.send_fds(server, [b"."], {streams})
    server.sendall(json.dumps([sys.argv, dict(os.environ), os.getcwd()]).encode() + b"\\n")
    sys.exit(server.recv(1)[0])
"""

_ENVIRONMENT = {**os.environ, "OMP_NUM_THREADS": "1"}  # before any test changes it
_running = ExitStack()
atexit.register(_running.close)


def skip_disk_flushes():
    """They guard against a power cut, which no test makes, and each one waits for the disk."""
    os.fsync = lambda descriptor: None


@cache
def prefect_server():
    """The address of this process's one temporary Prefect server."""
    from akgp.flows.server import temporary_server

    return _running.enter_context(temporary_server())


@cache
def warm_scripts():
    """A folder that holds the `akgp`. It is the usual one off Linux, where a fork may break the libraries."""
    folder = Path(_running.enter_context(tempfile.TemporaryDirectory(prefix="akgp-warm-")))
    script, address = folder / "akgp", str(folder / "socket")
    if sys.platform != "linux":
        script.symlink_to(Path(sysconfig.get_path("scripts"), "akgp"))
        return folder
    script.write_text(CLIENT.format(python=sys.executable, address=address, streams=STREAMS))
    script.chmod(0o700)
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        server = subprocess.Popen(
            [sys.executable, "-P", __file__, str(listener.fileno())],
            env=_ENVIRONMENT,
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
        )
    _running.enter_context(server)
    _running.callback(server.kill)
    return folder


def _preload():
    gc.disable()
    for name in LIBRARIES:
        import_module(name)
    import_module("akgp.imports").hash_imported("akgp.cli")  # remembers each source file's hash
    skip_disk_flushes()
    gc.freeze()
    gc.enable()


def _next_command(listener):
    """Returns only in a new process, with the connection of the client that it is to serve."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # leaves no zombies
    while True:
        client = listener.accept()[0]
        if os.fork() == 0:
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            if command := os.fork():
                _watch(command, client)
            return client
        client.close()


def _watch(command, client):
    """Tell the client how its command ended. If the client is killed first, so is the command."""

    def kill_with_client():
        hang_up = select.poll()
        hang_up.register(client, select.POLLRDHUP)
        hang_up.poll()
        with suppress(ProcessLookupError):
            os.killpg(command, signal.SIGKILL)

    threading.Thread(target=kill_with_client, daemon=True).start()
    status = os.waitstatus_to_exitcode(os.waitpid(command, 0)[1])
    with suppress(BrokenPipeError):
        client.sendall(bytes([status % 256]))
    os._exit(0)


def _take_over(client):
    os.setsid()
    with client, client.makefile() as lines:
        for received, stream in zip(socket.recv_fds(client, 1, len(STREAMS))[1], STREAMS, strict=True):
            os.dup2(received, stream)
            os.close(received)
        sys.argv, environment, folder = json.loads(lines.readline())
    # The old ones remember whether their former files could seek.
    sys.stdin, sys.stdout, sys.stderr = map(partial(open, buffering=1, closefd=False), STREAMS, "rww")
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)


if __name__ == "__main__":
    _preload()
    _take_over(_next_command(socket.socket(fileno=int(sys.argv[1]))))
    import_module("akgp.cli").main()
