import random
from dataclasses import asdict, replace
from itertools import pairwise

import pytest

from akgp.datasets.dataset import Dataset, write_dataset
from akgp.datasets.example import Example, Part, Task
from akgp.evaluation.scorers import scorer_of
from akgp.hashing import hash_bytes
from akgp.knowledge.entity import Entity
from akgp.knowledge.fact import Fact
from akgp.knowledge.snapshot import snapshot_from_facts
from akgp.reports.ablation import REMOVALS, STEPS
from akgp.retrieval import perception
from akgp.runs.execution import cross_validate, execute
from akgp.runs.fitting import setup_of
from akgp.runs.identity import run_id
from akgp.runs.run import RunStore
from akgp.systems.settings import Settings
from akgp.systems.variants import VARIANTS, Need
from akgp.training.checkpoint import Checkpoint
from tests.backbones.tiny import tiny_backbone
from tests.datasets.toy import FRUITS, TOY_FACTS, square, toy_dataset

PLAIN = [name for name, variant in VARIANTS.items() if Need.BACKBONE not in variant.needs]
ABLATED = {*STEPS, *REMOVALS} - {
    "head",
    "no-memory",
    "full",
}  # each lies between those that are tested quickly
SHAPES = {
    "answer": (Task.ANSWER, 1),
    "label": (Task.LABEL, 1),
    "pairs": (Task.LABEL, 2),
    "caption": (Task.CAPTION, 1),
}


@pytest.fixture(scope="module", params=SHAPES)
def dataset(request, tmp_path_factory):
    return toy_dataset(tmp_path_factory.mktemp("shape") / "dataset", *SHAPES[request.param])


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    return tiny_backbone(tmp_path_factory.mktemp("backbone"), "smolvlm")


def asked_again(run, spec):
    """The stored run's answers to its test examples, given only their files and text."""
    dataset = Dataset(spec.dataset)
    test = dataset.examples(Part.TEST)
    system = spec.build(setup_of(spec))
    system.load(run.folder)
    predictions = system.predict([example.query for example in test], dataset.picture)
    return dict(zip([example.id for example in test], predictions, strict=True))


def rewritten(dataset, folder, change):
    examples = [change(example) for example in dataset.examples()]
    return write_dataset(
        folder, examples, dataset.picture_bytes, benchmark="custom", split="test", task=Task.ANSWER
    )


@pytest.mark.parametrize(
    "variant", [pytest.param(name, marks=[pytest.mark.exhaustive] * (name in ABLATED)) for name in PLAIN]
)
def test_every_variant_runs_on_every_task_and_its_stored_run_answers_alike(variant, dataset, spec_of, store):
    spec = spec_of(variant, dataset)
    run = execute(spec, store)
    predictions = run.predictions()
    assert list(predictions) == [example.id for example in dataset.examples(Part.TEST)]
    assert all(0 <= p.confidence <= 1 and p.abstained == (p.confidence < 0.5) for p in predictions.values())
    assert {p.answer for p in predictions.values()} <= set(
        dataset.manifest.labels
    ) or not dataset.manifest.labels
    stages = [point.stage for point in run.record.curve]
    assert stages == sorted(stages, reverse=True) and stages.count("finetune") == 2 * (variant != "lookup")
    if variant != "oracle":
        assert asked_again(run, spec) == predictions


@pytest.mark.parametrize("variant", ["backbone", "full", "generative", "generative-no-graph"])
def test_variants_with_a_backbone(variant, dataset, backbone, spec_of, store):
    spec = spec_of(variant, dataset, backbone=backbone, epochs=1)
    run = execute(spec, store)
    assert any("smolvlm" in tag for tag in run.record.lineage.models)
    assert asked_again(run, spec) == run.predictions()


@pytest.mark.parametrize("variant", ["lookup", "baseline", "no-graph", "full"])
def test_one_table_mixes_choices_verdicts_and_pairs_of_pictures(variant, spec_of, store, tmp_path):
    files = {hash_bytes(file): file for file in (square(colour, n) for colour in FRUITS for n in (8, 9))}
    entities = [Entity(c, c, (), tuple(hash_bytes(square(c, n)) for n in (8, 9))) for c in FRUITS]
    catalogue = snapshot_from_facts(TOY_FACTS, tmp_path / "catalogue", entities=entities, pictures=files)

    def mixed(example):
        return [
            replace(example, choices=(example.answers[0], "stone")),
            replace(example, text=f"Is it {example.answers[0]}?", answers=("yes",)),
            replace(example, text="Do they match?", answers=("yes",), pictures=example.pictures * 2),
        ][int(example.id) % 3]

    dataset = rewritten(Dataset(spec_of("full").dataset), tmp_path / "mixed", mixed)
    spec = spec_of(variant, dataset, catalogue)
    run = execute(spec, store)
    predictions, test = run.predictions(), dataset.examples(Part.TEST)
    assert all(predictions[e.id].answer in e.choices for e in test if e.choices)
    assert variant == "lookup" or all(
        predictions[e.id].answer in ("yes", "no") for e in test if not e.choices
    )
    assert asked_again(run, spec) == predictions


def test_full_learns_the_toy_task_and_cites_the_snapshots_facts(spec_of, store):
    spec = spec_of("full", epochs=30, batch_size=8)
    predictions, dataset = execute(spec, store).predictions(), Dataset(spec.dataset)
    test = dataset.examples(Part.TEST)
    assert scorer_of(dataset).score(test, [[predictions[e.id].answer] for e in test]).headline >= 75
    cited = {fact for p in predictions.values() for path in p.evidence for fact in path.facts}
    assert cited and cited <= set(TOY_FACTS)


