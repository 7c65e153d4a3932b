"""Tuning in several processes: `launch` starts torchrun, which runs this module once for each GPU."""

import os
import subprocess
import sys
import threading
from datetime import timedelta
from pathlib import Path

import torch
from torch import distributed

from akgp.errors import InputError, UnavailableError
from akgp.training.generative.job import Job
from akgp.training.generative.loop import Tuner

PATIENCE = timedelta(hours=2)  # the others wait while the first process validates


def launch(job: Job) -> None:
    job.scratch.mkdir(parents=True, exist_ok=True)
    path = job.scratch / "generator-job.json"
    path.write_text(job.model_dump_json(), encoding="utf-8")
    _refusal(job).unlink(missing_ok=True)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    command = [*torchrun, f"--nproc-per-node={job.settings.generation.processes}", "-m", __name__, str(path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        failed = process.wait()
    if _refusal(job).exists():
        raise InputError(_refusal(job).read_text(encoding="utf-8"))
    if failed:
        raise UnavailableError(
            "A tuning process failed, as shown above. Run again to resume from its checkpoint."
        )


def _refusal(job: Job) -> Path:
    return job.scratch / "generator-refusal.txt"


def _end_with_launcher() -> None:
    """torchrun detaches its workers, so a kill would leave them tuning. It does close this pipe."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _work(job: Job) -> None:
    threading.Thread(target=_end_with_launcher, daemon=True).start()
    rank, gpus = int(os.environ["RANK"]), torch.cuda.device_count()
    if gpus:
        torch.cuda.set_device(rank % gpus)
    distributed.init_process_group(
        "nccl" if gpus >= job.settings.generation.processes else "gloo", timeout=PATIENCE
    )
    try:
        Tuner(job, rank).run()
        distributed.barrier()
    except InputError as error:
        _refusal(job).write_text(str(error), encoding="utf-8")
    finally:
        distributed.destroy_process_group()


if __name__ == "__main__":
    _work(Job.model_validate_json(Path(sys.argv[1]).read_bytes()))
