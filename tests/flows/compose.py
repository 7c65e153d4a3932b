"""The services of infra/compose.yaml as plain processes: its own commands, environments and health checks.

Only places are changed: every host becomes loopback, every port a free one, and every volume a folder.
"""

import os
import re
import signal
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import psutil
import yaml

from tests.store.servers import free_port

COMPOSE = Path(__file__).parents[2] / "infra" / "compose.yaml"


def wait_for(condition, what, seconds=600):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.25)
    return found


class Compose(ExitStack):
    def __init__(self, project, variables, postgres_port):
        super().__init__()
        self.project = project
        self.ports = {
            "5432": postgres_port,
            **{port: free_port() for port in ("4200", "8000", "8080", "8501", "9000")},
        }
        text = re.sub(r"\$\{(\w+)[^}]*\}", lambda m: variables.get(m[1], '""'), COMPOSE.read_text())
        text = re.sub(r"(?<=[@/])(postgres|prefect|storage)(?=:\d)|0\.0\.0\.0", "127.0.0.1", text)
        text = re.sub(rf"(?<=[:\"])({'|'.join(self.ports)})\b", lambda m: str(self.ports[m[1]]), text)
        text = re.sub(r"(?<= )/(storage|home/akgp)", lambda m: f"{project.folder}/{m[1]}", text)
        self.file = yaml.safe_load(text)

    def inside(self, name):
        """The project, with this service's environment."""
        return replace(
            self.project.cold, env={**self.project.env, **self.file["services"][name]["environment"]}
        )

    def up(self, name):
        log = self.enter_context(self.log(name).open("a"))
        process = self.inside(name).start(
            *self.file["services"][name]["command"], stdout=log, start_new_session=True
        )
        self.callback(self.kill, process)
        return process

    def wait_until_healthy(self, name, process):
        def healthy():
            assert process.poll() is None, self.log(name).read_text()
            with self.inside(name).start(*self.file["services"][name]["healthcheck"]["test"][1:]) as check:
                check.communicate()
            return check.returncode == 0

        wait_for(healthy, name)

    def log(self, name):
        return self.project.folder / f"{name}.log"

    @staticmethod
    def kill(process):
        """As when its container is killed: with all that it started."""
        if process.poll() is None:
            family = psutil.Process(process.pid).children(recursive=True)
            os.killpg(process.pid, signal.SIGKILL)
            for child in family:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
        process.wait()
