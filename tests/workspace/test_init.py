import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from akgp.cli import cli
from akgp.columns import parse_columns
from akgp.datasets.benchmarks import BENCHMARKS
from akgp.errors import InputError
from akgp.workspace.create import create_workspace
from akgp.workspace.draft import PRESETS, draft_params, notes, render
from akgp.workspace.params import Params
from akgp.workspace.tools import git
from tests.workspace.project import write_raw, write_table

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A workspace to be, beside a folder `raw`."""
    monkeypatch.chdir(tmp_path)
    write_raw(tmp_path / "raw")
    return tmp_path / "workspace"


def test_the_checkout_is_the_demo_workspace():
    assert Params.load(CHECKOUT) == draft_params(CHECKOUT), "Copy params.yaml from a new `akgp init DIR`."


def test_the_image_is_given_all_that_the_package_links_to():
    linked = {path.resolve().name for path in (CHECKOUT / "akgp").rglob("*") if path.is_symlink()}
    given = (CHECKOUT / "infra/Dockerfile.dockerignore").read_text().splitlines()
    assert "dvc.yaml" in linked and {f"!{name}" for name in linked} <= set(given)


def test_windows_gets_one_message():
    code = "import sys; sys.platform = 'win32'; from akgp.cli import main"
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    [message] = ended.stderr.splitlines()
    assert ended.returncode == 1 and "inside WSL" in message


@pytest.mark.parametrize("backbones", [[], ["openai:served", "our/model"]])
@pytest.mark.parametrize("preset", sorted(path.stem for path in PRESETS.glob("*.yaml")))
def test_every_preset_is_valid_for_every_benchmark_alone_or_with_others(root, preset, backbones):
    arguments = {name: name if name in ("demo", "none") else f"{name}=raw" for name in BENCHMARKS}
    together = draft_params(root, list(arguments.values()), preset=preset, backbones=backbones)
    root.mkdir()
    (root / "params.yaml").write_text(render(together))
    assert Params.load(root) == together
    for name, argument in arguments.items():
        alone = draft_params(root, [argument], preset=preset, backbones=backbones)
        assert alone.recipe(name) == together.recipe(name)
        assert not alone.datasets[name].override
        wanted = {"lookup", "full", *["prompted"] * bool(backbones)}
        if name == "none":
            assert set(alone.variants) == wanted
        else:
            assert set(alone.variants) >= wanted | {"no-graph", *["backbone"] * bool(backbones)}
        if backbones:
            assert alone.features.backbone in (None, "our/model")


def test_a_graph_without_a_benchmark_has_no_questions_unless_it_is_the_demos(root):
    def benchmarks(*graphs):
        return [entry.benchmark for entry in draft_params(root, graphs=graphs).datasets.values()]

    assert benchmarks("raw/facts.csv") == ["none"]
    assert benchmarks() == benchmarks("demo", "raw/facts.csv") == ["demo"]


def test_backbones_are_measured_on_the_test_questions_and_not_asked_about_training_rows(root):
    params = draft_params(root.parent, backbones=["openai:served", "raw", "our/model", "./raw"])
    assert params.backbones == ("openai:served", "raw", "our/model") and params.features.backbone is None
    assert draft_params(root, backbones=["raw"]).backbones == (str(root.parent / "raw"),)
    assert "sends the test pictures" in " ".join(notes(params))


def test_columns_reach_the_table_or_the_graph_that_they_fit_and_init_shows_what_it_read(root):
    rows = [(f"pictures/{i}.png", "What?", "a guess", "the truth") for i in range(10)]
    write_table(Path("raw/asked.csv"), ("image", "question", "first", "second"), rows)
    write_table(Path("raw/links.csv"), ("x", "y", "z"), [("eats", "cat", "fish"), ("eats", "cow", "grass")])
    columns = ["answer=second", "links.csv:head=y", "links.csv:relation=x", "links.csv:tail=z"]
    inputs = ["--benchmark=custom=raw/asked.csv", "--graph=raw/links.csv", "--graph=other=raw/facts.csv"]
    arguments = ["init", str(root), *inputs, *(f"--column={column}" for column in columns)]
    printed = CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout
    assert "the truth" in printed and "first" in printed
    params = Params.load(root)
    assert params.datasets["custom"].columns == (("answer", "second"),)
    assert (
        params.graphs["default"].columns == parse_columns(columns[1:]) and not params.graphs["other"].columns
    )


def test_files_merge_by_label_and_paths_no_longer_depend_on_the_current_folder(root):
    Path("raw/a=b.csv").touch()
    graphs = ["raw/facts.csv", "raw/a=b.csv", "mine=raw/facts.csv"]
    params = draft_params(root, ["custom=raw/questions.csv"], graphs=graphs)
    raw = root.parent / "raw"
    assert params.datasets["custom"].path == raw / "questions.csv"
    assert {label: graph.sources for label, graph in params.graphs.items()} == {
        "default": (raw / "facts.csv", raw / "a=b.csv"),
        "mine": (raw / "facts.csv",),
    }
    assert draft_params(root.parent, ["custom=raw/questions.csv"]).datasets["custom"].path == Path(
        "raw/questions.csv"
    )


def test_a_graph_folder_named_demo_is_not_the_demo(root):
    Path("demo").mkdir()
    sources = draft_params(root.parent, graphs=["./demo", "demo"]).graphs["default"].sources
    assert sources == (root.parent / "demo", Path("demo"))


def test_splits(root):
    def splits(benchmarks, split):
        return {name: entry.split for name, entry in draft_params(root, benchmarks, split).datasets.items()}

    assert (
        splits(["fvqa=raw"], "all") == splits(["fvqa=raw"], "mean") == {f"fvqa-{i}": str(i) for i in range(5)}
    )
    assert splits([], "pairs") == {"demo": "pairs"}
    assert splits(["fvqa=raw", "snli-ve=raw"], "esnlive-dev") == {"fvqa": "0", "snli-ve": "esnlive-dev"}
    assert list(splits(["custom=raw/facts.csv", "custom=raw/questions.csv"], None)) == ["custom", "custom-2"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"benchmarks": ["vqa=raw"]}, "no benchmark 'vqa'"),
        ({"benchmarks": ["fvqa"]}, "--benchmark fvqa=PATH"),
        ({"benchmarks": ["fvqa=absent"]}, "absent does not exist"),
        ({"benchmarks": ["fvqa=raw"]}, "holds no"),
        ({"benchmarks": ["custom=raw/facts.csv"]}, "facts.csv"),
        ({"graphs": ["raw/pictures/0.png"]}, "0.png"),
        ({"backbones": ["./absent"]}, "absent does not exist"),
        ({"columns": (("absent.csv:head", "x"),)}, "fits neither"),
        ({"split": "7"}, "no split '7'"),
        ({"preset": "../quick"}, "no preset"),
    ],
)
def test_bad_input_is_refused_before_anything_is_made(root, arguments, message):
    with pytest.raises(InputError, match=message):
        create_workspace(root, draft_params(root, **arguments))
    assert not root.exists()


def test_init_in_a_repository_commits_only_its_own_files_and_never_overwrites(root):
    root.mkdir()
    git(root, "init")
    (root / "notes.txt").write_text("mine")
    (root / ".gitignore").write_text("*.log")
    git(root, "add", "notes.txt")
    create_workspace(root, draft_params(root))
    assert git(root, "status", "--porcelain") == "A  notes.txt"
    assert git(root, "check-ignore", "a.log", ".akgp/akgp.db").split() == ["a.log", ".akgp/akgp.db"]
    assert "analytics = false" in (root / ".dvc/config").read_text()
    with pytest.raises(InputError, match=r"already holds params\.yaml"):
        create_workspace(root, draft_params(root))
