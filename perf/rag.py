"""The shop, from a cold cache to `prompted`'s answers, beside LlamaIndex with the same three models.

Ours is all that a user types: `akgp init`, `dvc repro` and `akgp predict`. So it also checks and versions
the catalogue, which the peer does not. The peer is one new process, and its imports count as ours do.
"""

import json
import subprocess
import tempfile
from pathlib import Path

from akgp.encoders.config import FeatureConfig
from perf.answering import SMOLVLM
from perf.inputs import cold_cache, sampled
from perf.peers.process import peer_process
from perf.shop import AKGP, PRODUCTS, Shop, compared
from perf.timing import Row, timed

SMALL = 4  # products, and photos to ask about
PHOTOS = 40  # asked about in the large input, which has the whole catalogue
PEER_BATCH = 4  # the best in the `answer` case on a CPU


def measure(smoke: bool) -> list[Row]:
    large = max(SMALL, sampled(PRODUCTS)), max(SMALL, sampled(PHOTOS))
    return [_compare(*size) for size in ([(2, 2)] if smoke else dict.fromkeys([(SMALL, SMALL), large]))]


def _compare(products: int, photos: int) -> Row:
    with tempfile.TemporaryDirectory() as folder, cold_cache():
        shop = Shop.sample(Path(folder), products, photos)
        building, workspace = timed(lambda: shop.workspace("prompted", "--backbone", SMOLVLM))
        command = [AKGP, "predict", str(shop.questions), "--run", "prompted", "--json"]
        answering, printed = timed(lambda: subprocess.check_output(command, cwd=workspace))
        peer, their_answers = timed(lambda: _peer(shop))
    scores = compared(shop.examples, [row["answer"] for row in json.loads(printed)], their_answers)
    size = f"{products} products, {len(shop.examples)} questions on a seeded sample of {photos} photos"
    return Row("rag", size, building + answering, peer, f"{scores}; `akgp predict` took {answering:.0f} s")


def _peer(shop: Shop) -> list[str]:
    with peer_process() as process:
        return process.timed(_answers, shop)[1]


def _answers(shop: Shop) -> list[str]:
    from perf.peers import llama

    return llama.answers(shop, FeatureConfig(), SMOLVLM, PEER_BATCH)
