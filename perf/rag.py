"""The shop, from a cold cache to `prompted`'s answers, beside LlamaIndex with the same three models.

Ours is all that a user types: `akgp init`, `dvc repro` and `akgp predict`. So it also checks and versions
the catalogue, which the peer does not. The peer is one new process, and its imports count as ours do.
"""

import json
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from akgp.backbones.config import PromptingConfig
from akgp.encoders.config import FeatureConfig
from akgp.encoders.hub import resolve
from perf.answering import SMOLVLM
from perf.inputs import cold_cache, real_data, sampled
from perf.peers.encoders import Encoder
from perf.peers.generation import Prompt, generate
from perf.peers.process import peer_process
from perf.shop import AKGP, PRODUCTS, Shop, compared
from perf.timing import Row, timed

SMALL = 4  # products, and photos to ask about
PHOTOS = 40  # asked about in the large input, which has the whole catalogue
PICTURE_BATCHES = (1, 4, 8, 16)  # the peer chooses from these and the next, before it is timed
PROMPT_BATCHES = (1, 2, 4, 8)
PROBE_TEXT = "fact: value\n" * PromptingConfig().facts + "What is this?"


def measure(smoke: bool) -> list[Row]:
    large = max(SMALL, sampled(PRODUCTS)), max(SMALL, sampled(PHOTOS))
    batches = (2, 2) if smoke else _best_batches()
    return [
        _compare(*size, batches) for size in ([(2, 2)] if smoke else dict.fromkeys([(SMALL, SMALL), large]))
    ]


def _compare(products: int, photos: int, batches: tuple[int, int]) -> Row:
    with tempfile.TemporaryDirectory() as folder, cold_cache():
        shop = Shop.sample(Path(folder), products, photos)
        building, workspace = timed(lambda: shop.workspace("prompted", "--backbone", SMOLVLM))
        command = [AKGP, "predict", str(shop.questions), "--run", "prompted", "--json"]
        answering, printed = timed(lambda: subprocess.check_output(command, cwd=workspace))
        peer, their_answers = timed(lambda: _peer(shop, batches))
    scores = compared(shop.examples, [row["answer"] for row in json.loads(printed)], their_answers)
    size = f"{products} products, {len(shop.examples)} questions on a seeded sample of {photos} photos"
    note = f"{scores}; `akgp predict` took {answering:.0f} s; the peer's batches: {batches}"
    return Row("rag", size, building + answering, peer, note)


def _best_batches() -> tuple[int, int]:
    photos = sorted(real_data("grocery/photos").iterdir())[: max(PICTURE_BATCHES)]
    prompts = [Prompt(photo, PROBE_TEXT) for photo in photos[: max(PROMPT_BATCHES)]]
    encoder = Encoder("pictures", resolve(FeatureConfig().vision).folder)
    with peer_process() as process:
        return (
            process.best_size(encoder, photos, PICTURE_BATCHES),
            process.best_size(partial(generate, resolve(SMOLVLM).folder), prompts, PROMPT_BATCHES),
        )


def _peer(shop: Shop, batches: tuple[int, int]) -> list[str]:
    with peer_process() as process:
        return process.timed(_answers, shop, batches)[1]


def _answers(shop: Shop, batches: tuple[int, int]) -> list[str]:
    from perf.peers import llama

    return llama.answers(shop, FeatureConfig(), SMOLVLM, *batches)
