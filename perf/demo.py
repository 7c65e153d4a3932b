"""A newcomer's first `dvc repro`, with a cold cache, and a second one with nothing to do."""

import tempfile
from dataclasses import replace
from pathlib import Path

from perf.commands import time_command
from perf.inputs import cold_cache
from perf.timing import Row
from perf.workspaces import own_store


def measure(smoke: bool) -> list[Row]:
    with own_store(), tempfile.TemporaryDirectory() as name, cold_cache():
        folder = Path(name)
        rows = [time_command("akgp init .", folder)]
        if not smoke:
            rows.append(replace(time_command("dvc repro", folder), size="cold dvc repro"))
            rows.append(time_command("dvc repro", folder))
    return [replace(row, case="demo") for row in rows]
