"""`python -m perf.peers.server CATALOGUE`: FastAPI around transformers and a table lookup.

Threads decode the uploads, and the requests that wait share one batch. The answer is the cell, in the
row with the nearest photo, whose heading is nearest the question.
"""

import asyncio
import io
import sys
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import torch
import uvicorn
from fastapi import FastAPI, Form, UploadFile

from akgp.encoders.config import FeatureConfig
from akgp.encoders.hub import resolve
from akgp.garbage import collect_garbage_seldom
from akgp.serving.server import listen, url_of
from perf.peers.encoders import Encoder
from perf.shop import read_products
from perf.timing import timed

MOST_AT_ONCE = 16
PICTURE_BATCHES = (1, 2, 4, 8, 16)  # of which it takes the quickest on this machine


class Waiting(NamedTuple):
    pixels: torch.Tensor
    question: str
    answer: asyncio.Future[str]


class Table:
    def __init__(self, catalogue: Path, features: FeatureConfig) -> None:
        self.pictures = Encoder("pictures", resolve(features.vision).folder)
        self._sentences = Encoder("sentences", resolve(features.text).folder)
        products = read_products(catalogue)
        self._rows = [product.facts for product in products for _ in product.photos]
        photos = [photo for product in products for photo in product.photos]
        self._photos = self.pictures(photos, MOST_AT_ONCE)
        probe = self.pictures.prepare(photos[:MOST_AT_ONCE])["pixel_values"]
        self._size = min(PICTURE_BATCHES, key=lambda size: timed(partial(self._seen, probe, size), 2)[0])
        print(f"The peer encodes pictures in batches of {self._size}.", file=sys.stderr)
        headings = sorted({heading for row in self._rows for heading in row})
        self._headings = dict(zip(headings, self._sentences(headings, len(headings)), strict=True))

    def answers(self, batch: list[Waiting]) -> list[str]:
        seen = self._seen(torch.cat([waiting.pixels for waiting in batch]), self._size)
        asked = self._sentences([waiting.question for waiting in batch], len(batch))
        nearest = (seen @ self._photos.T).argmax(axis=1)
        return [self._cell(self._rows[at], question) for at, question in zip(nearest, asked, strict=True)]

    def _seen(self, pixels: torch.Tensor, size: int) -> np.ndarray:
        return np.concatenate(self.pictures.run({"pixel_values": part} for part in pixels.split(size)))

    def _cell(self, row: dict[str, str], question: np.ndarray) -> str:
        return row[max(row, key=lambda heading: self._headings[heading] @ question)]


def create_api(table: Table) -> FastAPI:
    queue: asyncio.Queue[Waiting] = asyncio.Queue()

    async def work() -> None:
        loop, thread = (
            asyncio.get_running_loop(),
            ThreadPoolExecutor(1),
        )  # one thread keeps one team of OpenMP's
        while True:
            batch = [await queue.get()]
            batch += [queue.get_nowait() for _ in range(min(queue.qsize(), MOST_AT_ONCE - 1))]
            answers = await loop.run_in_executor(thread, table.answers, batch)
            for waiting, answer in zip(batch, answers, strict=True):
                waiting.answer.set_result(answer)

    @asynccontextmanager
    async def working(_: FastAPI) -> AsyncIterator[None]:
        task = asyncio.create_task(work())
        yield
        task.cancel()

    api = FastAPI(lifespan=working)

    @api.post("/ask")
    async def ask(picture: UploadFile, question: Annotated[str, Form()]) -> dict[str, str]:
        inputs = await asyncio.to_thread(table.pictures.prepare, [io.BytesIO(await picture.read())])
        waiting = Waiting(inputs["pixel_values"], question, asyncio.get_running_loop().create_future())
        queue.put_nowait(waiting)
        return {"answer": await waiting.answer}

    return api


if __name__ == "__main__":
    collect_garbage_seldom()
    with listen("127.0.0.1", 0, key=None) as listener:
        api = create_api(Table(Path(sys.argv[1]), FeatureConfig()))
        print(f"Serving at {url_of(listener)}", flush=True)
        uvicorn.Server(uvicorn.Config(api, access_log=False, log_level="warning")).run([listener])
