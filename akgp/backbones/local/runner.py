"""What both ways of running a local model offer, and the text handling that they share."""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import torch
from PIL.Image import Image
from torch import Tensor

from akgp.backbones.local.batches import in_batches
from akgp.backbones.local.guesses import BRANCHES, LONGEST_REPLY
from akgp.backbones.prompt import options
from akgp.backbones.protocol import Guess
from akgp.datasets.example import Query, Task
from akgp.grouping import chunked
from akgp.pictures.opening import OpenPicture

Continuation = tuple[list[int], float]  # tokens, and their log probability
ONE_TILE = {"do_image_splitting": False, "crop_to_patches": False}  # as each family spells it
MOST_PIXELS = 512 * 512  # uncapped, Qwen-VL spends 15,000 tokens on a phone's photo
REPLIES_AT_ONCE = 1024
_PLACEHOLDER = "PLACEHOLDER"


def one_tile(image_processor: Any) -> dict[str, Any]:
    """The options that keep a picture to one tile, or to a tile's area in a family that has no tiles."""
    known = image_processor.to_dict()
    tiling: dict[str, Any] = {name: value for name, value in ONE_TILE.items() if name in known}
    if "max_image_size" in known:  # SmolVLM would enlarge a picture first, only to shrink it to the tile
        tiling["do_resize"] = False
    size = known.get("size") or {}
    if "merge_size" in known and size.get("longest_edge"):  # in Qwen-VL these two "edges" are areas
        tiling["size"] = {edge: min(size[edge], MOST_PIXELS) for edge in ("shortest_edge", "longest_edge")}
    return tiling


