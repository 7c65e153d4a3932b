import json

import pytest

from akgp.errors import InputError
from akgp.knowledge.readers.fvqa import read_facts
from tests.knowledge.sources import write


def read_one(tmp_path, head, relation, tail, surface=None, **others):
    entry = {"e1_label": head, "r": relation, "e2_label": tail, "surface": surface, **others}
    return "|".join(read_facts(write(tmp_path / "facts.json", json.dumps({"id": entry})))["id"])


@pytest.mark.parametrize(
    ("entry", "fact"),
    [
        (
            ("pen", "/r/UsedFor", "sign_form", "[[A pen]] is for [[signing a form]]."),
            "pen|used for|signing form",
        ),
        (("crab", "/r/AtLocation", "bay", "In [[the bay]] you find [[crabs]]"), "crab|at location|bay"),
        (
            ("Flying_disc", "transnbhd", "Category:Flying_disc", "[[ring]] is in [[Flying disc]]"),
            "ring|belongs to category|flying disc",
        ),
        (("Owl", "animal_class", "Category:Night_birds"), "owl|animal class|night birds"),
        (("ox", "big#f", "ant"), "ox|bigger than|ant"),
        (("ox", "heavy#f", "ant"), "ox|heavier than|ant"),
        (("ox", "large#f", "ant"), "ox|larger than|ant"),
        (("ox", "good#f", "ant"), "ox|better than|ant"),
        (("ox", "useful#f", "ant"), "ox|more useful than|ant"),
        (("ox", "busy#r", "ant"), "ox|less busy than|ant"),
    ],
)
def test_a_fact_is_put_in_the_words_of_its_sentence(tmp_path, entry, fact):
    assert read_one(tmp_path, *entry) == fact


@pytest.mark.parametrize(("flag", "relation"), [(True, "not has a"), (1, "not has a"), ("0", "has a")])
def test_a_negated_fact_stays_negated(tmp_path, flag, relation):
    assert read_one(tmp_path, "eel", "/r/HasA", "leg", isnegated=flag) == f"eel|{relation}|leg"


def test_another_json_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="not FVQA's fact file"):
        read_facts(write(tmp_path / "questions.json", '{"1": {"question": "What?"}}'))
