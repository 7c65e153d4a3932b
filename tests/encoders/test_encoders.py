"""The fast paths give what transformers gives."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers as hf
from PIL import Image
from torch.nn.functional import normalize

from akgp.encoders.bert import is_plain_bert
from akgp.encoders.config import FeatureConfig
from akgp.encoders.hub import resolve
from akgp.encoders.pictures import PictureEncoder
from akgp.encoders.siglip_tokens import padding_tokenizer
from akgp.encoders.texts import BATCH_TOKENS, TextEncoder
from akgp.errors import InputError, UnavailableError
from tests.encoders.tiny import tiny_features

TEXTS = ["A koala", "gum", "What does it eat?", "yam"]


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    return tiny_features(tmp_path_factory.mktemp("models"))


def assert_same(ours, theirs):
    np.testing.assert_allclose(ours, normalize(theirs).detach(), atol=2e-3)


def test_pictures_and_phrases(features):
    rng = np.random.default_rng(0)
    pictures = {name: Image.fromarray(rng.integers(256, size=(40, 50, 3), dtype=np.uint8)) for name in "abc"}
    encoder, model = PictureEncoder(features.vision, "fp32"), hf.AutoModel.from_pretrained(features.vision)
    encoder.fill_pictures([*pictures], pictures.get, crops=True)
    views = encoder.pictures([*pictures], crops=True)
    pixels = hf.SiglipImageProcessorPil.from_pretrained(features.vision)(
        [*pictures.values()], return_tensors="pt"
    )
    assert_same(views[:, 0], model.vision_model(pixels.pixel_values).pooler_output)
    assert len(np.unique(views[0], axis=0)) == 1 + 9 + 4

    ids = hf.AutoTokenizer.from_pretrained(features.vision)(TEXTS, padding="max_length", return_tensors="pt")
    assert_same(encoder.phrases(TEXTS), model.text_model(ids.input_ids).pooler_output)


def test_sentences(features):
    tokens = hf.AutoTokenizer.from_pretrained(features.text)(TEXTS, padding=True, return_tensors="pt")
    states = hf.AutoModel.from_pretrained(features.text)(**tokens).last_hidden_state
    pooled = (states * tokens.attention_mask[..., None]).sum(1)
    assert_same(TextEncoder(features.text, "fp32").sentences(TEXTS), pooled)


def test_tokens_follow_their_sentence(features):
    ids = hf.AutoTokenizer.from_pretrained(features.text)(TEXTS[0], return_tensors="pt")
    states = hf.AutoModel.from_pretrained(features.text)(**ids).last_hidden_state[0]
    assert_same(
        TextEncoder(features.text, "fp32").tokens(TEXTS)[0], torch.cat([states.mean(0)[None], states])
    )


def test_a_sentence_encoder_keeps_its_own_prompt_pooling_and_projection(features, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer

    tags = set()
    for mode, include_prompt in (("cls", True), ("max", False)):
        steps = [Transformer(features.text), Pooling(32, mode, include_prompt=include_prompt)]
        model = SentenceTransformer(modules=[*steps, Dense(32, 8)], prompts={"query": "find "}, device="cpu")
        model.save(str(tmp_path / mode / "model"), create_model_card=False)
        encoder = TextEncoder(str(tmp_path / mode / "model"), "fp32")
        theirs = model.encode_query(TEXTS, convert_to_tensor=True)
        assert_same(encoder.sentences(TEXTS), theirs)
        assert_same([tokens[0] for tokens in encoder.tokens(TEXTS)], theirs)
        assert encoder.tokens(["gum"])[0].shape == (1 + len("gum") + 1, 8)
        tags.add(encoder.tag)
    assert len(tags) == 2


def mean_pooled(features, folder, changes):
    """The tiny BERT, laid out as all-MiniLM-L6-v2 is, with some settings of its files changed."""
    shutil.copytree(features.text, folder)
    (folder / "1_Pooling").mkdir()
    steps = [
        {"idx": n, "name": str(n), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for n, (kind, path) in enumerate([("Transformer", ""), ("Pooling", "1_Pooling")])
    ]
    (folder / "modules.json").write_text(json.dumps(steps))
    pooling = {"word_embedding_dimension": 32, "pooling_mode_mean_tokens": True}
    (folder / "1_Pooling/config.json").write_text(json.dumps(pooling))
    for name, settings in changes.items():
        before = json.loads((folder / name).read_text()) if (folder / name).exists() else {}
        (folder / name).write_text(json.dumps(before | settings))
    return str(folder)


@pytest.mark.parametrize(
    ("plain", "changes"),
    [
        (True, {}),
        (True, {"sentence_bert_config.json": {"max_seq_length": 9, "do_lower_case": False}}),
        (True, {"tokenizer_config.json": {"do_lower_case": False, "model_max_length": 12}}),
        (False, {"config.json": {"hidden_act": "relu"}}),
        (
            False,
            {"1_Pooling/config.json": {"pooling_mode_mean_tokens": False, "pooling_mode_cls_token": True}},
        ),
        (False, {"config_sentence_transformers.json": {"prompts": {"query": "find "}}}),
    ],
)
def test_a_bert_gives_the_vectors_of_sentence_transformers_by_either_path(features, tmp_path, plain, changes):
    from sentence_transformers import SentenceTransformer

    folder = mean_pooled(features, tmp_path / "model", changes)
    texts = [*TEXTS, "", " Café\tau lait ", "考拉 [SEP] gum", "long " * 50]
    assert is_plain_bert(resolve(folder)) == plain
    theirs = SentenceTransformer(folder, device="cpu").encode_query(texts, convert_to_tensor=True)
    assert_same(TextEncoder(folder, "fp32").sentences(texts), theirs)


def test_weights_may_be_split_over_files(features, tmp_path):
    folder = shutil.copytree(features.vision, tmp_path / "model", ignore=shutil.ignore_patterns("model.*"))
    hf.AutoModel.from_pretrained(features.vision).save_pretrained(folder, max_shard_size="50KB")
    split, whole = (PictureEncoder(str(name), "fp32") for name in (folder, features.vision))
    assert len(split.pretrained.weight_files) > 1
    np.testing.assert_array_equal(split.phrases(TEXTS), whole.phrases(TEXTS))


def test_a_picture_and_a_question_are_encoded_without_importing_transformers(features):
    code = f"""
