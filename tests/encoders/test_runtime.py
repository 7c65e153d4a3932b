import os
import subprocess
import sys

import pytest
import torch

from akgp.encoders.runtime import Runtime


@pytest.mark.skipif(sys.platform != "linux", reason="reads what GNU OpenMP prints")
def test_idle_threads_soon_sleep_and_so_leave_the_cores_to_other_processes():
    settings = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    started = subprocess.run(
        [sys.executable, "-c", "import akgp, torch"],
        env=settings | {"OMP_DISPLAY_ENV": "VERBOSE"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "GOMP_SPINCOUNT = '1000'" in started.stderr


def test_apples_gpu_runs_the_frozen_models_alone_and_has_its_own_caches(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    runtime = Runtime.choose("auto")
    assert (runtime.frozen_device.type, runtime.device.type, runtime.int8) == ("mps", "cpu", False)
    assert runtime.tag.startswith("mps-")
