"""A team's small project: a table of questions that only its facts can answer, and its workspace."""

import csv
import json
import os
import random
import shutil
import subprocess
import sysconfig
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest
import yaml
from filelock import FileLock

from akgp.runs.run import RunStore
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs
from akgp.workspace.params import merge
from tests.datasets.toy import square
from tests.encoders.tiny import tiny_features
from tests.workspace.warm import prefect_server, warm_scripts

SCRIPTS = Path(sysconfig.get_path("scripts"))
TRAIN, TEST = 48, 16
QUICK = {"baseline", "lookup", "no-graph", "full"}  # the variants of the default preset


def _word(rng):
    return "".join(rng.choice("bdgklmnprtvz") + rng.choice("aeiou") for _ in range(3))


_rng = random.Random(0)
DIETS = {_word(_rng): _word(_rng) for _ in range(TRAIN + TEST)}
"""Each animal eats its own food, so no test answer is seen in training."""


def write_table(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def write_facts(path, diets=DIETS):
    facts = [(animal, "eats", food) for animal, food in diets.items()]
    write_table(
        path, ("head", "relation", "tail"), [*facts, *((animal, "is a", "beast") for animal in diets)]
    )


def write_raw(folder):
    (folder / "pictures").mkdir(parents=True)
    rows = []
    for i, (animal, food) in enumerate(DIETS.items()):
        (folder / f"pictures/{i}.png").write_bytes(square(("red", "blue")[i % 2], i // 2))
        rows.append(
            (i, f"pictures/{i}.png", f"What does the {animal} eat?", food, "train" if i < TRAIN else "test")
        )
    write_table(folder / "questions.csv", ("id", "image", "question", "answer", "split"), rows)
    write_facts(folder / "facts.csv")


@dataclass
class Project:
    """Commands run as for a user who has no git identity.

    A warm project's `akgp` starts with the large libraries imported, and its flows share one Prefect server.
    """

    folder: Path
    name: str = "workspace"
    env: dict = field(default_factory=dict)
    activated: bool = False  # whether the environment's programs are on PATH
    warm: bool = True

    @classmethod
    def create(cls, folder, models):
        project = cls(folder, warm=False)
        write_raw(project.root / "raw")
        arguments = ["--benchmark", "custom=raw/questions.csv", "--graph", "raw/facts.csv"]
        project.log = project.run("akgp", "init", ".", *arguments)
        training = {"epochs": 6, "pretrain_examples": 32}
        project.edit({"features": tiny_features(models).model_dump(mode="json"), "training": training})
        with (project.root / ".gitignore").open("a") as ignored:
            ignored.write("/raw/\n")
        project.commit("Use tiny models")
        return project

    @property
    def root(self):
        return self.folder / self.name

    @property
    def workspace(self):
        return Workspace(self.root)

    @property
    def cold(self):
        """The project with each command started anew, exactly as a user's is."""
        return replace(self, warm=False)

    @property
    def caches(self):
        return {"AKGP_CACHE_DIR": str(self.folder / "cache"), "DVC_SITE_CACHE_DIR": str(self.folder / "dvc")}

    @property
    def environment(self):
        path = [*[SCRIPTS] * self.activated, *(p for p in os.get_exec_path() if not Path(p, "akgp").exists())]
        inherited = {key: value for key, value in os.environ.items() if not key.startswith(("GIT_", "AWS_"))}
        return {
            **inherited,
            **self.caches,
            **({"PREFECT_API_URL": prefect_server()} if self.warm else {}),
            "PATH": os.pathsep.join(map(str, [warm_scripts(), *path] if self.warm else path)),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "OMP_NUM_THREADS": "1",
            **self.env,
        }

    def start(self, program, *arguments, **options):
        scripts = warm_scripts() if self.warm and program == "akgp" else SCRIPTS
        command = [shutil.which(program, path=scripts) or program, *map(str, arguments)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options}
        return subprocess.Popen(command, cwd=self.root, env=self.environment, text=True, **options)

    def run(self, *command, fails=False):
        with self.start(*command) as process:
            try:
                output = process.communicate(timeout=600)[0]
            finally:
                process.kill()
        assert bool(process.returncode) == fails, output
        assert "Traceback" not in output, output
        return output

    def commit(self, message):
        self.run("git", "add", "--all")
        self.run("git", "-c", "user.name=Test", "-c", "user.email=test@localhost", "commit", "-m", message)

    def edit(self, changes):
        path = self.root / "params.yaml"
        path.write_text(yaml.safe_dump(merge(yaml.safe_load(path.read_text()), changes)))

    def copy(self, folder):
        for part in (self.name, "cache"):
            if (self.folder / part).exists():
                shutil.copytree(self.folder / part, folder / part, symlinks=True)
        return Project(folder)

    def clone(self, folder):
        """On another machine, as it were: its own cache, and no raw files."""
        self.run("git", "clone", ".", folder / "workspace")
        return Project(folder, env=self.env)

    def share(self, storage):
        """Push to a new git remote, which is returned, and to a DVC remote at `storage`."""
        origin = self.folder / "origin.git"
        self.run("dvc", "remote", "add", "--default", "storage", storage)
        self.run("dvc", "push")
        self.commit("Add a remote")
        self.run("git", "clone", "--bare", ".", origin)
        self.run("git", "remote", "add", "origin", origin)
        self.run("git", "push", "--set-upstream", "origin", "main")
        return Project(self.folder, origin.name, self.env)

    def enter(self, patch):
        """Make this the workspace and cache of calls in the test's own process."""
        patch.chdir(self.root)
        for name, value in self.caches.items():
            patch.setenv(name, value)

    def leaderboard(self):
        return json.loads(self.run("akgp", "leaderboard", "--json"))

    def runs(self):
        return {run.record.id: run for run in RunStore(self.workspace.runs)}

    def predictions(self):
        """Of the runs that params.yaml names, by variant."""
        runs = RunStore(Outputs(self.root).current("runs"))
        return {run.record.variant: run.predictions() for run in runs}

    def shards(self, kind=""):
        """Of the frozen models' features. The cache also holds pretrained weights, which are not those."""
        found = (self.folder / "cache").glob(f"{kind}*/*.arrow")
        return {shard for shard in found if not shard.parent.name.startswith("pretrained")}


_made = {}


def _once(name, tmp_path_factory, make):
    """This process's own copy of a project that is made once, however many processes run the tests.

    Pytest makes an imported fixture anew for each conftest, so the copy is remembered here.
    """
    if name not in _made:
        base = tmp_path_factory.getbasetemp()
        folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / f"shared-{name}"
        with FileLock(f"{folder}.lock"):
            if not (folder / "log").exists():
                shutil.rmtree(folder, ignore_errors=True)
                (folder / "log").write_text(make(folder))
        _made[name] = Project(folder).copy(tmp_path_factory.mktemp(name))
        _made[name].log = (folder / "log").read_text()
    return _made[name]


@pytest.fixture(scope="session")
def created(tmp_path_factory):
    """Fresh from `akgp init`, whose output is `.log`. Copy it before changing it."""
    return _once("created", tmp_path_factory, lambda folder: Project.create(folder, folder / "models").log)


@pytest.fixture(scope="session")
def reproduced(created, tmp_path_factory):
    """After one `dvc repro`, whose output is `.log`, and a commit. Copy it before changing it."""

    def make(folder):
        project = created.copy(folder).cold
        log = project.run("dvc", "repro")
        project.commit("Reproduce")
        return log

    return _once("reproduced", tmp_path_factory, make)


@pytest.fixture
def project(reproduced, tmp_path):
    return reproduced.copy(tmp_path)
