"""Picture and sentence vectors from transformers, ONNX Runtime or OpenVINO."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
import transformers as hf
from torch import Tensor, nn

from perf.peers.loading import ON_GPU, RUNTIME, Batch, loaded, on_device, opened

Engine = Literal["transformers", "ONNX Runtime", "ONNX Runtime in int8", "OpenVINO"]


class PictureModel(nn.Module):
    def __init__(self, folder: Path, **how: Any) -> None:
        super().__init__()
        self.tower = hf.SiglipVisionModel.from_pretrained(folder, **how)

    def forward(self, pixel_values: Tensor) -> Tensor:
        return self.tower(pixel_values=pixel_values.to(self.tower.dtype)).pooler_output


class MeanPooledModel(nn.Module):
    def __init__(self, folder: Path, **how: Any) -> None:
        super().__init__()
        self.bert = hf.AutoModel.from_pretrained(folder, **how)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return (self.bert(input_ids, attention_mask).last_hidden_state * attention_mask[..., None]).sum(dim=1)


@dataclass(frozen=True)
class Encoder:
    """It loads on its first call, and then stays warm."""

    kind: Literal["pictures", "sentences"]
    folder: Path
    engine: Engine = "transformers"

    def __call__(self, items: Sequence[Any], size: int) -> np.ndarray:
        """Unit vectors of picture files or of texts. Texts go by length, as in sentence-transformers."""
        is_text = self.kind == "sentences"
        order = np.argsort([len(item) if is_text else 0 for item in items], kind="stable")
        # A tokenizer has threads of its own, and workers pay only where they keep a GPU fed.
        batches = loaded([items[at] for at in order], size, _preparer(self), ON_GPU or not is_text)
        vectors = np.concatenate(self.run(batches))[np.argsort(order)]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def prepare(self, items: Sequence[Any]) -> Batch:
        return _preparer(self)(items)

    def run(self, batches: Iterable[Batch]) -> list[np.ndarray]:
        return _runner(self)(batches)

    def module(self, **how: Any) -> nn.Module:
        return (PictureModel if self.kind == "pictures" else MeanPooledModel)(self.folder, **how).eval()


@cache
def _preparer(encoder: Encoder) -> Callable[[Sequence[Any]], Batch]:
    if encoder.kind == "pictures":
        processor = hf.AutoImageProcessor.from_pretrained(encoder.folder)
        return lambda files: dict(processor(list(map(opened, files)), return_tensors="pt"))
    tokenizer = hf.AutoTokenizer.from_pretrained(encoder.folder)
    return lambda texts: dict(
        tokenizer(texts, padding=True, return_token_type_ids=False, return_tensors="pt")
    )


@cache
def _runner(encoder: Encoder) -> Callable[[Iterable[Batch]], list[np.ndarray]]:
    if encoder.engine == "transformers":
        model = encoder.module(dtype=RUNTIME.dtype).to(RUNTIME.frozen_device)

        @torch.inference_mode()
        def run(batches: Iterable[Batch]) -> list[np.ndarray]:
            found = [model(**on_device(batch)) for batch in batches]  # a GPU is not waited for in between
            return [vectors.float().cpu().numpy() for vectors in found]

        return run
    from perf.peers import engines

    exported = engines.exported(encoder.folder, *_traceable(encoder))
    if encoder.engine == "OpenVINO":
        return engines.openvino(exported)
    return engines.onnx_runtime(exported, int8=encoder.engine == "ONNX Runtime in int8")


def _traceable(encoder: Encoder) -> tuple[Callable[[], nn.Module], Batch, dict[int, str]]:
    """What makes the model in floats, an input, and the input's axes that vary."""
    module = partial(encoder.module, dtype=torch.float32, attn_implementation="eager")
    if encoder.kind == "sentences":
        return module, encoder.prepare(["one", "two words"]), {0: "rows", 1: "tokens"}
    side = hf.AutoConfig.from_pretrained(encoder.folder).vision_config.image_size
    return module, {"pixel_values": torch.zeros(2, 3, side, side)}, {0: "rows"}
