from functools import partial

import pytest

from akgp.errors import InputError
from akgp.store import mistakes
from akgp.store.answers import columns_of, examples_with_answers
from akgp.store.browsing import ExampleFilter, example_page
from akgp.store.ingest import sync
from akgp.store.queries import find_run
from tests.store.catalogue import PREDICTIONS, add_catalogue_run
from tests.store.filled import add_dataset, add_examples, add_run, add_snapshot, name_runs, question


def test_examples_are_filtered_and_paged_side_by_side(workspace):
    add_run(workspace, "full", 12 / 16)
    add_run(workspace, "baseline", 5 / 16)
    engine = sync(workspace)
    full, baseline = find_run(engine, "full"), find_run(engine, "baseline")

    def total(**where):
        return example_page(engine, full, baseline, ExampleFilter(**where)).total

    assert (total(), total(wrong=True), total(disagree=True), total(category="mood")) == (16, 4, 7, 8)
    assert (total(cause="retrieved but not used"), total(cause="not retrieved")) == (4, 0)
    assert (total(text="WHICH MOOD"), total(text="%"), total(wrong=True, disagree=True)) == (8, 0, 0)
    assert columns_of(engine, full)["category"] == ["fruit", "mood"]

    pages = [example_page(engine, full, baseline, page=page, size=6) for page in range(4)]
    items = [item for page in pages for item in page.items]
    assert [len(page.items) for page in pages] == [6, 6, 4, 0]
    assert [item.example for item in items] == [example for example, _ in examples_with_answers(engine, full)]
    assert (sum(i.answer.credit for i in items), sum(i.other.credit for i in items)) == (12, 5)
    assert all(item.answer.evidence and not item.other.evidence for item in items)
    assert example_page(engine, full).items[0].other is None


def test_answers_that_differ_only_in_case_do_not_disagree(workspace):
    run = partial(add_run, workspace, dataset=add_examples(workspace, [question(i, "cat") for i in range(2)]))
    run("full", answers={"0": "cat", "1": "cat"})
    run("baseline", answers={"0": "Cat.", "1": "dog"})
    engine = sync(workspace)
    page = example_page(
        engine, find_run(engine, "full"), find_run(engine, "baseline"), ExampleFilter(disagree=True)
    )
    assert [item.other.text for item in page.items] == ["dog"]


def test_runs_are_found_by_name_or_by_the_start_of_their_id(workspace):
    with pytest.raises(InputError, match="dvc repro"):
        find_run(sync(workspace))
    other = add_snapshot(workspace, [("a", "is", "b")])
    named = {
        "baseline": add_run(workspace, "baseline"),
        "full@toy": add_run(workspace, "full"),
        "full@toy:1": add_run(workspace, "full", seed=1),
        "custom/full@other": add_run(workspace, "full", snapshot=other, graph="other"),
        "fvqa-0/krisp": add_run(
            workspace, "krisp", dataset=add_dataset(workspace, benchmark="fvqa", split="0")
        ),
    }
    name_runs(workspace, named.values())
    unnamed = add_run(workspace, "baseline", learning_rate=0.1)
    add_run(workspace, "gkn", learning_rate=0.1)
    newest = [add_run(workspace, "gkn", seed=seed) for seed in (0, 1)]
    engine = sync(workspace)

    expected = named | {unnamed.record.id[:6]: unnamed, "gkn": newest[0], None: named["full@toy"]}
    assert {name: find_run(engine, name).id for name in expected} == {
        name: run.record.id for name, run in expected.items()
    }
    with pytest.raises(InputError, match="custom-test/full@other, custom-test/full@toy"):
        find_run(engine, "full")
    for unknown in ("ful", "", unnamed.record.id[:2]):
        with pytest.raises(InputError, match=r"no run .* one of: .*baseline"):
            find_run(engine, unknown)


def test_entities_columns_and_declined_answers_are_stored_and_found(workspace):
    add_catalogue_run(workspace)
    engine = sync(workspace)
    run = find_run(engine)

    def found(**where):
        return "".join(
            item.example.id for item in example_page(engine, run, where=ExampleFilter(**where)).items
        )

    assert (found(declined=True), found(example_id="c"), found(entity="T1"), found(entity="chile")) == (
        "b",
        "c",
        "ab",
        "c",
    )
    assert (found(column=("aisle", "north")), found(column=("entity", "saw"))) == ("ab", "b")
    assert columns_of(engine, run) == {
        "category": ["origin"],
        "entity": ["T1", "saw"],
        "aisle": ["north", "south"],
    }
    shown = {i.example.id: i.answer for i in example_page(engine, run).items}
    assert {name: (a.text, a.evidence, a.recognised, a.reason) for name, a in shown.items()} == {
        name: (p.answer, p.evidence, p.recognised, p.reason) for name, p in PREDICTIONS.items()
    }
    assert [answer.form for _, answer in examples_with_answers(engine, run)] == ["Japan", "Japan", "Chile"]
    assert [(example.id, answer.reason) for example, answer in mistakes.declined(engine, run)] == [
        ("b", "near tie")
    ]
    assert mistakes.confusions(engine, run) == [("T2", "saw", "T1", "drill", ["b"])]
    assert run.validation == 75