import sys
from PIL import Image
from akgp.encoders.pictures import PictureEncoder
from akgp.encoders.texts import TextEncoder
pictures = PictureEncoder({features.vision!r}, "auto")
assert list(pictures.encode_pictures(["a"], lambda _: Image.new("RGB", (9, 9)), crops=False))
assert list(TextEncoder({features.text!r}, "auto").encode(["koala"], 4))
assert "transformers" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_threads_share_an_encoder(features):
    groups = [[f"word {thread} {'a' * n}" for n in range(20)] + ["shared"] for thread in range(8)]
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(TextEncoder(features.text, "fp32").sentences, groups))
    alone = TextEncoder(features.text, "fp32").encode([text for group in groups for text in group], 0)
    np.testing.assert_allclose(np.concatenate(found).ravel(), np.frombuffer(b"".join(alone), "f2"), atol=2e-3)


def test_a_picture_encoder_of_another_family_is_refused(features):
    with pytest.raises(InputError, match="must be a SigLIP model"):
        PictureEncoder(features.text, "fp32")


def test_pickled_weights_are_refused(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    torch.save({}, tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="no safetensors weights"):
        resolve(str(tmp_path))


def test_a_model_that_cannot_be_downloaded_is_a_passing_fault(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(UnavailableError, match="Could not download the model akgp/absent"):
        resolve("akgp/absent")


def test_the_default_picture_encoder_is_given_the_tokens_that_transformers_makes():
    pretrained = resolve(FeatureConfig().vision)
    texts = [*TEXTS, "", " café\tau  lait\n", "考拉 <b>gum</b> 😀", "long " * 90]
    theirs = hf.AutoTokenizer.from_pretrained(pretrained.folder)
    expected = theirs(texts, padding="max_length", truncation=True, max_length=64).input_ids
    *found, spelt_out = padding_tokenizer(pretrained, 64)([*texts, "<eos>"])
    assert found == expected and spelt_out.count(theirs.eos_token_id) == 1


@pytest.mark.parametrize("batch_tokens", [256, 65536])
def test_a_text_has_one_vector_whatever_else_is_in_its_batch(features, monkeypatch, batch_tokens):
    encoder, random = TextEncoder(features.text, "fp32"), np.random.default_rng(0)
    monkeypatch.setitem(BATCH_TOKENS, encoder.runtime.frozen_device.type, batch_tokens)
    texts = [" ".join(random.choice(TEXTS, size=random.integers(1, 5))) for _ in range(60)]
    for text, together in zip(texts, encoder.encode(texts, kept_tokens=4), strict=True):
        [alone] = encoder.encode([text], kept_tokens=4)
        np.testing.assert_allclose(np.frombuffer(together, "f2"), np.frombuffer(alone, "f2"), atol=2e-3)
