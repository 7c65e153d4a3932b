"""Every command of the two tutorials and of the Python page, as printed, with the real encoders.

Only the ports are changed. What the reader does in the browser is done through the same calls as the app's.
"""

import json
import os
import re
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from akgp.datasets.dataset import Dataset
from akgp.datasets.example import Part
from akgp.ratings.acceptance import Reviewer
from akgp.ratings.marks import Mark
from akgp.ratings.rejections import rejections
from akgp.ratings.studies import find_study
from akgp.ratings.worklist import Worklist
from akgp.store.database import open_store
from akgp.store.queries import find_run
from tests.backbones.stand_in import said, stand_in
from tests.flows.compose import Compose, wait_for
from tests.ratings.studies import rate_all
from tests.store.servers import free_port
from tests.workspace.project import SCRIPTS, Project

CLONE = Path(__file__).parents[1]
BACKBONE = "HuggingFaceTB/SmolVLM-500M-Instruct"
IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Test"), ("EMAIL", "test@localhost"))
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (CLONE / "docs" / page).read_text(), re.DOTALL)


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Terminal(ExitStack):
    """A reader's shell, which starts in an empty folder. Its servers stop when it closes."""

    def __init__(self, folder):
        super().__init__()
        env = {"AKGP": str(CLONE), "PREFECT_HOME": str(folder), "no_proxy": "127.0.0.1"}
        self.project = Project(folder, env=env | IDENTITY | {"PATH": f"{SCRIPTS}:{os.environ['PATH']}"})
        self.project.root.mkdir()
        self._printed = {}

    def follow(self, page, in_the_app, backbone=BACKBONE):
        script = "".join(blocks(page, "sh")).replace(BACKBONE, backbone)
        for port in ("8501", "8000", "4200"):
            script = re.sub(rf"(?<=[ :]){port}\b", str(free_port()), script)
        for line in script.splitlines():
            self.enter(line)
            if line.startswith("akgp app"):
                in_the_app(self.project.workspace)

    def enter(self, line):
        if line.startswith("export "):
            self.project.env.update([line.removeprefix("export ").split("=")])
        elif line.startswith("cd "):
            self.project.name = os.path.normpath(Path(self.project.name, line.removeprefix("cd ")))
        elif line.endswith("&"):
            self._serve(line.removesuffix("&"))
        else:
            self._printed[line] = self.project.run("sh", "-c", line)

    def printed(self, words):
        """By the last run of the one command that holds these words."""
        (output,) = (output for line, output in self._printed.items() if words in line)
        return output

    def _serve(self, line):
        log = self.enter_context((self.project.folder / "servers.log").open("a"))
        server = self.project.start("sh", "-c", f"exec {line}", stdout=log, start_new_session=True)
        self.callback(Compose.kill, server)
        if port := re.search(r"--port (\d+)", line):
            wait_for(lambda: server.poll() is not None or listening(int(port[1])), line)
        assert server.poll() is None, Path(log.name).read_text()


def correct_the_guitar(workspace):
    """Rate every answer as correct but `mexico`, then accept the one fix that Review lists."""
    engine = open_store(workspace.database_url)
    study = find_study(engine, "pilot")
    worklist = Worklist(engine, study.id, "me")
    while card := worklist.next_card():
        marks = [Mark(answer != "mexico", True) for answer in card.answers]
        worklist.rate(card.item, marks, right_answer="Spain" if "mexico" in card.answers else "")
    (rejected,) = rejections(engine, study, system=1)
    run = find_run(engine, study.runs[1])
    examples = {e.id: e for e in Dataset(workspace.dataset(run.dataset_id)).examples(Part.TEST)}
    fact = "electric guitar", "made in", rejected.right_answers[0]
    Reviewer(workspace, run, None).accept_fact(examples[rejected.example_id], *fact)


def copy_the_first_fact(request):
    """A model that knows nothing about the shop, and can read."""
    fact = re.search(r": (.+)", request.text)
    return said(fact[1] if fact else "China")


@pytest.mark.parametrize("backbone", ["openai:reader", pytest.param(BACKBONE, marks=pytest.mark.exhaustive)])
def test_from_a_catalogue_to_a_service(tmp_path, monkeypatch, backbone):
    with stand_in(monkeypatch) as endpoint, Terminal(tmp_path) as terminal:
        endpoint.respond = copy_the_first_fact
        terminal.follow("tutorial.md", correct_the_guitar, backbone)
    rows = {row["variant"]: row for row in terminal.project.leaderboard()}

    assert terminal.printed("cheaper").startswith("yes ")
    assert "electric guitar price (EUR) 450" in terminal.printed("cheaper")
    assert terminal.printed("bicycle").startswith("DECLINED: picture not recognised.")
    assert "Mexico" in terminal.printed("akgp explain")
    assert "flipped" in terminal.printed("dvc repro")
    assert rows.keys() == {"backbone", "prompted", "no-graph", "lookup", "full"}
    assert all(rows[variant]["gain_over_no_graph"]["low"] > 0 for variant in ("prompted", "full"))
    assert rows["full"]["set_apart"] == 1
    assert json.loads(terminal.printed("curl"))["answer"] == "Spain"
    for sample in blocks("tutorial.md", "csv"):
        assert any(
            set(sample.splitlines()) <= set(table.read_text().splitlines())
            for table in terminal.project.root.parent.glob("data/*.csv")
        )

    terminal.enter("cd ..")
    printed = terminal.project.run(sys.executable, "-c", "".join(blocks("python.md", "python")))
    assert printed == "".join(blocks("python.md", "text"))


def approve_all(workspace):
    engine = open_store(workspace.database_url)
    rate_all(engine, find_study(engine, "pilot"), "me", lambda card: [Mark(True, True)] * len(card.answers))


@pytest.mark.exhaustive
def test_train_compare_and_schedule(tmp_path):
    with Terminal(tmp_path) as terminal:
        terminal.follow("training.md", approve_all)
    project = terminal.project

    assert "leopard eats antelope" in terminal.printed("akgp ask")
    assert re.search(r"What helps\n.*\nnot in the graph", terminal.printed("akgp explain"))
    assert "Significant at 95%" in terminal.printed("akgp compare full")
    assert "rat eats scraps" in terminal.printed("akgp compare full")
    scores = {row["variant"]: row["score"] for row in project.leaderboard()}
    assert scores["other-model"] == 10 and scores["full"] >= scores["baseline"] + 50
    assert {"report.md", "table1.tex", "table3.tex"} <= {f.name for f in (project.root / "report").iterdir()}
    assert re.search(r"full@default & 100\.0", (project.root / "report/table3.tex").read_text())
    assert "finished successfully" in terminal.printed("prefect deployment run")
