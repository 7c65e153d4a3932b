"""Cold generative answers beside transformers' `generate`, for the `answer` and `gpu` cases.

Each side loads the model, opens the pictures and answers. Ours also gives four runners-up.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

from akgp.backbones.answers import backbone_replies
from akgp.backbones.local.pretrained import local_backbone, shared_backbone
from akgp.backbones.prompt import instructed
from akgp.datasets.example import Query, Task
from akgp.encoders.config import FeatureConfig
from akgp.pictures.opening import open_picture
from perf.inputs import cold_cache
from perf.peers.generation import Prompt, generate, load_and_generate
from perf.peers.process import PeerProcess
from perf.timing import Row, timed

SMOLVLM = "HuggingFaceTB/SmolVLM-500M-Instruct"
LEAST_AGREEMENT = 0.5  # 8 bits, or bf16, break near ties the other way


@dataclass(frozen=True)
class Race:
    row: Row
    our_answers: list[str]
    peer_answers: list[str]

    def agreement(self, words: int | None = None) -> float:
        """The share of equal answers, or of those that are equal in their first `words`."""
        pairs = zip(self.our_answers, self.peer_answers, strict=True)
        return fmean(ours.split()[:words] == theirs.split()[:words] for ours, theirs in pairs)


def races(
    model: str, queries: Sequence[Query], counts: Sequence[int], sizes: Sequence[int], process: PeerProcess
) -> list[Race]:
    """One for each count, of the first so many queries. Their pictures are named by their paths."""
    config = FeatureConfig(backbone=model)
    frozen = local_backbone(config)
    prompts = [Prompt(Path(q.pictures[0]), instructed(q, Task.ANSWER, ()).text) for q in queries]
    _ours(config, queries[:1])  # imports
    own = [timed(partial(_ours, config, queries[:count])) for count in counts]
    folder = frozen.pretrained.folder
    size = process.best_size(partial(generate, folder), prompts[: max(sizes)], sizes)
    theirs = [process.timed(load_and_generate, folder, prompts[:count], size) for count in counts]
    note = (
        f"ours {frozen.tag.split()[-1]}; peer {frozen.runtime.tag}, "
        f"batches of {size} (best of {', '.join(map(str, sizes))}); loading included"
    )
    return [
        Race(Row("answer", f"{len(ours):,} questions", our_seconds, peer_seconds, note), ours, peer)
        for (our_seconds, ours), (peer_seconds, peer) in zip(own, theirs, strict=True)
    ]


def _ours(config: FeatureConfig, queries: Sequence[Query]) -> list[str]:
    shared_backbone.cache_clear()
    with cold_cache():
        replies = backbone_replies(config, queries, lambda name: open_picture(Path(name)), Task.ANSWER)
    return [reply.as_prediction().answer for reply in replies]
