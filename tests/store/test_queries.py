import pytest

from akgp.errors import InputError
from akgp.store import queries
from akgp.store.ingest import sync
from akgp.store.queries import ExampleFilter, examples, find_run
from tests.store.filled import add_dataset, add_run, add_snapshot, name_runs


def test_examples_are_filtered_and_paged_side_by_side(workspace):
    add_run(workspace, "full", 12 / 16)
    add_run(workspace, "baseline", 5 / 16)
    engine = sync(workspace)
    full, baseline = find_run(engine, "full"), find_run(engine, "baseline")

    def total(**where):
        return examples(engine, full, baseline, ExampleFilter(**where)).total

    assert (total(), total(wrong=True), total(disagree=True), total(category="mood")) == (16, 4, 7, 8)
    assert (total(cause="retrieved but not used"), total(cause="not retrieved")) == (4, 0)
    assert (total(text="WHICH MOOD"), total(text="%"), total(wrong=True, disagree=True)) == (8, 0, 0)
    assert queries.categories(engine, full) == ["fruit", "mood"]

    pages = [examples(engine, full, baseline, page=page, size=6) for page in range(4)]
    items = [item for page in pages for item in page.items]
    assert [len(page.items) for page in pages] == [6, 6, 4, 0]
    assert [item.example for item in items] == queries.test_examples(engine, full)
    assert (sum(i.answer.credit for i in items), sum(i.other.credit for i in items)) == (12, 5)
    assert all(item.answer.evidence and not item.other.evidence for item in items)
    assert examples(engine, full).items[0].other is None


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
