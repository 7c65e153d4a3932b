import math

import pytest
import torch
import transformers as hf
from PIL import Image

from akgp.backbones.answers import backbone_replies
from akgp.backbones.local.batches import in_batches
from akgp.backbones.local.general import GeneralRunner
from akgp.backbones.local.guesses import LEAST_LOG_PROBABILITY, as_reply
from akgp.backbones.local.pretrained import local_backbone, shared_backbone
from akgp.backbones.local.runner import MOST_PIXELS, one_tile
from akgp.backbones.local.spliced import SplicedRunner
from akgp.backbones.prompt import instructed, spoken
from akgp.backbones.protocol import Guess
from akgp.datasets.example import Query, Task
from akgp.encoders import cache
from akgp.encoders.config import FeatureConfig
from akgp.errors import InputError
from akgp.phrases import phrase_key
from akgp.pictures.opening import open_picture
from tests.backbones.tiny import tiny_backbone
from tests.datasets.toy import square
from tests.encoders.tiny import tiny_features

TEXTS = ["Which fruit goes with it?", "mood?", "Is <image> red, or <end_of_utterance>?"]


def backbone_answers(*arguments):
    return [reply.guesses for reply in backbone_replies(*arguments)]


def picture(name):
    return open_picture(square(name))


def queries(pictures=1):
    shown = [("red", "blue"), ("green", "red"), ("red", "blue")]
    return [Query(names[:pictures], text) for names, text in zip(shown, TEXTS, strict=True)]


@pytest.fixture(scope="module")
def configs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backbones")
    families = ("smolvlm", "llava", "gemma3")
    return {name: FeatureConfig(backbone=tiny_backbone(folder, name), precision="fp32") for name in families}


