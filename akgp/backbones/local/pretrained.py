"""A pretrained chat model as a backbone, run in the fastest way that its family allows."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any

import torch

from akgp.backbones.local.guesses import as_reply
from akgp.backbones.names import is_endpoint
from akgp.backbones.prompt import options
from akgp.backbones.protocol import Guess, Reply
from akgp.datasets.example import Query, Task
from akgp.encoders.checked import load_part, load_weights, with_vocabulary
from akgp.encoders.config import FeatureConfig, Precision
from akgp.encoders.frozen import FrozenModel
from akgp.errors import InputError
from akgp.hashing import hash_values
from akgp.pictures.opening import OpenPicture

if TYPE_CHECKING:
    from akgp.backbones.local.runner import Runner

SPLICED_FAMILIES = {"idefics3", "llava"}
SPLICED_DECODERS = {"llama", "qwen2"}
_CODE = (
    "backbones/local",
    "encoders/attention.py",
    "pictures/opening.py",
)  # a prompt's wording is in its key


class LocalBackbone(FrozenModel):
    def __init__(self, name: str, precision: Precision) -> None:
        super().__init__(name, precision)
        self._answers = self.cache("backbone-answers", *_CODE)

    def answer(
        self, prompts: Sequence[Query], picture: OpenPicture, task: Task, labels: Sequence[str]
    ) -> list[Reply]:
        keys = {p: hash_values(p.pictures, p.text, task, options(p, task, labels)) for p in prompts}
        if self._answers.missing(keys.values()):
            with self.lock:
                self._fill(keys, picture, task, labels)
        stored = ([Guess(*guess) for guess in json.loads(self._answers[keys[p]])] for p in prompts)
        return [as_reply(guesses, p, task, labels) for guesses, p in zip(stored, prompts, strict=True)]

    def _fill(self, keys: dict[Query, str], picture: OpenPicture, task: Task, labels: Sequence[str]) -> None:
        # Rounding depends on a batch's shape. Batches stay whole, so that a resumed job ends the same.
        wanted = set(self._answers.missing(keys.values()))
        batches = self.untuned.batches(keys)
        unfinished = [batch for batch in batches if any(keys[prompt] in wanted for prompt in batch)]
        ordered = [prompt for batch in unfinished for prompt in batch]

        def compute(missing: list[str]) -> Iterator[bytes]:
            left = set(missing)
            guessed = chain.from_iterable(self.untuned.guess_all(unfinished, task, labels))
            for prompt, guesses in zip(ordered, guessed, strict=True):
                if keys[prompt] in left:
                    left.remove(keys[prompt])
                    yield json.dumps(guesses).encode()

        self.untuned.look((name for prompt in ordered for name in prompt.pictures), picture)
        self._answers.fill((keys[prompt] for prompt in ordered), compute)

    @cached_property
    def untuned(self) -> "Runner":
        return self.open()

    @cached_property
    def tokenizer(self) -> Any:
        return with_vocabulary(self.pretrained, load_part(self.pretrained, "AutoTokenizer"))

    def open(self, tuned_layers: int = 0) -> "Runner":
        """Load a fresh copy. The decoder's last `tuned_layers` layers stay in floats, to pass gradients."""
        from akgp.backbones.local.attention import ATTENTION
        from akgp.backbones.local.general import GeneralRunner
        from akgp.backbones.local.spliced import SplicedRunner
        from akgp.encoders.int8 import Rounding, use_int8

        device = self.runtime.device if tuned_layers else self.runtime.frozen_device
        config = load_part(self.pretrained, "AutoConfig")
        if config.model_type not in SPLICED_FAMILIES or config.text_config.model_type not in SPLICED_DECODERS:
            model, processor = self._parts(self.runtime.dtype)
            return GeneralRunner(model.to(device), processor)
        # Most weights are about to become bytes, so widening them all as they load would be wasted.
        widened_later = self.int8 and self.runtime.dtype == torch.float32
        loaded_as = "auto" if widened_later else self.runtime.dtype
        model, processor = self._parts(loaded_as, attn_implementation=ATTENTION)
        if self.int8:
            layers, rounding = model.get_decoder().layers, Rounding(self.runtime.dtype)
            use_int8([model.get_encoder("image"), *layers[: max(len(layers) - tuned_layers, 0)]], rounding)
        if widened_later:
            model.float()
        return SplicedRunner(model.to(device), processor, self.cache("backbone-pictures", *_CODE))

    def _parts(self, dtype: torch.dtype | str, **how: object) -> tuple[Any, Any]:
        processor = load_part(self.pretrained, "AutoProcessor", backend="pil")
        with_vocabulary(self.pretrained, getattr(processor, "tokenizer", processor))
        model = load_weights(self.pretrained, "AutoModelForImageTextToText", dtype=dtype, **how)
        if model.config.is_encoder_decoder or not getattr(processor, "chat_template", None):
            raise InputError(
                f"{self.pretrained.tag} is not a chat model. Name an instruction-tuned image-text-to-text "
                "model as `features.backbone` in params.yaml."
            )
        return model, processor


shared_backbone = lru_cache(maxsize=1)(LocalBackbone)  # one at a time, since each takes gigabytes


def local_backbone(config: FeatureConfig) -> LocalBackbone:
    if config.backbone is None:
        raise InputError("This needs a generative model. Name one as `features.backbone` in params.yaml.")
    if is_endpoint(config.backbone):
        raise InputError(
            f"{config.backbone} is behind an endpoint, so it cannot be tuned. "
            "Use `prompted` in place of `generative`, or name a local model as `features.backbone`."
        )
    return shared_backbone(config.backbone, config.precision)
