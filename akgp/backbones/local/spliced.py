"""The fast path, for families that splice a fixed number of picture tokens into a causal decoder."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from akgp.backbones.local.attention import PADDING, TRUNK, Tree
from akgp.backbones.local.batches import in_batches
from akgp.backbones.local.guesses import LEAST_LOG_PROBABILITY
from akgp.backbones.local.runner import Continuation, Runner
from akgp.backbones.protocol import Guess
from akgp.datasets.example import Query, Task
from akgp.encoders.cache import Cache
from akgp.encoders.frozen import rows_as_bytes, stacked
from akgp.encoders.parallel import across_cores, in_batches_ahead, worker_count
from akgp.pictures.opening import OpenPicture

PICTURES_AT_ONCE = {"cpu": 1, "mps": 4, "cuda": 32}
PROMPTS_AT_ONCE = 32  # without a GPU
GPU_BYTES_FOR_A_PROMPT = 128 << 20  # one with 500 tokens of facts takes about half of this
STATES_IN_PROMPT = 2_500_000  # a little over those of one picture in SmolVLM-500M


class SplicedRunner(Runner):
    """The vision tower runs once for each picture, and `tokens` keeps what it gives the decoder."""

    def __init__(self, model: Any, processor: Any, tokens: Cache) -> None:
        super().__init__(model, processor)
        self._cache = tokens
        self._embed = model.get_input_embeddings()
        self._picture_token = str(processor.image_token)
        self._heads: dict[int, Tensor] = {}

    @property
    def batch_size(self) -> int:
        """As many as fit a fixed number of remembered states: fewer for a larger model."""
        text = self.model.config.text_config
        states = self._head(1).numel() * text.hidden_size * text.num_hidden_layers
        most = PROMPTS_AT_ONCE
        if self.device.type == "cuda":
            most = torch.cuda.get_device_properties(self.device).total_memory // GPU_BYTES_FOR_A_PROMPT
        return max(1, min(most, most * STATES_IN_PROMPT // states))

    def batches(self, prompts: Collection[Query]) -> list[list[Query]]:
        """Where there are enough for each core to take one, together they stay within `batch_size`."""
        workers = worker_count(self.device)
        split = list(in_batches(prompts, math.ceil(min(len(prompts), self.batch_size) / workers)))
        return split if len(split) >= workers else super().batches(prompts)

    def guess_all(
        self, batches: Sequence[list[Query]], task: Task, labels: Sequence[str]
    ) -> Iterator[list[list[Guess]]]:
        return across_cores(lambda batch: self.guess(batch, task, labels), batches, self.device)

    def look(self, names: Iterable[str], picture: OpenPicture) -> None:
        self._cache.fill(names, lambda missing: self._picture_tokens(missing, picture))

    def log_probabilities(self, prompts: Sequence[Query], replies: Sequence[Sequence[list[int]]]) -> Tensor:
        tree, last = self._read(prompts)
        branches = self.pad(
            [[b for b, reply in enumerate(row, 1) for _ in reply[1:]] for row in replies], PADDING
        )
        given = self.pad([[token for reply in row for token in reply[:-1]] for row in replies])
        wanted = self.pad([[token for reply in row for token in reply[1:]] for row in replies])
        states = tree.read(self._embed(given), branches)
        real = branches != PADDING
        rest = self._next_token(states[real]).gather(1, wanted[real][:, None])[:, 0]
        rest = rest.new_zeros(real.shape).masked_scatter(real, rest)
        first = self._next_token(last).gather(1, self.pad([[reply[0] for reply in row] for row in replies]))
        member = branches[..., None] == torch.arange(1, first.shape[1] + 1, device=self.device)
        return first + (rest[..., None] * member).sum(dim=1)

    def continuations(
        self, prompts: Sequence[Query], branches: int, longest: int
    ) -> list[list[Continuation]]:
        tree, last = self._read(prompts)
        scores, tokens = self._first_tokens(self._next_token(last), branches)
        replies = [
            [([token], score) for token, score in zip(*row, strict=True)]
            for row in zip(tokens.tolist(), scores.tolist(), strict=True)
        ]
        rows = list(range(len(prompts)))  # the prompts that are still in the tree
        for _ in range(longest - 1):
            growing = {row: live for row in rows if (live := self._growing(replies[row]))}
            if not growing:
                break
            if len(growing) < len(rows):
                tree.select(torch.from_numpy(np.searchsorted(rows, list(growing))).to(self.device))
                rows = list(growing)
            owners = self.pad([[b + 1 for b in live] for live in growing.values()], PADDING)
            given = self.pad([[replies[row][b][0][-1] for b in live] for row, live in growing.items()])
            scores, tokens = self._next_token(tree.read(self._embed(given), owners)[owners != PADDING]).max(1)
            places = [(row, b) for row, live in growing.items() for b in live]
            for (row, b), token, score in zip(places, tokens.tolist(), scores.tolist(), strict=True):
                so_far, total = replies[row][b]
                replies[row][b] = [*so_far, token], total + score
        return replies

    def _growing(self, replies: list[Continuation]) -> list[int]:
        return [
            branch
            for branch, (tokens, score) in enumerate(replies)
            if tokens[-1] not in self.stops and (branch == 0 or score >= LEAST_LOG_PROBABILITY)
        ]

    def _read(self, prompts: Sequence[Query]) -> tuple[Tree, Tensor]:
        """Read each distinct set of pictures once, then each text. Returns the texts' last states too."""
        shown = list(dict.fromkeys(prompt.pictures for prompt in prompts))
        head = self._head(len(shown[0])).expand(len(shown), -1)
        stored = (self._cache[name] for names in shown for name in names)
        pictures = stacked(stored, self.model.dtype).to(self.device)
        slots = head == self.model.config.image_token_id
        tree = Tree(self.model.get_decoder())
        tree.read(self._embed(head).masked_scatter(slots[..., None], pictures), torch.full_like(head, TRUNK))
        if len(shown) < len(prompts):
            tree.select(torch.tensor([shown.index(p.pictures) for p in prompts], device=self.device))
        # The picture's token is read with the text, which some tokenizers would otherwise take for a start.
        rests = [self.chat(prompt).rpartition(self._picture_token)[2] for prompt in prompts]
        texts = [tokens[1:] for tokens in self._tokens([self._picture_token + rest for rest in rests])]
        trunk = self.pad([[TRUNK] * len(text) for text in texts], PADDING)
        states = tree.read(self._embed(self.pad(texts)), trunk)
        return tree, states[range(len(texts)), [len(text) - 1 for text in texts]]

    def _head(self, count: int) -> Tensor:
        """[1, tokens]: the chat up to the end of its pictures, which depends only on their number."""
        if count not in self._heads:
            text = "".join(self._render(count, "?").rpartition(self._picture_token)[:2])
            blanks = [Image.new("RGB", (64, 64))] * count
            self._heads[count] = self.process([text], [blanks])["input_ids"].to(self.device)
        return self._heads[count]

    def _picture_tokens(self, names: list[str], picture: OpenPicture) -> Iterator[bytes]:
        """Pictures travel as bytes, a quarter of their floats, and are normalised on the device."""
        processor = self.processor.image_processor
        scale = processor.rescale_factor if processor.do_rescale else 1
        colours = [processor.image_mean, processor.image_std] if processor.do_normalize else [[0], [1]]
        mean, deviation = torch.tensor(colours, device=self.device)[..., None, None]

        unscaled = {"do_rescale": False, "do_normalize": False, "return_tensors": "np", **self.tiling}

        def pixels(name: str) -> np.ndarray:
            return processor([picture(name)], **unscaled)["pixel_values"]

        def tokens(batch: list[np.ndarray]) -> list[bytes]:
            plain = torch.from_numpy(np.concatenate(batch)).to(self.device)
            inputs = ((plain * scale - mean) / deviation).to(self.model.dtype)
            with torch.no_grad():
                features = self.model.get_image_features(inputs, return_dict=True).pooler_output
            return rows_as_bytes(torch.stack(list(features)))

        return in_batches_ahead(pixels, tokens, names, PICTURES_AT_ONCE[self.device.type], self.device)

    def _next_token(self, states: Tensor) -> Tensor:
        return self.model.get_output_embeddings()(states).log_softmax(dim=-1, dtype=torch.float32)
