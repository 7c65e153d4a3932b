"""An incomplete model is completed or refused, and never gives vectors."""

import shutil
from pathlib import Path

import huggingface_hub
import pytest
from safetensors.torch import load_file, save_file

from akgp.encoders import hub
from akgp.encoders.pictures import PictureEncoder
from akgp.encoders.texts import TextEncoder
from akgp.errors import InputError, UnavailableError
from tests.encoders.tiny import tiny_features

COMMIT = "c" * 40


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    return tiny_features(tmp_path_factory.mktemp("models"))


@pytest.fixture(params=["text", "vision"])
def model(request, features, tmp_path):
    """A copy of a model's folder to spoil, and a call that encodes a word with it."""
    folder = shutil.copytree(getattr(features, request.param), tmp_path / "model")
    if request.param == "text":
        return folder, lambda: TextEncoder(str(folder), "fp32").sentences(["koala"])
    return folder, lambda: PictureEncoder(str(folder), "fp32").phrases(["koala"])


def test_a_missing_vocabulary_is_refused(model):
    folder, encode = model
    (folder / "tokenizer.json").unlink()
    with pytest.raises(InputError, match="has no tokenizer files"):
        encode()


def test_missing_weights_are_refused(model):
    folder, encode = model
    weights = load_file(folder / "model.safetensors")
    save_file({k: v for k, v in weights.items() if ".1." not in k}, folder / "model.safetensors")
    with pytest.raises(InputError, match=r"lacks .+ of its weights"):
        encode()


def test_truncated_weights_are_refused(model):
    folder, encode = model
    (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:-99])
    with pytest.raises(InputError, match="cannot be loaded"):
        encode()


@pytest.fixture
def partial(features, tmp_path, monkeypatch):
    """The hub's cache as `AutoModel.from_pretrained` leaves it, with the hub out of reach."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    repository = tmp_path / "models--akgp--partial"
    snapshot = repository / "snapshots" / COMMIT
    shutil.copytree(features.text, snapshot, ignore=shutil.ignore_patterns("tokenizer*"))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(COMMIT)
    yield snapshot
    hub._from_hub.cache_clear()


def test_a_partial_download_is_refused_offline(partial):
    with pytest.raises(UnavailableError, match="only partly downloaded"):
        TextEncoder("akgp/partial", "fp32").sentences(["koala"])


def test_a_partial_download_is_completed_at_its_own_revision(partial, features, monkeypatch):
    offline = huggingface_hub.snapshot_download

    def download(repository, revision, local_files_only, **options):
        if not local_files_only and revision == COMMIT:
            shutil.copytree(features.text, partial, dirs_exist_ok=True)
        return offline(repository, revision=revision, local_files_only=True, **options)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    assert (hub.resolve("akgp/partial").folder / "tokenizer.json").exists()


def test_a_folder_is_found_from_the_workspace_and_a_hub_name_is_left_alone(features):
    text = Path(features.text)
    relative = features.model_copy(update={"text": text.name, "vision": "akgp/on-the-hub"})
    assert relative.within(text.parent) == relative.model_copy(update={"text": str(text)})
