import pytest

from akgp.fixes import FIX_PICTURES, FactFix, Fixes, PictureFix
from akgp.hashing import hash_bytes
from tests.knowledge.sources import account, build_files, facts_by_id, picture, spreadsheet

FILES = {
    "tools.csv": "id,name,Made In,teeth,goes with\n1,Saw,Peru|Chad,2,2\n2,Saw,Peru,,\n3,Oman,,,\n",
    "words.csv": spreadsheet([("nails", "made of", "tin")]),
}


def fixed(tmp_path, *facts, **others):
    entries = [
        FactFix(graph="g", entity=e, relation=r, value=v, replace=replace) for e, r, v, replace in facts
    ]
    return build_files(tmp_path, FILES, fixes=Fixes(root=tmp_path, facts=entries, **others))


def values(snapshot, entity, relation):
    return {t for h, r, t in facts_by_id(snapshot) if (h, r) == (entity, relation)}


def test_a_fix_replaces_one_entity_s_values_and_a_later_fix_wins(tmp_path):
    snapshot = fixed(
        tmp_path,
        ("1", "made in", "Fiji", True),
        ("1", "made in", "Mali", True),
        ("1", "made in", "Oman", False),
    )
    assert (values(snapshot, "1", "made in"), values(snapshot, "2", "made in")) == (
        {"mali", "oman"},
        {"peru"},
    )
    assert snapshot.find("Chad") == []
    assert str(snapshot.origins(snapshot.search("Mali")[0])[0]) == "fixes.yaml, row 2"


def test_a_value_is_read_as_the_others_of_its_relation_are(tmp_path):
    snapshot = fixed(tmp_path, ("1", "teeth", "3", True), ("1", "goes with", "3", True))
    assert (values(snapshot, "1", "teeth"), values(snapshot, "1", "goes with")) == ({'"3"'}, {"3"})


def test_a_word_is_fixed_by_its_key_and_an_entity_that_is_gone_is_noted(tmp_path):
    snapshot = fixed(tmp_path, ("nail", "made of", "iron", True), ("9", "teeth", "4", True))
    assert (values(snapshot, "nail", "made of"), snapshot.find("9")) == ({"iron"}, [])
    assert "fixes about entities that are gone: 1" in account(snapshot)


def test_a_fix_adds_a_reference_picture(tmp_path):
    name = hash_bytes(picture(5))
    (tmp_path / FIX_PICTURES).mkdir(parents=True)
    (tmp_path / FIX_PICTURES / f"{name}.png").write_bytes(picture(5))
    snapshot = fixed(tmp_path, pictures=[PictureFix(graph="g", entity="2", picture=name)])
    assert snapshot.pictures == {snapshot.index_of("2"): (name,)}


@pytest.mark.parametrize(
    ("entity", "relation", "was", "expected"),
    [
        ("1", "made in", ["Chad", "Peru"], {"fiji"}),
        ("1", "made in", ["Peru", "Chad", "Mali"], {"fiji"}),
        ("1", "made in", ["Peru", "Mali"], {"peru", "chad"}),
        ("1", "goes with", ["Saw"], {"fiji"}),
        ("1", "goes with", ["Oman"], {"2"}),
        ("3", "made in", [], {"fiji"}),
        ("2", "made in", [], {"peru"}),
    ],
)
def test_a_fix_gives_way_once_the_sources_have_a_newer_value(tmp_path, entity, relation, was, expected):
    fix = FactFix(graph="g", entity=entity, relation=relation, value="Fiji", was=was)
    snapshot = build_files(tmp_path, FILES, fixes=Fixes(root=tmp_path, facts=[fix]))
    assert values(snapshot, entity, relation) == expected
    assert ("the sources have changed since" in account(snapshot)) == (expected != {"fiji"})
