"""The speed cases' runner works. No time is checked here."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from akgp.cli import cli
from perf.commands import COMMANDS, NOT_TIMED


def test_cases_print_their_rows_as_json():
    command = [sys.executable, "-m", "perf", "store", "--smoke", "--json"]
    rows = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]))
    assert {row["case"] for row in rows} == {"store"} and all(row["ours"] > 0 for row in rows)


def test_every_command_is_timed_or_has_a_reason_not_to_be():
    def names(group, start="akgp"):
        for name, command in group.commands.items():
            own = f"{start} {name}"
            yield from names(command, own) if hasattr(command, "commands") else [own]

    known = (*COMMANDS, *(f"akgp {name}" for name in NOT_TIMED))
    for name in names(typer.main.get_command(cli)):
        assert any(f"{line} ".startswith(f"{name} ") or name.startswith(f"{line} ") for line in known), name


@pytest.mark.exhaustive
def test_the_gpu_case_runs_on_a_processor_and_agrees_with_its_peers():
    command = [sys.executable, "-m", "perf", "gpu", "--smoke", "--json"]
    rows = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]))
    [whole] = [row for row in rows if not row["ratio"]]
    assert len(rows) == 7 and whole["size"].startswith("a whole run")


@pytest.mark.exhaustive
def test_the_scale_case_runs_and_a_grown_graph_shares_its_vectors():
    command = [sys.executable, "-m", "perf", "scale", "--smoke", "--json"]
    *_, grown = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]))
    assert "100 more facts" in grown["size"] and "were shared" in grown["note"]
