"""Any model that sentence-transformers loads, with its own prompt, pooling and projection."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from akgp.encoders.checked import load_weights, loading, with_vocabulary
from akgp.encoders.hub import Pretrained
from akgp.encoders.runtime import Runtime

Inputs = dict[str, Any]  # what one step of a sentence-transformers model hands the next


class SentenceModel:
    def __init__(self, pretrained: Pretrained, runtime: Runtime, most_tokens: int) -> None:
        # sentence-transformers does not report missing weights, so transformers looks first.
        load_weights(pretrained, "AutoModel")
        with loading(pretrained):
            from sentence_transformers import SentenceTransformer

            self._model: Any = SentenceTransformer(
                str(pretrained.folder),
                device=str(runtime.frozen_device),
                local_files_only=True,
                model_kwargs={"dtype": runtime.dtype, "use_safetensors": True},
            ).eval()
        with_vocabulary(pretrained, self._model.tokenizer)
        self._model.max_seq_length = min(most_tokens, self._model.max_seq_length or most_tokens)

    def encode(
        self, texts: list[str], kept_tokens: int, batch_tokens: int
    ) -> Iterator[tuple[list[int], Tensor]]:
        # Any text may be compared with any other, so all get one prompt: the default, or else the query's.
        prompt = self._model.prompts.get(self._model.default_prompt_name or "query")
        padded = self._model.preprocess(texts, prompt=prompt)
        real, device = padded["attention_mask"].bool(), self._model.device
        by_token = [name for name, value in padded.items() if getattr(value, "shape", None) == real.shape]
        lengths = real.sum(dim=1)
        for length in lengths.unique().tolist():
            for rows in (lengths == length).nonzero()[:, 0].split(batch_tokens // length):
                cut = {name: padded[name][rows][real[rows]].view(-1, length).to(device) for name in by_token}
                yield rows.tolist(), self._forward({**padded, **cut}, kept_tokens)

    @torch.no_grad()
    def _forward(self, inputs: Inputs, kept_tokens: int) -> Tensor:
        outputs = self._model(inputs)
        vectors = outputs["sentence_embedding"][:, None]
        if not kept_tokens:
            return vectors
        tokens = outputs["token_embeddings"][:, inputs.get("prompt_length", 0) :][:, :kept_tokens]
        return torch.cat([vectors, self._as_sentences(tokens)], dim=1)

    def _as_sentences(self, tokens: Tensor) -> Tensor:
        """Pool and project each of [texts, tokens, size] alone, which puts it in the sentences' space."""
        alone = tokens.flatten(0, 1)[:, None]
        outputs = {
            "token_embeddings": alone,
            "attention_mask": torch.ones_like(alone[..., 0], dtype=torch.long),
        }
        for step in list(self._model)[1:]:
            outputs = step(outputs)
        return outputs["sentence_embedding"].unflatten(0, tokens.shape[:2])