class Runner(ABC):
    """A prompt is a `Query` whose text is complete. The prompts of one call have equally many pictures."""

    def __init__(self, model: Any, processor: Any) -> None:
        self.model = model.eval().requires_grad_(False)
        self.processor = processor
        self.tokenizer = processor.tokenizer
        self.device: torch.device = model.device
        self._tokenizing = threading.Lock()  # each call changes the tokenizer's settings
        self.tiling = one_tile(processor.image_processor)
        markup = [token.content for token in self.tokenizer.added_tokens_decoder.values() if token.special]
        self._markup = re.compile("|".join(map(re.escape, markup)))
        # The chat template says what stands between a prompt and its reply, and what ends the reply.
        opening, _, closing = self._render(1, "?", _PLACEHOLDER).partition(_PLACEHOLDER)
        self._space = " " if opening.endswith(" ") and not self._render(1, "?").endswith(" ") else ""
        ends = [*self._tokens([closing])[0], self.tokenizer.eos_token_id]
        self.end: int = next(token for token in ends if self._markup.search(self.tokenizer.decode(token)))
        self.stops = {self.end, self.tokenizer.eos_token_id}

    @property
    @abstractmethod
    def batch_size(self) -> int:
        """How many prompts to answer in one call."""

    def batches(self, prompts: Collection[Query]) -> list[list[Query]]:
        return list(in_batches(prompts, self.batch_size))

    def guess_all(
        self, batches: Sequence[list[Query]], task: Task, labels: Sequence[str]
    ) -> Iterator[list[list[Guess]]]:
        """`guess` for each batch in turn."""
        return (self.guess(batch, task, labels) for batch in batches)

    @abstractmethod
    def look(self, names: Iterable[str], picture: OpenPicture) -> None:
        """Get ready for prompts about these pictures."""

    @abstractmethod
    def log_probabilities(self, prompts: Sequence[Query], replies: Sequence[Sequence[list[int]]]) -> Tensor:
        """[prompts, replies]: log P(reply | pictures, text), summed over tokens, with its gradient.

        Where a prompt has fewer replies than another, the rest of its row means nothing.
        """

    @abstractmethod
    def continuations(
        self, prompts: Sequence[Query], branches: int, longest: int
    ) -> list[list[Continuation]]:
        """For each prompt, the greedy continuations of its likeliest first tokens, the likeliest first."""

    @torch.no_grad()
    def guess(self, prompts: Sequence[Query], task: Task, labels: Sequence[str]) -> list[list[Guess]]:
        """For each prompt, its options ranked; or if it has none, the greedy answer and its runners-up."""
        closed = {prompt: wording for prompt in prompts if (wording := options(prompt, task, labels))}
        guesses = dict(self._rank(closed)) if closed else {}
        if rest := [prompt for prompt in prompts if prompt not in closed]:
            rows = self.continuations(rest, BRANCHES[task], LONGEST_REPLY[task])
            for prompt, row in zip(rest, rows, strict=True):
                with self._tokenizing:
                    texts = self.tokenizer.batch_decode([ids for ids, _ in row], skip_special_tokens=True)
                guesses[prompt] = [Guess(text.strip(), p) for text, (_, p) in zip(texts, row, strict=True)]
        return [guesses[prompt] for prompt in prompts]

    def reply_tokens(self, text: str) -> list[int]:
        """`text` as a chat model would say it: a sentence, then the end of its turn."""
        sentence = f"{text[:1].upper()}{text[1:].removesuffix('.')}."
        return [*self._tokens([self._space + self._escape(sentence)])[0], self.end]

    def chat(self, prompt: Query) -> str:
        return self._render(len(prompt.pictures), self._escape(prompt.text))

    def process(self, chats: list[str], pictures: list[list[Image]]) -> Any:
        """The model's own inputs. Some chat templates write the opening token, and others leave it out."""
        opened = self.tokenizer.bos_token and chats[0].startswith(self.tokenizer.bos_token)
        how = {"padding": True, "padding_side": "left", "add_special_tokens": not opened, **self.tiling}
        with self._tokenizing:
            return self.processor(text=chats, images=pictures, return_tensors="pt", **how)

    def _rank(self, wordings: Mapping[Query, Mapping[str, str]]) -> Iterator[tuple[Query, list[Guess]]]:
        """Each prompt's options by the probability of saying their words, the likeliest first."""
        tokens = cache(self.reply_tokens)
        size = max(1, REPLIES_AT_ONCE // max(map(len, wordings.values())))
        for some in chunked(list(wordings), size):
            replies = [[tokens(words) for words in wordings[prompt].values()] for prompt in some]
            for prompt, row in zip(some, self.log_probabilities(some, replies), strict=True):
                scores = row[: len(wordings[prompt])].log_softmax(dim=0).tolist()
                yield prompt, sorted(map(Guess, wordings[prompt], scores), key=lambda g: -g.log_probability)

    def _first_tokens(self, log_probabilities: Tensor, branches: int) -> tuple[Tensor, Tensor]:
        """The likeliest scores and tokens. The picture token is barred: a model would expect a picture."""
        log_probabilities[:, self.model.config.image_token_id] = -torch.inf
        return log_probabilities.topk(branches)

    def _render(self, pictures: int, text: str, reply: str | None = None) -> str:
        turns = [
            {"role": "user", "content": [{"type": "image"}] * pictures + [{"type": "text", "text": text}]}
        ]
        if reply:
            turns.append({"role": "assistant", "content": [{"type": "text", "text": reply}]})
        return self.processor.apply_chat_template(turns, add_generation_prompt=not reply)

    def _tokens(self, texts: list[str]) -> list[list[int]]:
        with self._tokenizing:
            return self.tokenizer(texts, add_special_tokens=False).input_ids

    def _escape(self, text: str) -> str:
        """Users' text stays text, even where it spells one of the model's own tokens, such as `<image>`."""
        return self._markup.sub(lambda match: " ".join(match[0]), text)

    def pad(self, rows: Sequence[Sequence[int]], value: int = 0) -> Tensor:
        longest = max(map(len, rows))
        padded = [[*row, *[value] * (longest - len(row))] for row in rows]
        return torch.tensor(padded, dtype=torch.long, device=self.device)
