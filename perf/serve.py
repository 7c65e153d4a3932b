"""`akgp serve` with the shop's `full`, beside FastAPI around transformers and a table lookup.

Each of 16 clients sends its next request when it has an answer. No picture's bytes were ever seen before.
Both servers are warm, and they take turns. The peer returns a cell, and cannot compare or say yes or no.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from random import Random

import httpx
import numpy as np

from akgp.datasets.example import Example
from perf.inputs import cold_cache, sampled
from perf.peers.process import ENVIRONMENT
from perf.shop import AKGP, PRODUCTS, Shop, compared
from perf.timing import Row, timed

CLIENTS = 16
REQUESTS = 320
TIMEOUT_SECONDS = 300


@dataclass(frozen=True)
class Load:
    seconds: float
    latencies: list[float]
    answers: list[str]

    def __str__(self) -> str:
        rate, slow = len(self.latencies) / self.seconds, np.percentile(self.latencies, 95)
        return f"{rate:.2f} requests a second, p95 {slow:.2f} s"


def measure(smoke: bool) -> list[Row]:
    products = 2 if smoke else max(2, sampled(PRODUCTS))
    counts = [CLIENTS] if smoke else sorted({2 * CLIENTS, sampled(REQUESTS)})
    with tempfile.TemporaryDirectory() as folder, cold_cache():
        shop = Shop.sample(Path(folder), products, photos=REQUESTS)
        examples = cycle(Random(0).sample(shop.examples, len(shop.examples)))
        rounds = [list(islice(examples, count)) for count in counts]
        with _serving([AKGP, "serve", "--port", "0"], shop.workspace("full"), {}) as client:
            ours = [_load(client, examples) for examples in rounds]
        command = [sys.executable, "-m", "perf.peers.server", str(shop.catalogue)]
        with _serving(command, Path(__file__).parents[1], ENVIRONMENT) as client:
            peer = [_load(client, examples) for examples in rounds]
    size = f"requests from {CLIENTS} clients, {products} products"
    rows = []
    for asked, own, other in zip(rounds, ours, peer, strict=True):
        note = f"ours: {own}; peer: {other}; {compared(asked, own.answers, other.answers)}"
        rows.append(Row("serve", f"{len(asked)} {size}", own.seconds, other.seconds, note))
    return rows


@contextmanager
def _serving(command: list[str], folder: Path, environment: Mapping[str, str]) -> Iterator[httpx.Client]:
    """Both servers print their address when their models are warm."""
    with subprocess.Popen(
        command, cwd=folder, env={**os.environ, **environment}, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout and re.search(r"http://[\d.:]+", server.stdout.readline())
            if not address:
                raise RuntimeError(f"{' '.join(command)} did not start.")
            with httpx.Client(base_url=address[0], timeout=TIMEOUT_SECONDS, trust_env=False) as client:
                client.get("/openapi.json").raise_for_status()
                yield client
        finally:
            server.terminate()


def _load(client: httpx.Client, examples: Sequence[Example]) -> Load:
    def ask(example: Example) -> str:
        picture = Path(example.pictures[0]).read_bytes() + os.urandom(16)  # a decoder ignores what follows
        form = {"question": example.text, "choice": list(example.choices)}
        return client.post("/ask", data=form, files={"picture": picture}).raise_for_status().json()["answer"]

    with ThreadPoolExecutor(CLIENTS) as clients:
        seconds, replies = timed(lambda: list(clients.map(lambda e: timed(lambda: ask(e)), examples)))
    latencies, answers = zip(*replies, strict=True)
    return Load(seconds, list(latencies), list(answers))
