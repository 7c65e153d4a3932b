"""What a command costs, from the start of its process to the end."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from perf.timing import Row


class Cost(NamedTuple):
    seconds: float
    processor: float  # seconds, of all threads and child processes
    peak: float  # GB of resident memory in the largest process, with the mapped pages that were read

    def row(self, case: str, work: str, note: str = "") -> Row:
        return Row(
            case, work, self.seconds, note=f"{self.peak:.2f} GB; {self.processor:.1f} s of CPU. {note}"
        )


def run_command(*words: str, folder: Path | None = None) -> Cost:
    """With this Python's own `akgp` and `dvc`. The peak is at least that of the calling process."""
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        with subprocess.Popen(words, cwd=folder, env=environment, stdout=output, stderr=output) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            output.seek(0)
            raise RuntimeError(f"{shlex.join(words)} failed:\n{output.read().decode()}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak / 1e9)
