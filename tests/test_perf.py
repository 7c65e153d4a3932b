"""The speed cases run and agree with their peers. No time is checked here."""

import json
import subprocess
import sys
from pathlib import Path

import pytest


def test_cases_print_their_rows_as_json():
    command = [sys.executable, "-m", "perf", "retrieve", "ingest", "--smoke", "--json"]
    rows = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]))
    assert [row["case"] for row in rows] == ["retrieve", "ingest"]
    assert [row["ratio"] for row in rows] == [pytest.approx(row["peer"] / row["ours"]) for row in rows]
