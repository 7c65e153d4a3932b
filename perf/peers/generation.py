"""Answers from transformers' `generate`: one tile with a single resize, and batches of like length."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import transformers as hf

from akgp.backbones.local.guesses import LONGEST_REPLY
from akgp.datasets.example import Task
from perf.peers.loading import RUNTIME, Batch, loaded, on_device, opened


class Prompt(NamedTuple):
    picture: Path
    text: str


@cache
def load(folder: Path) -> tuple[Any, Any]:
    model: Any = hf.AutoModelForImageTextToText.from_pretrained(folder, dtype=RUNTIME.dtype)
    return model.to(RUNTIME.frozen_device), hf.AutoProcessor.from_pretrained(folder)


def generate(folder: Path, prompts: Sequence[Prompt], size: int) -> list[str]:
    model, processor = load(folder)

    def prepare(batch: Sequence[Prompt]) -> Batch:
        contents = ([{"type": "image"}, {"type": "text", "text": prompt.text}] for prompt in batch)
        chats = [[{"role": "user", "content": content}] for content in contents]
        inputs = processor(
            text=processor.apply_chat_template(chats, add_generation_prompt=True),
            images=[[opened(prompt.picture)] for prompt in batch],
            do_image_splitting=False,
            do_resize=False,
            padding=True,
            padding_side="left",
            return_tensors="pt",
        )
        return dict(inputs.to(RUNTIME.dtype))

    ordered, replies = sorted(set(prompts), key=lambda prompt: (len(prompt.text), prompt)), []
    for inputs in loaded(ordered, size, prepare):
        output = model.generate(
            **on_device(inputs), max_new_tokens=LONGEST_REPLY[Task.ANSWER], do_sample=False
        )
        replies += processor.batch_decode(output[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
    answers = dict(zip(ordered, replies, strict=True))
    return [answers[prompt].strip() for prompt in prompts]


def load_and_generate(folder: Path, prompts: Sequence[Prompt], size: int) -> list[str]:
    load.cache_clear()
    return generate(folder, prompts, size)
