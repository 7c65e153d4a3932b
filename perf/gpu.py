"""A whole run, `answer` and `encode` on a GPU, the last two beside transformers in bf16.

Nothing is downloaded: the models have the real ones' shapes and random weights. SmolVLM never ends a reply
by itself, so both sides write the same number of tokens. Each question has a made-up JPEG of its own, of
COCO's usual size. `--smoke` uses tiny models, and needs no GPU.
"""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from random import Random

import numpy as np
import torch
from PIL import Image

from akgp.datasets.dataset import write_dataset
from akgp.datasets.example import Example, Part, Query, Task
from akgp.datasets.splits import with_validation
from akgp.encoders.config import FeatureConfig
from akgp.errors import UnavailableError
from akgp.hashing import hash_file
from akgp.knowledge.snapshot import snapshot_from_facts
from akgp.runs.execution import execute
from akgp.runs.run import RunStore
from akgp.runs.spec import RunSpec
from akgp.systems.settings import Settings
from perf.answering import LEAST_AGREEMENT, races
from perf.encode import Work, compare
from perf.inputs import cold_cache, sampled
from perf.peers.process import PeerProcess, peer_process
from perf.random_models import MINILM, SIGLIP, TEXT, VISION, save_encoders, save_smolvlm
from perf.timing import Row, timed

WORDS = [f"w{number}" for number in range(49_170)]
ENCODER_WORDS = 30_000
QUESTIONS, ENTITIES = 4000, 500_000
FACTS_PER_ENTITY, RELATIONS = 3, 40
TEST_SHARE = 0.25
TINY = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
TINY_VISION = {**TINY, "image_size": 64, "patch_size": 16}


def measure(smoke: bool) -> Iterator[Row]:
    if not (smoke or torch.cuda.is_available()):
        raise UnavailableError("This machine has no GPU.")
    with tempfile.TemporaryDirectory() as name, peer_process() as process:
        process.start_importing("perf.peers.generation")
        folder, words = Path(name), WORDS[: 200 if smoke else ENCODER_WORDS]
        count, entities = (40, 300) if smoke else (sampled(QUESTIONS), sampled(ENTITIES))
        queries, names = _queries(folder, words, count), _phrases(words, entities)
        config = save_encoders(folder, words, *((TINY_VISION, TINY) if smoke else (SIGLIP, MINILM)))
        save_smolvlm(folder / "smolvlm", *((words, TINY_VISION, TINY) if smoke else (WORDS, VISION, TEXT)))
        files = [Path(query.pictures[0]) for query in queries]
        pictures = Work(files, [count // 10, count // 2], [4] if smoke else [32, 64, 256])
        texts = Work(names, [entities // 100, entities // 2], [16] if smoke else [512, 2048, 8192])
        yield from (
            replace(row, case="gpu") for row in compare(config, pictures, texts, ["transformers"], process)
        )
        yield _whole_run(folder, config, queries, names)
        yield from _answers(folder / "smolvlm", queries, [4] if smoke else [128, 256, 512, 1024], process)


def _answers(model: Path, queries: list[Query], batch_sizes: list[int], process: PeerProcess) -> list[Row]:
    """Random weights leave near ties, which rounding breaks either way, so only first words are compared."""
    rows = []
    for race in races(str(model), queries, [len(queries) // 8, len(queries) // 2], batch_sizes, process):
        agreement = race.agreement(words=1)
        rows.append(replace(race.row, case="gpu", note=f"{agreement:.0%} equal first words; {race.row.note}"))
        if agreement < LEAST_AGREEMENT:
            raise AssertionError(f"The answers disagree with the peer's: {rows[-1]}")
    return rows


def _whole_run(folder: Path, config: FeatureConfig, queries: list[Query], names: list[str]) -> Row:
    """`full` at the default settings, from a cold cache: it encodes, indexes, trains, predicts and stores."""
    random = Random(0)
    popularity = np.cumsum(1 / np.arange(1, len(names) + 1)).tolist()  # Zipf's law, which makes hubs
    heads = names * FACTS_PER_ENTITY
    tails = random.choices(names, cum_weights=popularity, k=len(heads))
    facts = list(zip(heads, random.choices(WORDS[:RELATIONS], k=len(heads)), tails, strict=True))
    files, examples = {}, []
    for number, (query, (head, relation, tail)) in enumerate(
        zip(queries, random.sample(facts, len(queries)), strict=True)
    ):
        files[picture := hash_file(Path(query.pictures[0]))] = Path(query.pictures[0])
        part = Part.TEST if number < TEST_SHARE * len(queries) else Part.TRAIN
        examples.append(Example(str(number), part, (picture,), f"What {relation} {head}?", (tail,), picture))
    dataset = write_dataset(
        folder / "dataset",
        with_validation(examples),
        lambda picture: files[picture].read_bytes(),
        benchmark="custom",
        split="test",
        task=Task.ANSWER,
    )
    snapshot = snapshot_from_facts(facts, folder / "snapshot")
    spec = RunSpec(dataset.folder, snapshot.folder, "made-up", "full", 0, Settings(features=config))
    import_module("akgp.systems.trained")
    with cold_cache():
        seconds, _ = timed(lambda: execute(spec, RunStore(folder / "runs")))
    size = f"a whole run: {len(queries):,} questions, {len(names):,} entities, {len(facts):,} facts"
    return Row("gpu", size, seconds, note="random weights; the libraries are imported already")


def _queries(folder: Path, words: list[str], count: int) -> list[Query]:
    def query(number: int) -> Query:
        random = np.random.default_rng(number)
        coarse = Image.fromarray(random.integers(256, size=(30, 40, 3), dtype=np.uint8))
        coarse.resize((640, 480)).save(file := folder / f"{number}.jpg", quality=90)
        text = " ".join(words[at] for at in random.integers(len(words), size=random.integers(5, 16)))
        return Query((str(file),), text)

    with ThreadPoolExecutor() as threads:
        return list(threads.map(query, range(count)))


def _phrases(words: list[str], count: int) -> list[str]:
    """Distinct names of one to four words."""
    random, names = Random(0), dict[str, None]()
    while len(names) < count:
        names[" ".join(random.choices(words, k=random.randint(1, 4)))] = None
    return list(names)
