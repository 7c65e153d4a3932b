"""The commonest kind of sentence encoder, a BERT whose tokens are averaged, run without transformers."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer, normalizers
from torch import Tensor

from akgp.encoders.attention import attend
from akgp.encoders.checked import incomplete
from akgp.encoders.hub import MODULES, Pretrained
from akgp.encoders.layers import FeedForward, Weights, by_head
from akgp.encoders.parallel import across_cores
from akgp.grouping import slices

SHAPES = 32  # sizes that a batch may have, since each new one costs the choice of a kernel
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


class Group(NamedTuple):
    """Texts of equally many tokens."""

    rows: np.ndarray  # their places among all texts
    ids: np.ndarray  # [texts, tokens]


class Layer:
    """It reads the tokens of several groups end to end, so that only attention runs once for each group."""

    def __init__(self, weights: Weights, name: str, heads: int, epsilon: float) -> None:
        self.project = weights.linear(*(f"{name}.attention.self.{p}" for p in ("query", "key", "value")))
        self.output, self.heads = weights.linear(f"{name}.attention.output.dense"), heads
        widen, narrow = weights.linear(f"{name}.intermediate.dense"), weights.linear(f"{name}.output.dense")
        self.feed = FeedForward(widen, narrow, gelu="none")
        self.first_norm = weights.norm(f"{name}.attention.output.LayerNorm", epsilon)
        self.second_norm = weights.norm(f"{name}.output.LayerNorm", epsilon)

    def __call__(self, states: Tensor, groups: Sequence[Group]) -> Tensor:
        mixed = torch.zeros_like(states)
        for projected, own in zip(_of(groups, self.project(states)), _of(groups, mixed), strict=True):
            queries, keys, values = by_head(projected, self.heads)
            own.unflatten(2, (self.heads, -1)).copy_(attend(queries, keys, values, keys.shape[-1] ** -0.5))
        states = self.first_norm(self.output(mixed).add_(states))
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
        def vectors(groups: list[Group]) -> list[tuple[list[int], Tensor]]:
            states = self._states(groups, batch_tokens // SHAPES)
            return [
                (group.rows.tolist(), torch.cat([own.mean(dim=1, keepdim=True), own[:, :kept_tokens]], dim=1))
                for group, own in zip(groups, _of(groups, states), strict=True)
            ]

        ids = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]
        return chain.from_iterable(across_cores(vectors, _batches(ids, batch_tokens), self._words.device))

    def _states(self, groups: Sequence[Group], step: int) -> Tensor:
        """[tokens, size], padded to a multiple of `step`."""
        stacked = np.hstack([[g.ids.ravel(), np.indices(g.ids.shape)[1].ravel()] for g in groups])
        padded = np.pad(stacked, [(0, 0), (0, -stacked.shape[1] % step)])
        ids, places = torch.from_numpy(padded).to(self._words.device)
        states = self._norm(self._words.index_select(0, ids).add_(self._positions.index_select(0, places)))
        for layer in self._layers:
            states = layer(states, groups)
        return states.float()


def _batches(ids: list[list[int]], most_tokens: int) -> list[list[Group]]:
    lengths = np.fromiter(map(len, ids), np.int64, len(ids))
    tokens, starts = np.fromiter(chain.from_iterable(ids), np.int64), lengths.cumsum() - lengths
    batches: list[list[Group]] = []
    room = 0
    for length in np.unique(lengths).tolist():
        alike, most = np.flatnonzero(lengths == length), most_tokens // length
        for rows in np.split(alike, range(most, len(alike), most)):
            if len(rows) * length > room:
                batches.append([])
                room = most_tokens
            batches[-1].append(Group(rows, tokens[starts[rows, None] + np.arange(length)]))
            room -= len(rows) * length
    return batches


def _of(groups: Sequence[Group], states: Tensor) -> Iterator[Tensor]:
    """Each group's part of [tokens, size], as [texts, tokens, size]."""
    for group, own in zip(groups, slices(group.ids.size for group in groups), strict=True):
        yield states[own].unflatten(0, group.ids.shape)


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
