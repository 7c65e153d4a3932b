"""The commonest kind of sentence encoder, a BERT whose tokens are averaged, run without transformers."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import torch
from tokenizers import Tokenizer, normalizers
from torch import Tensor

from akgp.encoders.checked import incomplete
from akgp.encoders.hub import MODULES, Pretrained
from akgp.encoders.layers import Attention, FeedForward, Weights
from akgp.encoders.parallel import across_cores

_PLAIN_STEPS = (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])


def is_plain_bert(pretrained: Pretrained) -> bool:
    """Whether `Bert` computes what sentence-transformers would. Any setting that it lacks rules it out."""
    config, own = pretrained.config, pretrained.settings("sentence_bert_config.json")
    prompts = pretrained.settings("config_sentence_transformers.json").get("prompts") or {}
    tokenizer = pretrained.settings("tokenizer_config.json")
    return (
        config.get("architectures") == ["BertModel"]
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
        and (pretrained.folder / "tokenizer.json").exists()
        and tokenizer.get("tokenizer_class") in ("BertTokenizer", "BertTokenizerFast")
        and tokenizer.get("truncation_side", "right") == "right"
        and not any(value for name, value in own.items() if name != "max_seq_length")
        and not any(prompts.values())
        and _averages_tokens(pretrained)
        and "embeddings.LayerNorm.weight" in pretrained.shapes  # early checkpoints have other names
    )


def _averages_tokens(pretrained: Pretrained) -> bool:
    steps = pretrained.settings(MODULES)
    if not steps:
        return True
    if [step["type"].rpartition(".")[2] for step in steps] not in _PLAIN_STEPS or steps[0]["path"]:
        return False
    pooling = pretrained.settings(f"{steps[1]['path']}/config.json")
    modes = {name: value for name, value in pooling.items() if name.startswith("pooling_mode") and value}
    return modes in ({"pooling_mode_mean_tokens": True}, {"pooling_mode": "mean"})


class Layer:
    def __init__(self, weights: Weights, name: str, heads: int, epsilon: float) -> None:
        query, key, value = (weights.linear(f"{name}.attention.self.{p}") for p in ("query", "key", "value"))
        self.attend = Attention(query, key, value, weights.linear(f"{name}.attention.output.dense"), heads)
        widen, narrow = weights.linear(f"{name}.intermediate.dense"), weights.linear(f"{name}.output.dense")
        self.feed = FeedForward(widen, narrow, gelu="none")
        self.first_norm = weights.norm(f"{name}.attention.output.LayerNorm", epsilon)
        self.second_norm = weights.norm(f"{name}.output.LayerNorm", epsilon)

    def __call__(self, states: Tensor) -> Tensor:
        states = self.first_norm(self.attend(states).add_(states))
        return self.second_norm(self.feed(states).add_(states))


class Bert:
    def __init__(self, pretrained: Pretrained, weights: Weights, most_tokens: int) -> None:
        config, epsilon = pretrained.config, pretrained.config["layer_norm_eps"]
        self._words = weights["embeddings.word_embeddings.weight"]
        first_segment = weights["embeddings.token_type_embeddings.weight"][0]
        self._positions = weights["embeddings.position_embeddings.weight"] + first_segment
        self._norm = weights.norm("embeddings.LayerNorm", epsilon)
        names = (f"encoder.layer.{number}" for number in range(config["num_hidden_layers"]))
        self._layers = [Layer(weights, name, config["num_attention_heads"], epsilon) for name in names]
        self._tokenizer = _tokenizer(pretrained, min(most_tokens, len(self._positions)))

    def encode(
        self, texts: list[str], kept_tokens: int, batch_tokens: int
    ) -> Iterator[tuple[list[int], Tensor]]:
        ids = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]
        by_length = defaultdict(list)
        for row, own in enumerate(ids):
            by_length[len(own)].append(row)
        batches = [
            alike[start : start + batch_tokens // length]
            for length, alike in by_length.items()
            for start in range(0, len(alike), batch_tokens // length)
        ]

        def vectors(rows: list[int]) -> tuple[list[int], Tensor]:
            states = self._states(torch.from_numpy(np.array([ids[row] for row in rows])))
            return rows, torch.cat([states.mean(dim=1, keepdim=True), states[:, :kept_tokens]], dim=1)

        return across_cores(vectors, batches, self._words.device)

    def _states(self, ids: Tensor) -> Tensor:
        states = self._norm(self._words[ids.to(self._words.device)].add_(self._positions[: ids.shape[1]]))
        for layer in self._layers:
            states = layer(states)
        return states.float()


def _tokenizer(pretrained: Pretrained, most_tokens: int) -> Tokenizer:
    """As transformers builds it, where tokenizer_config.json overrides tokenizer.json."""
    try:
        tokenizer = Tokenizer.from_file(str(pretrained.folder / "tokenizer.json"))
    except Exception as error:  # the library raises nothing narrower
        raise incomplete(pretrained, f"has a damaged tokenizer.json ({error})") from error
    settings = pretrained.settings("tokenizer_config.json")
    tokenizer.normalizer = normalizers.BertNormalizer(
        handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
        strip_accents=settings.get("strip_accents"),
        lowercase=settings.get("do_lower_case", True),
    )
    limit = pretrained.settings("sentence_bert_config.json").get("max_seq_length")
    tokenizer.enable_truncation(int(min(most_tokens, limit or settings.get("model_max_length", most_tokens))))
    tokenizer.no_padding()
    return tokenizer
