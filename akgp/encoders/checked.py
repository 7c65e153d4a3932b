"""Loading that refuses an incomplete model. Left alone, transformers makes up whatever is missing."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from safetensors import SafetensorError

from akgp.encoders.hub import MODULES, Pretrained
from akgp.errors import InputError, UnavailableError

_UNUSED_WEIGHTS = "pooler."  # BERT's head for classifying, which many sentence encoders leave out
_ONE_AT_A_TIME = threading.RLock()  # transformers changes torch's global settings while it loads


@contextmanager
def loading(pretrained: Pretrained) -> Iterator[None]:
    """Load quietly, leave the random seed as it is, and turn a failure into one message."""
    with _ONE_AT_A_TIME, torch.random.fork_rng(devices=[]):
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        with load_errors_explained(pretrained):
            yield


@contextmanager
def load_errors_explained(pretrained: Pretrained) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        advice = " ".join(str(error).split())
        raise InputError(f"{pretrained.tag} needs another package. {advice}") from error
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise incomplete(pretrained, f"cannot be loaded: {cause.rstrip('.')}") from error


def load_part(pretrained: Pretrained, kind: str, **options: object) -> Any:
    """Load a tokenizer, processor or config with the `transformers` class named `kind`."""
    with loading(pretrained):
        import transformers

        return getattr(transformers, kind).from_pretrained(
            pretrained.folder, trust_remote_code=False, **options
        )


def load_weights(pretrained: Pretrained, kind: str, **options: object) -> Any:
    """Load a network, all of whose weights must be in the files."""
    model, report = load_part(pretrained, kind, use_safetensors=True, output_loading_info=True, **options)
    if missing := sorted(name for name in report["missing_keys"] if not name.startswith(_UNUSED_WEIGHTS)):
        raise incomplete(pretrained, f"lacks {len(missing)} of its weights, such as {missing[0]}")
    return model


def with_vocabulary(pretrained: Pretrained, tokenizer: Any) -> Any:
    """`tokenizer`, unless it was built without its files and so would read every word as unknown."""
    names = list(tokenizer.vocab_files_names.values())
    if names and not any((pretrained.folder / name).exists() for name in [*names, "tokenizer.json"]):
        raise incomplete(pretrained, "has no tokenizer files")
    return tokenizer


def check_pooling(pretrained: Pretrained) -> None:
    """A model with no list of steps is mean-pooled, which is wrong if the list was only not fetched."""
    if not pretrained.whole and not (pretrained.folder / MODULES).exists():
        raise incomplete(pretrained, f"has no {MODULES} to say how it pools")


def incomplete(pretrained: Pretrained, fault: str) -> Exception:
    """The error for a model whose files have this fault, with the remedy."""
    if pretrained.whole:
        return InputError(
            f"The model {pretrained.tag} {fault}. Replace the files in {pretrained.folder}, "
            "or name another model under `features` in params.yaml."
        )
    return UnavailableError(
        f"The model {pretrained.tag} {fault}. It may be only partly downloaded, and Hugging Face cannot be "
        "reached. Connect and try again, or name a folder with the whole model under `features` in "
        "params.yaml."
    )
