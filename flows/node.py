"""What a Ray node does. It keeps what it is sent in its own cache folder, and fetches each thing once."""

import functools
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import ray
from filelock import FileLock

from akgp.atomic import atomic_file, atomic_folder, discard
from akgp.encoders.cache import ABOUT, cache_root, shared_through
from akgp.flows.chores import Chore, Share
from akgp.flows.shared_cache import SharedCache
from akgp.hashing import hash_file
from akgp.runs.run import RunStore
from akgp.runs.seals import read_seal
from akgp.workspace.plan import Job


def _scratch() -> Path:
    """Described like a cache, so that `akgp cache` lists and prunes it."""
    folder = cache_root() / "cluster"
    with atomic_file(folder / ABOUT) as path:
        path.write_text(json.dumps(["inputs and runs of Ray tasks"]), encoding="utf-8")
    return folder


def pack(folder: Path) -> Iterator[tuple[str, bytes]]:
    return (
        (str(file.relative_to(folder)), file.read_bytes()) for file in folder.rglob("*") if file.is_file()
    )


def unpack(files: Iterable[tuple[str, bytes]], target: Path) -> Path:
    """`target` is named by its content, so one that exists stands, unless it is damaged."""
    with FileLock(target.parents[1] / "locks" / f"unpack-{target.name}"):
        if (found := read_seal(target)) and found.broken(target, _hash_once):
            discard(target)
        if not target.exists():
            with atomic_folder(target) as folder:
                for name, content in files:
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(content)
    return target


def _hash_once(file: Path) -> str:
    """Every task lands its inputs, and a dataset may be large."""
    return _hash_at(file, file.stat().st_ctime_ns)


@functools.cache
def _hash_at(file: Path, _changed: int) -> str:
    return hash_file(file)


class Shipment:
    """A dataset or snapshot in Ray's object store. In a dataclass, Prefect would fetch every reference."""

    def __init__(self, folder: Path) -> None:
        self._place = Path(*folder.parts[-2:])
        self._files = {name: ray.put(content) for name, content in pack(folder)}

    def land(self) -> Path:
        return unpack(((name, ray.get(file)) for name, file in self._files.items()), _scratch() / self._place)


@dataclass(frozen=True)
class ShippedJob:
    job: Job
    dataset: Shipment
    snapshot: Shipment | None
    cache: SharedCache

    def land(self) -> Job:
        """The job, with this node's copies as its inputs."""
        snapshot = self.snapshot.land() if self.snapshot else None
        return replace(self.job, spec=replace(self.job.spec, dataset=self.dataset.land(), snapshot=snapshot))


def identify(jobs: Sequence[ShippedJob]) -> list[str]:
    return [job.land().run_id() for job in jobs]


def do_chore(job: ShippedJob, chore: Chore, share: Share) -> None:
    with shared_through(job.cache):
        chore.work(job.land().spec, share)


def train(job: ShippedJob) -> tuple[str, dict[str, bytes]]:
    """The run's id and files."""
    with shared_through(job.cache):
        run = job.land().execute(RunStore(_scratch() / "runs"))
    return run.record.id, dict(pack(run.folder))
