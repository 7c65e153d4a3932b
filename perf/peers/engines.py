"""A model exported to ONNX, and the two engines that run it. Exports are kept for the next run."""

import os
import warnings
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch
from platformdirs import user_cache_path
from torch import nn

from akgp.atomic import atomic_file
from akgp.hashing import hash_file, hash_values
from perf.peers.loading import RUNTIME, Batch

Run = Callable[[Iterable[Batch]], list[np.ndarray]]
EXPORTS = user_cache_path("akgp-perf")
ONNX_OPSET = 20

# Both engines would report their use to their makers as they are imported.
os.environ.update(OPENVINO_TELEMETRY_OPTOUT="1", ORT_DISABLE_TELEMETRY="1")


def exported(folder: Path, module: Callable[[], nn.Module], example: Batch, axes: dict[int, str]) -> Path:
    code = [hash_file(Path(__file__).with_name(name)) for name in ("encoders.py", "engines.py")]
    libraries = [version(name) for name in ("torch", "transformers", "onnxruntime")]
    path = EXPORTS / f"{hash_values(str(folder), code, libraries)}.onnx"
    if not path.exists():
        EXPORTS.mkdir(parents=True, exist_ok=True)
        with (
            atomic_file(path) as file,
            warnings.catch_warnings(action="ignore"),
        ):  # tracing warns of each `if`
            torch.onnx.export(
                module(),
                tuple(example.values()),
                file,
                input_names=list(example),
                dynamic_axes=dict.fromkeys(example, axes),
                opset_version=ONNX_OPSET,
                dynamo=False,
            )
    return path


def onnx_runtime(floats: Path, int8: bool) -> Run:
    """It has no bf16 for x86, so its choice is fp32 or its own dynamic quantisation."""
    from onnxruntime import InferenceSession, SessionOptions
    from onnxruntime.quantization import quantize_dynamic

    path = floats.with_suffix(".int8.onnx") if int8 else floats
    if not path.exists():
        narrow = not torch.cpu._is_vnni_supported()  # as its guide advises, or the sums would overflow
        with atomic_file(path) as file:
            quantize_dynamic(floats, file, ["MatMul"], per_channel=True, reduce_range=narrow)
    options = SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = InferenceSession(path, options)
    return lambda batches: [session.run(None, _arrays(batch))[0] for batch in batches]


def openvino(floats: Path) -> Run:
    """Set for throughput, with as many requests at once as it asks for."""
    from openvino import AsyncInferQueue, Core

    settings = {
        "PERFORMANCE_HINT": "THROUGHPUT",
        "INFERENCE_PRECISION_HINT": "bf16" if RUNTIME.dtype == torch.bfloat16 else "f32",
        "INFERENCE_NUM_THREADS": torch.get_num_threads(),
    }
    queue = AsyncInferQueue(Core().compile_model(floats, "CPU", settings))

    def run(batches: Iterable[Batch]) -> list[np.ndarray]:
        found: dict[int, np.ndarray] = {}
        queue.set_callback(lambda request, at: found.update({at: request.get_output_tensor().data.copy()}))
        for at, batch in enumerate(batches):
            queue.start_async(_arrays(batch), at)
        queue.wait_all()
        return [found[at] for at in sorted(found)]

    return run


def _arrays(batch: Batch) -> dict[str, np.ndarray]:
    return {name: value.numpy() for name, value in batch.items()}
