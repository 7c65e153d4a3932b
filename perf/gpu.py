"""`answer` on a GPU, beside transformers in bf16. Nothing is downloaded.

The model has SmolVLM-500M's shape and random weights. It never ends a reply by itself, so both sides
write the same number of tokens. Each question has a made-up JPEG of its own, of COCO's usual size.
"""

import io
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from akgp.datasets.example import Query
from akgp.datasets.pictures import open_picture
from akgp.hashing import hash_bytes
from perf.answering import Racer
from perf.random_models import save_smolvlm
from perf.timing import Row

VISION = {
    "hidden_size": 768,
    "intermediate_size": 3072,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "image_size": 512,
    "patch_size": 16,
}
TEXT = {
    "hidden_size": 960,
    "intermediate_size": 2560,
    "num_hidden_layers": 32,
    "num_attention_heads": 15,
    "num_key_value_heads": 5,
}
WORDS = [f"w{number}" for number in range(49_170)]
LEAST_AGREEMENT = 0.5  # random weights leave near ties, which bf16 breaks either way


def measure(smoke: bool) -> list[Row]:
    if not torch.cuda.is_available():
        print("gpu: not measured, because this machine has no GPU.", file=sys.stderr)
        return []
    return answer_rows((4,), (2,)) if smoke else answer_rows((483, 2048), (16, 64, 128, 256))


def answer_rows(counts: tuple[int, ...], batch_sizes: tuple[int, ...]) -> list[Row]:
    random = np.random.default_rng(0)
    files = {hash_bytes(file): file for file in (_photo(random) for _ in range(max(counts)))}
    questions = (
        " ".join(WORDS[i] for i in random.integers(len(WORDS), size=random.integers(5, 16))) for _ in files
    )
    queries = [Query((name,), question) for name, question in zip(files, questions, strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        save_smolvlm(Path(folder), WORDS, VISION, TEXT)
        racer = Racer(folder, lambda name: open_picture(files[name]), queries, batch_sizes)
        return [_compare(racer, queries[:count]) for count in counts]


def _compare(racer: Racer, queries: list[Query]) -> Row:
    race = racer.race(queries)
    note = f"random weights; {race.agreement(words=1):.0%} equal first words; {race.settings}"
    row = Row("gpu", f"answer: {len(queries):,} questions", race.ours, race.peer, note)
    if race.agreement(words=1) < LEAST_AGREEMENT:
        raise AssertionError(f"The answers disagree with the peer's: {row}")
    return row


def _photo(random: np.random.Generator) -> bytes:
    file = io.BytesIO()
    coarse = Image.fromarray(random.integers(256, size=(30, 40, 3), dtype=np.uint8))
    coarse.resize((640, 480)).save(file, "JPEG", quality=90)
    return file.getvalue()
