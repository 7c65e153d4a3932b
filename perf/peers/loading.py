"""Batches that a DataLoader's workers prepare while the model runs."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torch.utils.data import DataLoader

from akgp.encoders.runtime import Runtime

Batch = dict[str, torch.Tensor]
MOST_WORKERS = 12
LEAST_FOR_WORKERS = 33  # items; fewer are prepared sooner than a worker starts
RUNTIME = Runtime.choose("auto")  # the same device as ours, and bf16 wherever the hardware has it
ON_GPU = RUNTIME.frozen_device.type != "cpu"
torch.set_deterministic_debug_mode("default")  # choosing a GPU turned it on, and a peer need not pay for it
torch.backends.cuda.enable_cudnn_sdp(False)  # it builds a plan for each new length, which takes far longer


def loaded(
    items: Any, size: int, prepare: Callable[[Sequence[Any]], Batch], parallel: bool = True
) -> Iterable[Batch]:
    """A processor's cores are busy with the model, so there one worker is enough."""
    later_batches = (len(items) - 1) // size if parallel and len(items) >= LEAST_FOR_WORKERS else 0
    workers = min(later_batches, MOST_WORKERS, (os.cpu_count() or 1) if ON_GPU else 1)
    context = "fork" if workers else None  # a fresh process would take seconds to import its libraries
    pinned = RUNTIME.frozen_device.type == "cuda"
    return DataLoader(
        items,
        size,
        collate_fn=prepare,
        num_workers=workers,
        pin_memory=pinned,
        multiprocessing_context=context,
    )


def on_device(batch: Batch) -> Batch:
    return {
        name: value.to(RUNTIME.frozen_device, non_blocking=value.is_pinned()) for name, value in batch.items()
    }


def opened(file: Path | str) -> Image.Image:
    return Image.open(file).convert("RGB")
