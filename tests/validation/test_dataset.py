import pytest
from PIL import Image

from akgp.datasets.config import DatasetConfig
from akgp.datasets.example import Part
from akgp.errors import InputError
from akgp.validation.dataset import build_dataset
from tests.datasets import layouts


@pytest.fixture
def rows(tmp_path):
    """Row n of this list is row n + 2 of the table."""
    rows = layouts.custom_rows(tmp_path)
    return [{"id": n, **row, "split": "test" if n in layouts.TEST else "train"} for n, row in enumerate(rows)]


def build(folder, rows, **options):
    table = layouts.save(folder / "table.csv", layouts.csv_text(rows))
    config = DatasetConfig(benchmark="custom", path=table, **options)
    return build_dataset(config, folder / "dataset", folder / "report.html")


def test_every_fault_is_reported_at_once_with_its_row(tmp_path, rows):
    for n, fault in enumerate(
        [{"id": 9}, {"id": ""}, {"image": ""}, {"question": "?" * 2001}, {"answer": ""}]
    ):
        rows[n] |= fault
    with pytest.raises(InputError) as raised:
        build(tmp_path, rows)
    faults = {fault.partition(":")[0]: fault for fault in str(raised.value).split("\n- ")[1:]}
    expected = {
        "Every id is unique": 2,
        "Every example has an id": 3,
        "Every example names one picture": 4,
        "Every text has 1 to 2,000 characters": 5,
        "Every example has an answer of 1 to 2,000 characters": 6,
    }
    assert faults.keys() == expected.keys()
    assert all(f"table.csv, row {row}:" in faults[title] for title, row in expected.items())
    assert (tmp_path / "report.html").read_text().count(">failed<") == 5
    assert not (tmp_path / "dataset").exists()


def test_an_unknown_label_is_named(tmp_path):
    file = layouts.nlvr2(tmp_path) / "data" / "dev.json"
    file.write_text(file.read_text().replace("False", "maybe", 1))
    with pytest.raises(InputError, match=r"Use one of: False, True\.\s+\S+dev\.json, row 2"):
        build_dataset(DatasetConfig(benchmark="nlvr2", path=tmp_path), tmp_path / "out", tmp_path / "r.html")


def test_missing_pictures_stop_the_build_before_any_is_decoded(tmp_path, rows):
    for n in (3, 20):
        (tmp_path / f"pictures/{n}.jpg").unlink()
    (tmp_path / "pictures/4.jpg").write_bytes(b"damaged")
    with pytest.raises(
        InputError, match=r"(?s)2 pictures are missing.*allow-missing-images.*row 5: pictures/3"
    ):
        build(tmp_path, rows)
    assert "decodes" not in (tmp_path / "report.html").read_text()


def test_allowed_missing_pictures_mark_a_subset(tmp_path, rows):
    (tmp_path / "pictures/20.jpg").unlink()
    manifest = build(tmp_path, rows, allow_missing_images=True).manifest
    assert (manifest.subset, manifest.missing, manifest.counts[Part.TEST]) == (True, 1, 7)


def test_a_part_with_no_picture_at_all_is_named(tmp_path, rows):
    for n in layouts.TEST:
        (tmp_path / f"pictures/{n}.jpg").unlink()
    with pytest.raises(InputError, match="test is empty"):
        build(tmp_path, rows, allow_missing_images=True)


def test_no_pictures_at_all_is_a_message_too(tmp_path, rows):
    with pytest.raises(InputError, match="train is empty"):
        build(
            tmp_path,
            [{**row, "image": f"elsewhere/{row['id']}.jpg"} for row in rows],
            allow_missing_images=True,
        )


def test_a_truncated_picture_is_named_even_where_missing_ones_are_allowed(tmp_path, rows):
    picture = tmp_path / "pictures/4.jpg"
    picture.write_bytes(picture.read_bytes()[:-40])
    with pytest.raises(InputError, match=r"4\.jpg is truncated"):
        build(tmp_path, rows, allow_missing_images=True)


def test_a_test_picture_under_another_name_and_format_leaves_train(tmp_path, rows):
    Image.open(tmp_path / "pictures/20.jpg").save(tmp_path / "pictures/0.jpg", "PNG")
    dataset = build(tmp_path, rows)
    assert {example.id for example in dataset.examples()} == {str(n) for n in range(1, 24)}
    assert (dataset.manifest.dropped, dataset.manifest.subset) == (1, False)
    assert "row 2: pictures/0.jpg" in (tmp_path / "report.html").read_text()


def test_the_report_shows_text_as_text_and_loads_nothing(tmp_path, rows):
    rows[0] |= {"question": "<script>alert(1)</script>", "answer": ""}
    with pytest.raises(InputError):
        build(tmp_path, rows)
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "http" not in page


def test_a_label_that_only_test_rows_have_is_no_class_of_the_model(tmp_path, rows):
    labelled = [
        {"image": row["image"], "split": row["split"], "label": "zebra" if row["split"] == "test" else "cat"}
        for row in rows
    ]
    assert build(tmp_path, labelled).manifest.labels == ("cat",)
