"""Cold generative answers beside transformers' `generate`, for the `answer` and `gpu` cases.

Each side loads the model, opens the pictures and answers. The peer gets one tile with a single resize,
batches of like length, its best batch size and bf16 wherever the hardware has it. It gives no runners-up.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

import transformers as hf

from akgp.backbones.answers import backbone_replies
from akgp.backbones.local.batches import in_batches
from akgp.backbones.local.guesses import LONGEST_REPLY
from akgp.backbones.local.pretrained import local_backbone, shared_backbone
from akgp.backbones.prompt import instructed
from akgp.datasets.example import Query, Task
from akgp.encoders.config import FeatureConfig
from akgp.pictures.opening import OpenPicture
from perf.inputs import cold_cache
from perf.timing import timed

SMOLVLM = "HuggingFaceTB/SmolVLM-500M-Instruct"


@dataclass(frozen=True)
class Race:
    ours: float  # seconds
    peer: float
    our_answers: list[str]
    peer_answers: list[str]
    settings: str

    def agreement(self, words: int | None = None) -> float:
        """The share of equal answers, or of those that are equal in their first `words`."""
        pairs = zip(self.our_answers, self.peer_answers, strict=True)
        return fmean(ours.split()[:words] == theirs.split()[:words] for ours, theirs in pairs)


class Racer:
    """Warms both sides up on `probe`, which also chooses the peer's batch size."""

    def __init__(
        self, model: str, picture: OpenPicture, probe: Sequence[Query], sizes: Sequence[int]
    ) -> None:
        self._config, self._picture = FeatureConfig(backbone=model), picture
        self._frozen = local_backbone(self._config)
        self._ours(probe[:2])
        peer = partial(self._generate, *self._load())
        peer(probe[:2], 2)
        seconds = {size: timed(partial(peer, probe[: 2 * size], size))[0] for size in sizes}
        self._size = min(sizes, key=lambda size: seconds[size] / len(probe[: 2 * size]))
        self._settings = (
            f"ours {self._frozen.tag.split()[-1]}; peer {self._frozen.runtime.tag}, "
            f"batches of {self._size} (best of {', '.join(map(str, sizes))}); loading included"
        )

    def race(self, queries: Sequence[Query]) -> Race:
        ours, our_answers = timed(lambda: self._ours(queries))
        peer, peer_answers = timed(lambda: self._generate(*self._load(), queries, self._size))
        return Race(ours, peer, our_answers, peer_answers, self._settings)

    def _ours(self, queries: Sequence[Query]) -> list[str]:
        shared_backbone.cache_clear()
        with cold_cache():
            return [
                reply.as_prediction().answer
                for reply in backbone_replies(self._config, queries, self._picture, Task.ANSWER)
            ]

    def _load(self) -> tuple[Any, Any]:
        folder, runtime = self._frozen.pretrained.folder, self._frozen.runtime
        model: Any = hf.AutoModelForImageTextToText.from_pretrained(folder, dtype=runtime.dtype)
        return model.to(runtime.device), hf.AutoProcessor.from_pretrained(folder)

    def _generate(self, model: Any, processor: Any, queries: Sequence[Query], size: int, /) -> list[str]:
        prompts = [instructed(query, Task.ANSWER, ()) for query in queries]
        answers: dict[Query, str] = {}
        for batch in in_batches(prompts, size):
            contents = ([{"type": "image"}, {"type": "text", "text": prompt.text}] for prompt in batch)
            chats = [[{"role": "user", "content": content}] for content in contents]
            inputs = processor(
                text=processor.apply_chat_template(chats, add_generation_prompt=True),
                images=[[self._picture(name) for name in prompt.pictures] for prompt in batch],
                do_image_splitting=False,
                do_resize=False,
                padding=True,
                padding_side="left",
                return_tensors="pt",
            ).to(model.device)
            output = model.generate(**inputs, max_new_tokens=LONGEST_REPLY[Task.ANSWER], do_sample=False)
            replies = processor.batch_decode(
                output[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True
            )
            answers.update(zip(batch, map(str.strip, replies), strict=True))
        return [answers[prompt] for prompt in prompts]
