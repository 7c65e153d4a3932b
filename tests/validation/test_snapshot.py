import pytest

from akgp.errors import InputError
from akgp.knowledge.config import GraphConfig
from akgp.validation.snapshot import MAX_LENGTH, build_snapshot
from tests.knowledge.sources import spreadsheet, write

GOOD = ("dog", "is a", "pet")


def build(tmp_path, facts, *others, **settings):
    sources = (write(tmp_path / "facts.csv", spreadsheet(facts)), *others)
    return build_snapshot(
        GraphConfig(sources=sources, **settings), tmp_path / "out", tmp_path / "report.html"
    )


def test_ids_with_no_label_table_are_noted_and_kept(tmp_path):
    assert build(tmp_path, [GOOD, ("Q1", "P1", "Q2")]).manifest.facts == 2
    assert "4 of 5 expectations met" in (tmp_path / "report.html").read_text()
    with pytest.raises(InputError, match="exists already"):
        build(tmp_path, [GOOD])


def test_each_bad_row_is_named_and_no_snapshot_is_written(tmp_path):
    labels = write(tmp_path / "a-labels.csv", "id,label\nE1,cat\n")
    facts = [GOOD, ("E1", "is a", " _ "), ("E1", "says", "x" * (MAX_LENGTH + 1)), ("E1", "eats", "E22")]
    with pytest.raises(InputError) as failure:
        build(tmp_path, facts, labels)
    for remedy, row in [("Fill the empty cell", 3), ("table of passages", 4), ("Add the id", 5)]:
        assert f"facts.csv, row {row}: 'cat'" in str(failure.value).partition(remedy)[2].splitlines()[1]
    assert (tmp_path / "report.html").exists()
    assert not (tmp_path / "out").exists()


def test_a_graph_with_no_facts_left_is_refused(tmp_path):
    with pytest.raises(InputError, match="The graph has facts"):
        build(tmp_path, [GOOD], skip_relations=["is a"])
