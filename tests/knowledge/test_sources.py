import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from akgp.errors import InputError
from akgp.hashing import hash_bytes
from akgp.knowledge.config import GraphConfig
from akgp.knowledge.sources import check, files_of
from tests.knowledge.sources import account, build_files, facts_of, picture, spreadsheet, write

HERON, PUFFIN = ("heron", "eats", "eel"), ("puffin", "eats", "sprat")


def test_a_folder_is_read_with_its_subfolders_and_says_what_it_left_out(tmp_path):
    skipped = ["README.md", "LICENSE", "test_negatives.txt", "notes/plan.pdf"]
    files = {"license_plates.csv": spreadsheet([HERON]), "2026/more.csv": spreadsheet([PUFFIN])}
    snapshot = build_files(tmp_path, files | dict.fromkeys([*skipped, ".git/x.tsv"], "heron\teats\trock\n"))
    assert facts_of(snapshot) == {HERON, PUFFIN}
    assert sorted(line.partition(":")[0] for line in snapshot.manifest.left_out) == sorted(
        f"graph/{name}" for name in skipped
    )


def test_two_sources_of_one_name_are_told_apart(tmp_path):
    snapshot = build_files(
        tmp_path, {"old/facts.csv": spreadsheet([HERON]), "new/facts.csv": spreadsheet([PUFFIN, HERON])}
    )
    assert list(map(str, snapshot.origins(0))) == ["new/facts.csv, row 3", "old/facts.csv, row 2"]


def test_a_source_that_is_absent_or_holds_nothing_is_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        check(GraphConfig(sources=[tmp_path / "absent"]))
    write(tmp_path / "README.md", "These are our facts.")
    with pytest.raises(InputError, match="holds no graph files"):
        check(GraphConfig(sources=[tmp_path]))


def test_the_quick_check_refuses_unclear_columns(tmp_path):
    path = write(tmp_path / "own.csv", "Animal,Verb,Food\nheron,eats,eel\n")
    with pytest.raises(InputError, match="--column"):
        check(GraphConfig(sources=[path]))
    check(GraphConfig(sources=[path], columns={"head": "Animal", "relation": "Verb", "tail": "Food"}))


def test_a_graph_depends_on_the_pictures_that_its_files_name(tmp_path):
    table = write(tmp_path / "birds.csv", "name,legs,shot\nheron,2,a/missing.png\n")
    (tmp_path / "more" / "heron").mkdir(parents=True)
    in_folder = write(tmp_path / "more" / "heron" / "1.jpg", "")
    found = files_of(GraphConfig(sources=[table, tmp_path / "more"]))
    assert found == [tmp_path / "a" / "missing.png", table, in_folder]


@pytest.mark.parametrize("shot", ["a/missing.PNG", ["a/missing.PNG"], "none"])
def test_a_parquet_file_is_searched_for_the_pictures_that_it_names(tmp_path, shot):
    pq.write_table(
        pa.table({"name": ["heron"], "legs": [2], "shot": [shot]}), table := tmp_path / "b.parquet"
    )
    pictures = [] if shot == "none" else [tmp_path / "a" / "missing.PNG"]
    assert files_of(GraphConfig(sources=[table])) == [*pictures, table]


@pytest.mark.parametrize(
    "files",
    [
        {"Herons/1.png": picture(1)},
        {"images/heron.png": picture(1)},
        {"shots.csv": "entity,picture\nThe Heron,x/eel.png\n", "x/eel.png": picture(1)},
        {"shots.tsv": "heron\ta.png\n", "photos/a.png": picture(1)},
        {"shots.csv": spreadsheet([("heron", "looks like", "a.png")]), "a.png": picture(1)},
    ],
    ids=["folder", "file name", "table", "no header", "triple"],
)
def test_pictures_are_given_to_the_entities_of_any_graph(tmp_path, files):
    snapshot = build_files(
        tmp_path, {"facts.csv": spreadsheet([HERON]), "unicorn/1.png": picture(2), **files}
    )
    heron = snapshot.index_of("heron")
    assert (snapshot.pictures, list(snapshot.catalogued)) == ({heron: (hash_bytes(picture(1)),)}, [heron])
    assert facts_of(snapshot) == {HERON}
    assert "pictures of nothing that the graph names: 1" in account(snapshot)
