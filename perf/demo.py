"""A newcomer's first `dvc repro`, with a cold cache, and a second one with nothing to do."""

import resource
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
            cold = time_command("dvc repro", folder)
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
            rows.append(
                replace(cold, size="cold dvc repro", note=f"{cold.note}; largest process {peak:.1f} GB")
            )
            rows.append(time_command("dvc repro", folder))
    return [replace(row, case="demo") for row in rows]