def test_every_setting_is_read_by_some_variant():
    read = [variant.settings_read(Settings()) for variant in VARIANTS.values()]
    for section, values in Settings().model_dump().items():
        assert {key for own in read for key in own.get(section, ())} == set(values)


def test_each_step_and_each_removal_changes_one_thing():
    for pair in [*pairwise(STEPS), *(("full", variant) for variant in REMOVALS)]:
        first, second = (asdict(VARIANTS[variant].design).items() for variant in pair)
        assert len(first - second) == 1, pair


@pytest.mark.parametrize("variant", [name for name in REMOVALS if name in PLAIN])
def test_removing_a_part_changes_the_predictions(variant, spec_of, store):
    assert execute(spec_of(variant), store).predictions() != execute(spec_of("full"), store).predictions()


def test_a_backbone_that_saw_the_training_rows_is_asked_only_about_new_ones(
    backbone, spec_of, store, monkeypatch
):
    asked, replies = [], perception.backbone_replies
    monkeypatch.setattr(
        perception,
        "backbone_replies",
        lambda config, queries, *rest: asked.extend(queries) or replies(config, queries, *rest),
    )
    spec = spec_of("full", backbone=backbone, epochs=1, backbone_saw_rows=True)
    run = execute(spec, store)
    assert asked == [example.query for example in Dataset(spec.dataset).examples(Part.TEST)]
    assert asked_again(run, spec) == run.predictions()
    assert run.predictions() != execute(spec_of("no-backbone", epochs=1), store).predictions()


def test_an_answer_is_learnt_from_rows_without_pictures(spec_of, store, tmp_path):
    whole = Dataset(spec_of("full").dataset)
    rows = [Example(f"u{n}", Part.TRAIN, (f"gone{n}",), "Who grew it?", ("a farmer",), "") for n in range(3)]
    examples = [replace(e, text="Who grew it?") if e.part == Part.TEST else e for e in whole.examples()]
    options = {"benchmark": "custom", "split": "test", "task": Task.ANSWER, "unpictured": rows}
    dataset = write_dataset(tmp_path / "partly", examples, whole.picture_bytes, **options)
    assert dataset.unpictured == rows
    predictions = execute(spec_of("no-graph", dataset), store).predictions().values()
    assert all("a farmer" in (p.answer, *p.alternatives) for p in predictions)


def test_no_graph_reads_no_fact(spec_of, store):
    assert not any(p.evidence for p in execute(spec_of("no-graph"), store).predictions().values())


def test_no_image_answers_by_the_text_alone(spec_of, store):
    spec = spec_of("no-image")
    predictions = execute(spec, store).predictions()
    by_text = {(e.text, predictions[e.id]) for e in Dataset(spec.dataset).examples(Part.TEST)}
    assert len(by_text) == 2


@pytest.mark.parametrize("variant", ["baseline", "full", "krisp", "paper"])
def test_only_pictures_and_text_of_test_examples_reach_a_prediction(variant, spec_of, store, tmp_path):
    spec, rng = spec_of(variant), random.Random(0)

    def scramble(example):
        noise = f"{rng.random():.8f}"
        fields = {"id": noise, "answers": (noise,), "group": noise, "category": noise}
        support = (Fact(noise, "is a", "fruit"),)
        return replace(example, **fields, support=support) if example.part == Part.TEST else example

    scrambled = rewritten(Dataset(spec.dataset), tmp_path / "scrambled", scramble)
    first, second = (execute(s, store).predictions() for s in (spec, spec_of(variant, scrambled)))
    assert list(first) != list(second)
    assert list(first.values()) == list(second.values())


def test_a_seed_decides_the_predictions(spec_of, tmp_path):
    first, again, other = (
        execute(spec_of("full", seed=seed), RunStore(tmp_path / str(n))).predictions()
        for n, seed in enumerate([1, 1, 2])
    )
    assert first == again != other


@pytest.mark.parametrize("variant", ["full", "paper"])
@pytest.mark.parametrize("killed_after", [1, 3])
def test_a_killed_run_resumes_and_ends_as_a_whole_one(
    variant, killed_after, spec_of, store, tmp_path, monkeypatch
):
    spec = spec_of(variant, epochs=4)
    whole = execute(spec, RunStore(tmp_path / "whole"))
    save, saved = Checkpoint.save, []

    def save_then_die(self, path):
        save(self, path)
        saved.append(len(self.progress.curve))
        if len(saved) == killed_after:
            raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "save", save_then_die)
    with pytest.raises(KeyboardInterrupt):
        execute(spec, store)
    assert list(store) == []
    resumed = execute(spec, store)
    assert saved == list(range(1, 5 + (variant == "paper")))
    assert (resumed.record.curve, resumed.predictions()) == (whole.record.curve, whole.predictions())


def test_a_run_is_named_by_what_decides_it(spec_of, tmp_path):
    other = snapshot_from_facts(TOY_FACTS[1:], tmp_path / "other")
    specs = [
        spec_of("full"),
        spec_of("full", seed=1),
        spec_of("full", learning_rate=0.5),
        spec_of("full", snapshot=other),
        spec_of("alignment"),
    ]
    assert len(set(map(run_id, specs))) == len(specs)
    assert run_id(spec_of("baseline")) == run_id(spec_of("baseline", snapshot=other, backbone="never/read"))


def test_cross_validation_reads_no_test_example(spec_of, tmp_path):
    spec = spec_of("full")

    def spoil(example):
        return replace(example, text="spoilt", answers=("x",)) if example.part == Part.TEST else example

    spoilt = rewritten(Dataset(spec.dataset), tmp_path / "spoilt", spoil)
    assert cross_validate(spec, 2) == cross_validate(spec_of("full", spoilt), 2) > 0
