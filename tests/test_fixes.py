import pytest
from hypothesis import given
from hypothesis import strategies as st

from akgp.errors import InputError
from akgp.fixes import FIX_LIST, FIX_PICTURES, FactFix, Fixes, PictureFix, RowFix
from akgp.hashing import hash_bytes

ONE, TWO, THREE = (hash_bytes(bytes([i])) for i in range(3))
FACT = FactFix(graph="shop", entity="a1", relation="origin", value="Peru", question="From?", pictures=[ONE])
PICTURE = PictureFix(graph="other", entity="a1", picture=TWO, question="What?", pictures=[TWO])
ROW = RowFix(dataset="custom", question="Ripe?", pictures=[THREE], answer="no")
ALL = Fixes(facts=[FACT], pictures=[PICTURE], rows=[ROW])


@given(st.sampled_from(["no", "007", "1e3", "null", "=1+1", "a: b"]) | st.text().filter(lambda t: t.strip()))
def test_any_text_comes_back_as_it_was(tmp_path_factory, value):
    root = tmp_path_factory.getbasetemp()
    fact = FactFix(graph="g", entity="e", relation="r", value=f"{value}.", question=value, replace=False)
    fixes = Fixes(root=root, facts=[fact], pictures=[PICTURE], rows=[ROW])
    fixes.save()
    assert Fixes.load(root) == fixes


def test_a_fix_changes_only_its_own_graph_or_dataset(tmp_path):
    assert Fixes.load(tmp_path).fingerprint == ALL.for_graph("custom").fingerprint == ""
    assert list(ALL.for_graph("shop").each()) == [FACT]
    assert list(ALL.for_dataset("custom").each()) == [ROW]
    signed, changed = (Fixes(facts=[FACT.model_copy(update={key: "x"})]) for key in ("accepted", "value"))
    assert signed.fingerprint == ALL.for_graph("shop").fingerprint != changed.fingerprint


def test_a_fact_sets_its_question_apart_and_a_picture_every_question_about_it():
    assert ALL.gains_by_construction([ONE], "From?")
    assert not ALL.gains_by_construction([ONE], "How heavy?")
    assert ALL.gains_by_construction([ONE, TWO], "How heavy?")
    assert ALL.gains_by_construction([THREE], "How heavy?")


def test_a_changed_picture_is_refused(tmp_path):
    (tmp_path / FIX_PICTURES).mkdir(parents=True)
    (file := tmp_path / FIX_PICTURES / f"{ONE}.png").write_bytes(b"\0")
    assert Fixes.load(tmp_path).picture_file(ONE) == file
    file.write_bytes(b"other")
    with pytest.raises(InputError, match="missing or was changed"):
        Fixes.load(tmp_path).picture_file(ONE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("facts: [", "not valid YAML"),
        ("- a", "top"),
        ("facts:\n- {graph: g, entity: e, relation: r}", "facts 1 value"),
        ("pictures:\n- {graph: g, entity: e, picture: ../x}", "pictures 1 picture"),
    ],
)
def test_a_bad_entry_is_named(tmp_path, text, message):
    (tmp_path / FIX_LIST).parent.mkdir()
    (tmp_path / FIX_LIST).write_text(text)
    with pytest.raises(InputError, match=message):
        Fixes.load(tmp_path)


def test_a_withdrawn_fix_is_not_applied_and_its_questions_stay_apart():
    fact, picture, row = (fix.model_copy(update={"withdrawn": True}) for fix in ALL.each())
    fixes = Fixes(facts=[fact], pictures=[picture], rows=[row])
    applied = fixes.for_graph("shop"), fixes.for_graph("other"), fixes.for_dataset("custom")
    assert not any(each.fingerprint for each in applied) and not fixes.shown_pictures
    assert fixes.gains_by_construction([ONE], "From?") and fixes.gains_by_construction([TWO], "How heavy?")


def test_deleting_the_last_entry_under_a_heading_leaves_no_fix(tmp_path):
    (tmp_path / FIX_LIST).parent.mkdir()
    (tmp_path / FIX_LIST).write_text("facts:\nrows:\n")
    assert not Fixes.load(tmp_path).in_force
