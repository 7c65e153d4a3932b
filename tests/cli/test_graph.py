import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from akgp.cli.graph import graph
from akgp.errors import InputError
from akgp.knowledge.snapshot import snapshot_from_facts
from tests.knowledge.sources import conceptnet, spreadsheet, write


def run(*arguments):
    return CliRunner().invoke(graph, arguments, catch_exceptions=False).stdout


def test_build_describe_search_and_compare_outside_a_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "dump.csv", conceptnet([("dog", "is a", "pet"), ("dog", "desires", "bone")]))
    write(tmp_path / "ours.csv", spreadsheet([("Dog", "IsA", "pet"), ("cat", "IsA", "pet")]))
    assert "3 nodes, 2 facts, 2 relations" in run("build", "dump.csv", "--out", "old")
    run("build", "dump.csv", "ours.csv", "--skip-relation", "Desires", "--out", "new")
    assert (tmp_path / "new-validation.html").exists()

    info = json.loads(run("info", "new", "--json"))
    assert (info["nodes"], info["facts"], info["relations"]) == (3, 2, 1)
    assert "Read ours.csv (table: facts): 2 facts." in run("info", "new")
    assert run("search", "new", "dog") == "Dog | is a | pet  (dump.csv, row 1; ours.csv, row 2)\n"
    assert run("diff", "old", "new").splitlines() == [
        "- dog | desires | bone  (dump.csv, row 2)",
        "+ cat | is a | pet  (ours.csv, row 3)",
        "1 added, 1 removed",
    ]
    added = json.loads(run("diff", "old", "new", "--json"))["added"]
    assert added == [{"head": "cat", "relation": "is a", "tail": "pet"}]


def test_a_build_follows_stated_columns_and_says_how_it_read_each_file(tmp_path):
    write(tmp_path / "own.csv", "Animal,Verb,Food,Seen by\nheron,eats,eel,Ada\n")
    write(tmp_path / "plot.svg", "<svg/>")
    options = [f"--column={option}" for option in ("head=Animal", "relation=Verb", "tail=Food")]
    printed = run("build", str(tmp_path), *options, "--out", str(tmp_path / "out")).splitlines()
    assert printed[:5] == [
        "Read own.csv (table: facts): 1 fact.",
        "  Columns: head=animal, relation=verb, tail=food",
        "  Such as: heron | eats | eel",
        "  Left out: the column Seen by",
        f"Left out {tmp_path.name}/plot.svg: it is in none of the graph formats.",
    ]


def test_a_bad_option_is_an_input_error():
    with pytest.raises(InputError, match="--language"):
        run("build", "dump.csv", "--out", "out", "--language", "English")


def test_any_name_prints_whatever_the_locale(tmp_path):
    snapshot_from_facts([("café", "sells", "咖啡")], tmp_path / "graph")
    command = [Path(sys.executable).with_name("akgp"), "graph", "search", tmp_path / "graph", "caf"]
    assert "咖啡" in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"}).decode()
