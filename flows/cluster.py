"""Fan-out over Ray. Nodes share no disk: inputs, cached values and runs all travel through Ray."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil
from typing import Any

from prefect import Task

from akgp.encoders.cache import cache_root
from akgp.errors import AkgpError, InputError, UnavailableError
from akgp.flows.chores import chores_of
from akgp.flows.tasks import say, step, unstored
from akgp.workspace.layout import Workspace
from akgp.workspace.plan import Job

try:
    import ray
    from prefect_ray import RayTaskRunner
    from prefect_ray.context import remote_options

    from akgp.flows import node
    from akgp.flows.node import Shipment, ShippedJob
    from akgp.flows.shared_cache import SharedCache
except ModuleNotFoundError as error:
    raise InputError(
        "AKGP_RAY_ADDRESS is set, and Ray is not installed. Install AKGP's `ray` extra."
    ) from error

SMALLEST_SHARE = 8  # items; a smaller one is not worth a task
CLIENT_SCHEME = "ray://"  # of an address that a machine outside the cluster uses

identify, do_chore, train = step(node.identify), step(node.do_chore), step(node.train)


def train_on_cluster(jobs: Sequence[Job], workspace: Workspace, address: str) -> list[str]:
    """Make whichever runs the store lacks, and return the ids of all."""
    try:
        # Given "auto" as its own `address`, the runner would start a cluster where it finds none.
        with RayTaskRunner(init_kwargs={"address": address}) as runner:
            reserved = _reserved()
            shared = SharedCache(None if address.startswith(CLIENT_SCHEME) else cache_root().resolve())
            with remote_options(num_cpus=reserved["CPU"], num_gpus=reserved["GPU"]):
                return _Cluster(runner, shared, _tasks_at_once(reserved)).train(jobs, workspace)
    except (ConnectionError, ray.exceptions.RayError) as error:
        raise UnavailableError(
            f"The Ray cluster at {address} failed: {str(error).strip().splitlines()[-1]}\n"
            "Finished runs are kept. Check the cluster, then run the same command again."
        ) from error


def _reserved() -> dict[str, float]:
    """What each task reserves. Ray runs a task again elsewhere when its node dies."""
    gpus = os.environ.get("AKGP_RAY_GPUS") or min(ray.cluster_resources().get("GPU", 0), 1)
    try:
        return {"GPU": float(gpus), "CPU": float(os.environ.get("AKGP_RAY_CPUS") or 1)}
    except ValueError as error:
        raise InputError("AKGP_RAY_GPUS and AKGP_RAY_CPUS take numbers, such as 1 or 0.5.") from error


def _tasks_at_once(reserved: dict[str, float]) -> int:
    total = ray.cluster_resources()
    room = [total.get(kind, 0) / amount for kind, amount in reserved.items() if amount]
    return max(1, int(min(room, default=1)))


@dataclass(frozen=True)
class _Cluster:
    runner: RayTaskRunner
    cache: SharedCache
    tasks_at_once: int

    def train(self, jobs: Sequence[Job], workspace: Workspace) -> list[str]:
        ship = cache(Shipment)
        shipped = []
        for job in jobs:
            snapshot = ship(job.spec.snapshot) if job.spec.snapshot else None
            shipped.append(ShippedJob(job, ship(job.spec.dataset), snapshot, self.cache))
        # A run's id names the device, so only a node can tell it.
        ids = self.runner.submit(identify, {"jobs": shipped}).result()
        missing = unstored(workspace, ids)
        self._share_chores([shipped[place] for place in missing])
        calls = [{"job": shipped[place]} for place in missing]
        for done, (call, (run, files)) in enumerate(self._map(train, calls), start=1):
            node.unpack(files.items(), workspace.runs / run)
            ids[missing[call]] = run
            say(f"[{done}/{len(calls)}] {jobs[missing[call]]}")
        if computed := self.cache.computed():
            say(f"The nodes computed: {', '.join(f'{n:,} {kind}' for kind, n in sorted(computed.items()))}.")
        return ids

    def _share_chores(self, jobs: Sequence[ShippedJob]) -> None:
        """One chore at a time, on all nodes. Runs that started at once would each do the whole of it."""
        done = set()
        for job in jobs:
            for chore in chores_of(job.job.spec):
                if chore in done or not chore.size:
                    continue
                done.add(chore)
                parts = min(self.tasks_at_once, ceil(chore.size / SMALLEST_SHARE))
                say(f"{job.job}: {chore.title}, in {parts} {'parts' if parts > 1 else 'part'}")
                for shares in chore.rounds(parts):
                    list(self._map(do_chore, [{"job": job, "chore": chore, "share": s} for s in shares]))

    def _map(self, task: Task, calls: Sequence[dict[str, Any]]) -> Iterator[tuple[int, Any]]:
        """Yield each call's position and result as it ends. A failure waits until the others are in."""
        futures = [self.runner.submit(task, call) for call in calls]
        pending = {future.wrapped_future: position for position, future in enumerate(futures)}
        failure = None
        while pending:
            position = pending.pop(ray.wait(list(pending))[0][0])
            try:
                yield position, futures[position].result()
            except (AkgpError, ray.exceptions.RayError) as error:
                failure = failure or error
        if failure:
            raise failure
