"""Pictures and entity names through the frozen encoders, beside transformers, ONNX Runtime and OpenVINO.

Every model is loaded, and exported where need be, before the clock starts. Each side decodes or tokenises
its inputs. Ours also pools regions, and writes to a cold cache, as it does when it indexes a graph. A peer
whose vectors stray from those of transformers is no rival, so its time is given without a ratio.
"""

import gzip
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, get_args

import numpy as np

from akgp.encoders.config import FeatureConfig
from akgp.encoders.pictures import PictureEncoder
from akgp.encoders.texts import TextEncoder
from akgp.pictures.opening import open_picture
from akgp.retrieval.stored.blocks import Blocks
from akgp.retrieval.stored.texts import text_array
from perf.inputs import cold_cache, real_data, sampled
from perf.peers.encoders import Encoder, Engine
from perf.peers.loading import RUNTIME
from perf.peers.process import PeerProcess, peer_process
from perf.timing import Row, timed

LEAST_COSINE = 0.98
PICTURES, NAMES = (8, 192), (256, 20_000)  # in the small input, and in the large
PROBE_BATCHES = 2


@dataclass(frozen=True)
class Work:
    """No item is used twice, since ours would find it in the cache."""

    items: Sequence[Any]  # picture files, or texts
    counts: Sequence[int]  # how many of them each round takes
    batch_sizes: Sequence[int]  # that the peer chooses from

    @property
    def probe(self) -> Sequence[Any]:
        return self.items[sum(self.counts) :][: PROBE_BATCHES * max(self.batch_sizes)]

    @property
    def rounds(self) -> list[Sequence[Any]]:
        return [self.items[sum(self.counts[:at]) :][:count] for at, count in enumerate(self.counts)]


def measure(smoke: bool) -> list[Row]:
    photos, names, engines = sorted(real_data("grocery/photos").iterdir()), _names(), get_args(Engine)
    pictures = Work(photos, [PICTURES[0], sampled(PICTURES[1])], [1, 4, 8])
    texts = Work(names, [NAMES[0], sampled(NAMES[1])], [32, 128, 512])
    if smoke:
        pictures, texts = Work(photos, [2], [2]), Work(names, [64], [16])
    with peer_process() as process:
        return compare(FeatureConfig(), pictures, texts, engines, process)


def compare(
    config: FeatureConfig, pictures: Work, names: Work, engines: Sequence[Engine], process: PeerProcess
) -> list[Row]:
    """`engines` starts with transformers."""
    with cold_cache():
        vision, text = (
            PictureEncoder(config.vision, config.precision),
            TextEncoder(config.text, config.precision),
        )

        def picture_vectors(files: Sequence[Path]) -> np.ndarray:
            keys = list(map(str, files))
            vision.fill_pictures(keys, lambda key: open_picture(Path(key)), crops=False)
            return vision.pictures(keys, crops=False)[:, 0]

        def name_vectors(texts: Sequence[str]) -> np.ndarray:
            return np.concatenate(list(Blocks(text, text_array(texts))))

        tower = Encoder("pictures", vision.pretrained.folder)
        bert = Encoder("sentences", text.pretrained.folder)
        return [
            *_rows(
                process, "pictures", pictures, picture_vectors, [replace(tower, engine=e) for e in engines]
            ),
            *_rows(process, "names", names, name_vectors, [replace(bert, engine=e) for e in engines]),
        ]


def _rows(
    process: PeerProcess,
    unit: str,
    work: Work,
    ours: Callable[[Sequence[Any]], np.ndarray],
    peers: Sequence[Encoder],
) -> list[Row]:
    ours(work.probe)
    own = [timed(partial(ours, items)) for items in work.rounds]
    sizes = [process.best_size(peer, work.probe, work.batch_sizes) for peer in peers]
    rounds = [
        [process.timed(peer, items, size) for peer, size in zip(peers, sizes, strict=True)]
        for items in work.rounds
    ]
    rows = []
    for (seconds, vectors), theirs in zip(own, rounds, strict=True):
        reference = theirs[0][1]
        if (our_cosine := _cosine(vectors, reference)) < LEAST_COSINE:
            raise AssertionError(f"Our vectors of {unit} have a cosine of {our_cosine} to the peer's.")
        for peer, size, (their_seconds, their_vectors) in zip(peers, sizes, theirs, strict=True):
            cosine = _cosine(their_vectors, reference)
            note = (
                f"cosine to transformers ({RUNTIME.tag}): ours {our_cosine:.4f}, peer's {cosine:.4f}; "
                f"batches of {size} (best of {', '.join(map(str, work.batch_sizes))})"
            )
            row = Row(
                "encode", f"{len(vectors):,} {unit}, beside {peer.engine}", seconds, their_seconds, note
            )
            no_rival = replace(row, peer=None, note=f"no rival, though it took {their_seconds:.3g} s; {note}")
            rows.append(row if cosine >= LEAST_COSINE else no_rival)
    return rows


def _cosine(vectors: np.ndarray, others: np.ndarray) -> float:
    return float((vectors.astype(np.float32) * others).sum(axis=1).mean())


def _names() -> list[str]:
    """ConceptNet's English terms, in a random order."""
    text = gzip.decompress(real_data("kg/conceptnet-en-subset.csv.gz").read_bytes()).decode()
    names = sorted({term.replace("_", " ") for term in re.findall(r"\t/c/en/([^/\t]+)", text)})
    return Random(0).sample(names, len(names))
