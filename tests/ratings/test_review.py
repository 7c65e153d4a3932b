import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from akgp.errors import InputError
from akgp.fixes import FIX_PICTURES, Fixes
from akgp.ratings.acceptance import Reviewer, withdraw
from akgp.ratings.marks import Mark
from akgp.ratings.rejections import Rejection, rejections
from akgp.ratings.studies import studied_runs
from akgp.ratings.worklist import Worklist
from akgp.store.queries import find_run
from tests.knowledge.sources import build_files
from tests.ratings.shop import EXAMPLES, FILES, PHOTO, shop

STALE, CONFUSED, DECLINED, PAIR = EXAMPLES.values()


@pytest.fixture
def reviewer(tmp_path):
    workspace, engine, _ = shop(tmp_path)
    return Reviewer(workspace, find_run(engine, "full"), "lead@example.org")


def test_an_answer_is_rejected_by_half_its_raters_or_by_one_who_gives_another(tmp_path):
    _, engine, study = shop(tmp_path)
    rejecting = {STALE.text: "ab", CONFUSED.text: "a"}
    right_answers = {(STALE.text, "a"): "Chile", (STALE.text, "b"): "Peru", (STALE.text, "c"): "Peru"}
    right_answers[PAIR.text, "a"] = "No."  # which the system said too
    for rater in "abc":
        worklist = Worklist(engine, study.id, rater)
        while card := worklist.next_card():
            if card.text == DECLINED.text:
                worklist.skip(card.item, f"{rater} cannot tell", "a day" * (rater == "c"))
                continue
            marks = [Mark(rater not in rejecting.get(card.text, ""), True)] * len(card.answers)
            worklist.rate(card.item, marks, right_answer=right_answers.get((card.text, rater), ""))
    assert rejections(engine, study, system=1) == [
        Rejection("stale", 2, 3, ["Peru", "Chile"], []),
        Rejection("declined", 0, 0, ["a day"], [f"{rater} cannot tell" for rater in "abc"]),
    ]
    assert studied_runs(engine) == dict.fromkeys(study.runs, "pilot")


def test_each_kind_of_fix_is_written_once_with_its_question_and_pictures(reviewer, tmp_path):
    for entity, answer in (("Harbour", "yes"), ("moss", "no"), ("P2", "no")):
        reviewer.accept_fact(STALE, " poppy ", "made in", "Peru")
        reviewer.accept_picture(PAIR, entity, which=1)
        reviewer.accept_row(PAIR, answer)
    fixes = Fixes.load(tmp_path)
    [fact], [picture], [row] = fixes.facts, fixes.pictures, fixes.rows
    assert (fact.graph, fact.entity, fact.relation, fact.value) == ("toy", "P1", "made in", "Peru")
    assert fact.accepted.endswith(" lead@example.org")
    assert (picture.entity, picture.picture) == ("P2", PHOTO["P2"])
    assert (row.dataset, row.answer, row.prompt) == ("custom-test", "no", (PAIR.pictures, PAIR.text))
    assert [fixes.picture_file(name).read_bytes() for name in PAIR.pictures] == [
        FILES[n] for n in PAIR.pictures
    ]

    withdraw(reviewer.workspace, row)
    assert Fixes.load(tmp_path).in_force == [fact, picture]
    assert Fixes.load(tmp_path).gains_by_construction(PAIR.pictures[:1], "Stored runs may have learnt it")
    assert [file.stem for file in (tmp_path / FIX_PICTURES).iterdir()] == [PHOTO["P2"]]


def test_a_fact_remembers_the_value_of_the_sources_even_behind_an_earlier_fix(reviewer, tmp_path):
    reviewer.accept_fact(STALE, "P1", "Made In", "Peru")
    reviewer.accept_fact(STALE, "P1", "dries in", "2 hours")
    files = {"paints.csv": "id,name,made in\nP1,Poppy,Italy\nP2,Moss,Chile\n"}
    (built := tmp_path / "built").mkdir()
    fixed = build_files(built, files, fixes=Fixes.load(tmp_path))
    shutil.rmtree(folder := reviewer.workspace.snapshot(reviewer.snapshot_id))
    fixed.folder.rename(folder)
    replace(reviewer).accept_fact(STALE, "P1", "made in", "Mali")
    assert [fix.was for fix in Fixes.load(tmp_path).facts] == [("Italy",), (), ("Italy",)]


def test_fixes_accepted_at_once_are_all_kept(reviewer, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: reviewer.accept_fact(STALE, "P1", f"relation {i}", "value"), range(8)))
    assert len(Fixes.load(tmp_path).facts) == 8


def test_a_fix_that_could_not_be_taken_up_is_refused(reviewer, tmp_path):
    for message, accept in {
        "no entity “Fern”": lambda: reviewer.accept_picture(STALE, "Fern"),
        "id or name": lambda: reviewer.accept_fact(STALE, " ", "made in", "Peru"),
        "a relation and a value": lambda: reviewer.accept_fact(STALE, "P1", "made in", " "),
        "needs the right answer": lambda: reviewer.accept_row(STALE, ""),
    }.items():
        with pytest.raises(InputError, match=message):
            accept()
    (tmp_path / "params.yaml").write_text("{datasets: {other: {benchmark: demo}}, graphs: {}}")
    with pytest.raises(InputError, match="no graph"):
        reviewer.accept_fact(STALE, "P1", "made in", "Peru")
    with pytest.raises(InputError, match="no longer has the dataset"):
        reviewer.accept_row(STALE, "Peru")
    assert not (tmp_path / "fixes").exists()
