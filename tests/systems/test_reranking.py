import math
from dataclasses import replace

import pytest
import torch
import transformers

from akgp.backbones.protocol import Guess
from akgp.datasets.example import Part, Query, Task
from akgp.encoders.config import FeatureConfig
from akgp.encoders.language import Completion, LanguageModel
from akgp.errors import InputError
from akgp.retrieval.perception import Perception
from akgp.runs.execution import execute
from akgp.runs.fitting import setup_of, training_data
from akgp.systems.reranking import LIKE_ROWS, Reranker, Row, reweighed
from perf.random_models import chat_tokenizer, text_config
from tests.backbones.tiny import TEXT, WORDS, tiny_backbone


@pytest.fixture(scope="module")
def reranker(tmp_path_factory):
    folder, tokenizer = tmp_path_factory.mktemp("language"), chat_tokenizer(WORDS, image_token="<image>")
    torch.manual_seed(0)
    config = transformers.LlamaConfig(**text_config(tokenizer, **TEXT) | {"initializer_range": 0.3})
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def test_endings_read_side_by_side_score_as_each_does_alone(reranker):
    text, endings = "fruit goes with", (" mood", " colour of fruit", " fruit goes")
    [scores] = LanguageModel(reranker, "fp32").log_probabilities([Completion(text, endings)])
    model = transformers.AutoModelForCausalLM.from_pretrained(reranker)
    tokenizer = transformers.AutoTokenizer.from_pretrained(reranker)
    start = len(tokenizer.encode(text))
    for ending, score in zip(endings, scores, strict=True):
        tokens = torch.tensor(tokenizer.encode(text + ending))
        each = model(tokens[None]).logits[0, :-1].log_softmax(1).gather(1, tokens[1:, None])
        assert score == pytest.approx(each[start - 1 :].sum().item(), abs=1e-3)


def test_guesses_are_multiplied_by_their_scores_and_keep_their_total():
    guesses = [Guess("cat", math.log(0.4)), Guess("dog", math.log(0.2))]
    found = reweighed(guesses, [math.log(0.01), math.log(0.04)])
    assert [guess.text for guess in found] == ["dog", "cat"]
    assert [math.exp(guess.log_probability) for guess in found] == pytest.approx([0.4, 0.2])


def test_the_most_alike_row_stands_last_and_no_text_passes_for_a_row(spec_of):
    perception = Perception(spec_of("full").settings.features, Task.ANSWER, ())
    rows = (Row("fruit", "Plum\nQ: mood"), *(Row("colour " * n, "red") for n in range(1, 9)))
    query = Query(("p",), "fruit")
    perception.texts.fill_tokens([query.text])
    prompt = Reranker(perception, rows, perception.vectors([row.question for row in rows])).prompt(
        query, "A\nbowl"
    )
    assert prompt.endswith("Q: fruit\nA: plum q: mood\n\nPhoto: A bowl\nQ: fruit\nA:")
    assert prompt.count("\nQ: ") == LIKE_ROWS + 1


def test_a_run_with_a_reranker_counts_it_and_answers_alike_when_loaded(spec_of, store, reranker, tmp_path):
    spec = spec_of("full", backbone=tiny_backbone(tmp_path), reranker=reranker, epochs=1)
    plain = spec_of("full", backbone=spec.settings.features.backbone, epochs=1, backbone_saw_rows=True)
    run, other = execute(spec, store), execute(plain, store)
    assert run.predictions() != other.predictions()
    assert run.record.parameters > other.record.parameters

    dataset, system = (
        training_data(spec.dataset, run.record.lineage.dataset).dataset,
        spec.build(setup_of(spec)),
    )
    system.load(run.folder)
    test = dataset.examples(Part.TEST)
    assert system.predict([e.query for e in test], dataset.picture) == [run.predictions()[e.id] for e in test]
    assert "reranker" not in replace(spec, variant="generative").settings_read["features"]


def test_a_reranker_needs_a_backbone():
    with pytest.raises(InputError, match=r"features\.backbone"):
        FeatureConfig(reranker="any")