@pytest.fixture(autouse=True)
def cold(monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    shared_backbone.cache_clear()


def opened(config):
    backbone = local_backbone(config).untuned
    backbone.look(["red", "green", "blue"], picture)
    return backbone


def stock(backbone, config):
    """The general path over the model as transformers loads it."""
    model = hf.AutoModelForImageTextToText.from_pretrained(config.backbone, dtype=torch.float32)
    plain = GeneralRunner(model.to(backbone.device), backbone.processor)
    plain.look([], picture)
    return plain


@pytest.mark.parametrize(
    ("family", "pictures"), [("smolvlm", 1), ("smolvlm", 2), ("llava", 2), ("gemma3", 2)]
)
def test_greedy_answer_is_that_of_transformers_unbatched(configs, family, pictures):
    config = configs[family]
    answers = backbone_answers(config, queries(pictures), picture, Task.ANSWER)
    plain = stock(opened(config), config)
    for query, guesses in zip(queries(pictures), answers, strict=True):
        chat = plain.chat(instructed(query, Task.ANSWER, ()))
        inputs = plain.process([chat], [[picture(name) for name in query.pictures]]).to(plain.device)
        output = plain.model.generate(**inputs, max_new_tokens=16, do_sample=False)
        reply = plain.tokenizer.decode(output[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
        assert guesses[0].text == reply.strip() != ""
        assert len({phrase_key(guess.text) for guess in guesses}) == len(guesses)


@pytest.mark.parametrize(("family", "pictures"), [("smolvlm", 2), ("llava", 1)])
def test_fast_path_equals_the_general_one(configs, family, pictures):
    fast = opened(configs[family])
    plain = stock(fast, configs[family])
    assert isinstance(fast, SplicedRunner)
    prompts = queries(pictures)

    replies = [
        [fast.reply_tokens(text) for text in row] for row in (["a", "red lime"], ["joy", "x"], ["envy"])
    ]
    real = torch.tensor([[1, 1], [1, 1], [1, 0]], device=fast.device)
    ours, theirs = (backbone.log_probabilities(prompts, replies) * real for backbone in (fast, plain))
    assert torch.allclose(ours, theirs, atol=1e-3)

    # An early stop makes the first prompt finish before the others.
    fast.stops = plain.stops = {*fast.stops, *(r[0][1] for r in plain.continuations(prompts, 3, 2)[0])}
    ours, theirs = (backbone.continuations(prompts, 3, 6) for backbone in (fast, plain))
    assert len({max(len(tokens) for tokens, _ in row) for row in ours}) > 1
    for row, expected in zip(ours, theirs, strict=True):
        for (tokens, score), (whole, whole_score) in zip(row, expected, strict=True):
            abandoned = score < LEAST_LOG_PROBABILITY and tokens == whole[: len(tokens)]
            assert abandoned or (tokens, score) == (whole, pytest.approx(whole_score, abs=1e-3))


@pytest.mark.parametrize("precision", ["bf16", "auto"])
def test_lower_precision_keeps_the_probabilities(configs, precision):
    exact = configs["smolvlm"]
    labels = ("cherry", "lime", "joy")
    scores = [
        [
            dict(row)[label]
            for row in backbone_answers(config, queries(), picture, Task.LABEL, labels)
            for label in labels
        ]
        for config in (exact, exact.model_copy(update={"precision": precision}))
    ]
    assert scores[1] == pytest.approx(scores[0], abs=0.5)


@pytest.mark.parametrize("family", ["smolvlm", "gemma3"])
def test_labels_are_ranked_and_sum_to_one(configs, family):
    labels = ("contradiction", "entailment", "neutral")
    for guesses in backbone_answers(configs[family], queries(1) + queries(2), picture, Task.LABEL, labels):
        scores = [guess.log_probability for guess in guesses]
        assert sorted(guess.text for guess in guesses) == list(labels)
        assert scores == sorted(scores, reverse=True)
        assert sum(map(math.exp, scores)) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("family", ["smolvlm", "gemma3"])
def test_choices_are_scored_alike_alone_and_in_a_mixed_batch(configs, family):
    two, three = Query(("red",), "mood?", ("joy", "envy")), Query(("red",), "mood?", ("joy", "lime", "a, b"))
    runner = opened(configs[family])
    together = runner.guess([two, queries()[0], three], Task.ANSWER, ())
    for query, guesses in ((two, together[0]), (three, together[2])):
        assert sorted(guess.text for guess in guesses) == sorted(query.choices)
        assert sum(math.exp(guess.log_probability) for guess in guesses) == pytest.approx(1, abs=1e-5)
        assert dict(guesses) == pytest.approx(dict(runner.guess([query], Task.ANSWER, ())[0]), abs=1e-3)


def test_qwen_sees_a_large_photo_within_the_pixel_cap():
    as_published = hf.Qwen2VLImageProcessorPil(min_pixels=3136, max_pixels=12845056)
    grid = as_published([Image.new("RGB", (2000, 1500))], **one_tile(as_published))["image_grid_thw"][0]
    assert 0.8 * MOST_PIXELS < grid.prod() * as_published.patch_size**2 <= MOST_PIXELS


def test_each_picture_is_seen_once_and_answers_need_no_model_again(configs):
    seen = []
    config = configs["smolvlm"]

    def counted(name):
        seen.append(name)
        return picture(name)

    first = backbone_answers(config, queries(2) * 2, counted, Task.ANSWER)
    captions = backbone_answers(config, queries(1), counted, Task.CAPTION)
    assert sorted(seen) == ["blue", "green", "red"]
    assert [len(guesses) for guesses in captions] == [1, 1, 1]

    shared_backbone.cache_clear()
    assert backbone_answers(config, queries(2), counted, Task.ANSWER) == first[:3]
    assert "untuned" not in vars(local_backbone(config))


def test_a_job_cut_within_a_batch_ends_the_same(configs, monkeypatch):
    config = configs["smolvlm"].model_copy(update={"precision": "auto"})
    monkeypatch.setattr(cache, "SHARD_SECONDS", -1)
    whole = backbone_answers(config, queries(), picture, Task.ANSWER)
    shards = sorted(cache.cache_root().glob("backbone-answers-*/*.arrow"))
    assert len(shards) == 3
    shards[-1].unlink()
    assert backbone_answers(config, queries(), picture, Task.ANSWER) == whole


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU takes one batch at a time")
@pytest.mark.parametrize(("cores", "sizes"), [(2, [2, 1, 2, 1]), (8, [3, 3])])
def test_cores_share_the_prompts_where_there_are_enough_and_guess_as_one_does(configs, cores, sizes):
    backbone, prompts, before = opened(configs["smolvlm"]), queries(1) + queries(2), torch.get_num_threads()
    alone = {prompt: backbone.guess([prompt], Task.ANSWER, ())[0][0] for prompt in prompts}
    torch.set_num_threads(cores)
    try:
        batches = [batch for count in (1, 2) for batch in backbone.batches(queries(count))]
        guessed = list(backbone.guess_all(batches, Task.ANSWER, ()))
    finally:
        torch.set_num_threads(before)
    assert list(map(len, batches)) == sizes
    for batch, rows in zip(batches, guessed, strict=True):
        assert [row[0].text for row in rows] == [alone[prompt].text for prompt in batch]


def test_markup_in_a_question_stays_text(configs):
    backbone = opened(configs["smolvlm"])
    hostile, harmless = (backbone.chat(Query(("red",), text)) for text in (TEXTS[2], "Red?"))
    for token in ("<image>", "<end_of_utterance>"):
        assert hostile.count(token) == harmless.count(token) == 1


def test_a_missing_or_unfit_model_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"features\.backbone"):
        backbone_answers(FeatureConfig(), queries(), picture, Task.ANSWER)
    with pytest.raises(InputError, match="cannot be tuned"):
        local_backbone(FeatureConfig(backbone="openai:served"))
    with pytest.raises(InputError, match="tiny-bert"):
        backbone_answers(
            FeatureConfig(backbone=tiny_features(tmp_path).text), queries(), picture, Task.ANSWER
        )


def test_runners_up_differ_from_the_greedy_answer_and_each_other():
    others = [Guess("A dog", -1), Guess("cats", -3), Guess("Cat.", -2), Guess("", -1), Guess("Fox", -20)]
    reply = as_reply([Guess("Dogs.", -4), *others], queries()[0], Task.ANSWER, ())
    assert reply.guesses == (Guess("Dogs.", -4), Guess("Cat.", -2))


def test_only_verdicts_are_reworded():
    assert spoken(("False", "True")) == {"False": "no", "True": "yes"}
    for labels in (("neutral", "happy"), ("true", "entailment")):
        assert tuple(spoken(labels).values()) == labels


def test_batches_hold_each_prompt_once_and_never_mix_picture_counts():
    batches = list(in_batches(queries(2) + queries(1) * 2, 2))
    assert sorted((p for batch in batches for p in batch), key=repr) == sorted(
        queries(1) + queries(2), key=repr
    )
    assert [{len(prompt.pictures) for prompt in batch} for batch in batches] == [{1}, {1}, {2}, {2}]
