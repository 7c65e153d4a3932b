import csv
import io

import pytest
from typer.testing import CliRunner

from akgp.cli import cli
from akgp.errors import InputError
from akgp.ratings.invites import invite_with
from akgp.ratings.studies import find_study
from akgp.store.backup import backups
from akgp.store.database import open_store
from tests.ratings.studies import rate_all
from tests.store.filled import add_run, empty_workspace


def akgp(line):
    result = CliRunner().invoke(cli, line, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_study_from_start_to_end(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AKGP_APP_URL", "https://akgp.example.org/")
    workspace = empty_workspace(tmp_path)
    add_run(workspace, "baseline", 0.25)
    add_run(workspace, "full", 0.75)
    engine = open_store(workspace.database_url)

    assert "no study yet" in akgp("study list")
    assert "16 questions" in akgp("study create pilot baseline full --raters 2")
    assert backups(engine)
    assert "Nobody has rated yet" in akgp("study results pilot")
    study = find_study(engine, "pilot")

    address, _, token = akgp("invite create one --study pilot").strip().partition("?invite=")
    assert address == "https://akgp.example.org/"
    assert invite_with(engine, token).study_id == study.id
    rate_all(engine, study, "one")
    akgp("invite revoke one")
    assert "revoked" in akgp("invite list")

    assert "16 of 32" in akgp("study list")
    rows = list(csv.DictReader(io.StringIO(akgp("study results pilot --format csv"))))
    assert [float(row["Correctness (%)"]) for row in rows] == [25, 75, 50]
    assert r"\toprule" in akgp("study results pilot --format latex")
    assert len(akgp("study export pilot").splitlines()) == 1 + 2 * 16
    akgp("study close pilot")
    assert "closed" in akgp("study list")
    with pytest.raises(InputError, match="no study 'other'"):
        akgp("study results other")
