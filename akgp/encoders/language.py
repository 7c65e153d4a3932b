"""A language model that says how likely each of some endings of a text is."""

import json
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import torch

from akgp.encoders.checked import load_part, load_weights, with_vocabulary
from akgp.encoders.config import Precision
from akgp.encoders.frozen import FrozenModel
from akgp.encoders.int8 import Rounding, use_int8
from akgp.hashing import hash_values

TEXT = -1  # the owner of a token that belongs to no ending


class Completion(NamedTuple):
    text: str
    endings: tuple[str, ...]


class LanguageModel(FrozenModel):
    def __init__(self, name: str, precision: Precision) -> None:
        super().__init__(name, precision)
        self._scores = self.cache("endings", "encoders/language.py")

    def log_probabilities(self, completions: Sequence[Completion]) -> list[list[float]]:
        """For each completion, log P(ending | text) of each ending."""
        keys = [hash_values(*completion) for completion in completions]
        by_key = dict(zip(keys, completions, strict=True))
        self.fill(self._scores, keys, lambda missing: (self._scored(by_key[key]) for key in missing))
        return [json.loads(self._scores[key]) for key in keys]

    @torch.no_grad()
    def _scored(self, completion: Completion) -> bytes:
        """One pass reads the text and then every ending, each of which sees only the text and itself."""
        device, text = self.runtime.frozen_device, self._tokenizer.encode(completion.text)
        shared = len(text) - 1  # its last token leads each ending, and predicts that one's first
        endings = [self._tokenizer.encode(completion.text + end)[shared:] for end in completion.endings]
        given, wanted = (
            [token for own in endings for token in own[part]] for part in (slice(-1), slice(1, None))
        )
        owners = torch.tensor([TEXT] * shared + [row for row, own in enumerate(endings) for _ in own[1:]])
        visible = ((owners == TEXT) | (owners == owners[:, None])).tril().to(device)
        logits = self._model(
            torch.tensor([text[:shared] + given], device=device),
            attention_mask=torch.where(visible, 0, -torch.inf).to(self.runtime.dtype)[None, None],
            position_ids=visible.sum(1)[None] - 1,
            use_cache=False,
            logits_to_keep=len(given),
        ).logits[0]
        each = logits.float().log_softmax(1)[range(len(wanted)), wanted].cpu()
        return json.dumps(torch.zeros(len(endings)).index_add(0, owners[shared:], each).tolist()).encode()

    @cached_property
    def _tokenizer(self) -> Any:
        return with_vocabulary(self.pretrained, load_part(self.pretrained, "AutoTokenizer"))

    @cached_property
    def _model(self) -> Any:
        model = load_weights(self.pretrained, "AutoModelForCausalLM", dtype=self.runtime.dtype)
        if self.int8:
            use_int8([model.base_model], Rounding(self.runtime.dtype))
        return model.eval().to(self.runtime.frozen_device)


language_model = lru_cache(maxsize=1)(LanguageModel)
