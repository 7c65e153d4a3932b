import shutil

import pytest
from PIL import Image

from akgp.datasets.config import DatasetConfig
from akgp.datasets.example import Part
from akgp.errors import InputError
from akgp.fixes import FIX_PICTURES, NO_FIXES, Fixes, RowFix
from akgp.hashing import hash_file
from akgp.validation.dataset import build_dataset
from akgp.validation.empty import empty_dataset
from tests.datasets import layouts
from tests.pictures.scenes import recompressed, scene


@pytest.fixture
def rows(tmp_path):
    """Row n of this list is row n + 2 of the table."""
    rows = layouts.custom_rows(tmp_path)
    return [{"id": n, **row, "split": "test" if n in layouts.TEST else "train"} for n, row in enumerate(rows)]


def build(folder, rows, fixes=NO_FIXES, **options):
    table = layouts.save(folder / "table.csv", layouts.csv_text(rows))
    config = DatasetConfig(benchmark="custom", path=table, **options)
    return build_dataset(config, folder / "dataset", folder / "report.html", fixes)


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
    assert (tmp_path / "report.html").read_text().count("fa-times") == 1 + 5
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
    with pytest.raises(InputError, match=r"(?s)There are test examples.*test is empty"):
        build(tmp_path, rows, allow_missing_images=True)


def test_no_pictures_at_all_is_a_message_too(tmp_path, rows):
    with pytest.raises(InputError, match="test is empty"):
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
    rows[0] |= {"question": "<script>alert($x)</script>", "answer": "", "<img>": "x"}
    rows = [{"<img>": "", **row} for row in rows]
    with pytest.raises(InputError):
        build(tmp_path, rows)
    page = (tmp_path / "report.html").read_text()
    assert "Data Docs of Great Expectations" in page
    assert "row 2: &#x27;&lt;script&gt;alert(&#36;x)" in page
    assert "<script" not in page
    assert "<img" not in page
    assert "://" not in page


def test_a_label_that_only_test_rows_have_is_no_class_of_the_model(tmp_path, rows):
    labelled = [
        {"image": row["image"], "split": row["split"], "label": "zebra" if row["split"] == "test" else "cat"}
        for row in rows
    ]
    assert build(tmp_path, labelled).manifest.labels == ("cat",)


def test_a_resized_copy_of_a_test_picture_leaves_train_and_is_named(tmp_path, rows, capsys):
    scene(1).save(tmp_path / "pictures/20.jpg")
    recompressed(scene(1), 0.5, 60).save(tmp_path / "pictures/0.jpg")
    scene(1, shift=4).save(tmp_path / "pictures/1.jpg")
    assert {example.id for example in build(tmp_path, rows).examples()} == {str(n) for n in range(1, 24)}
    assert "1 train examples which show a held-out picture or a copy of one: row 2" in capsys.readouterr().out


def test_a_saved_error_page_counts_as_a_missing_picture(tmp_path, rows):
    (tmp_path / "pictures/4.jpg").write_text("<html>404</html>")
    with pytest.raises(InputError, match=r"(?s)allow-missing-images.*4\.jpg is not a picture"):
        build(tmp_path, rows)
    assert build(tmp_path, rows, allow_missing_images=True).manifest.missing == 1


@pytest.mark.parametrize("training", [0, 2])
def test_training_rows_are_optional(tmp_path, rows, training):
    labelled = [{"image": row["image"], "split": row["split"], "label": row["answer"]} for row in rows]
    manifest = build(tmp_path, labelled[:training] + labelled[16:]).manifest
    assert manifest.counts == {Part.TRAIN: training, Part.VALIDATION: 0, Part.TEST: 8}
    assert len(manifest.labels) == (training or 4)


def test_no_questions_give_an_empty_dataset(tmp_path, capsys):
    dataset = build_dataset(DatasetConfig(benchmark="none"), tmp_path / "out", tmp_path / "report.html")
    assert (dataset.examples(), dataset.picture_names) == ([], [])
    assert capsys.readouterr().out == "There are no questions, so no run gets a score.\n"


def test_a_fix_trains_on_its_test_picture_openly_and_on_no_copy_of_one(tmp_path, rows, capsys):
    scene(1).save(tmp_path / "pictures/20.jpg")
    recompressed(scene(1), 0.5, 60).save(tmp_path / "copy.jpg")
    (tmp_path / FIX_PICTURES).mkdir(parents=True)
    fixes = []
    for file in (tmp_path / "pictures/20.jpg", tmp_path / "copy.jpg"):
        shutil.copy(file, tmp_path / FIX_PICTURES / f"{hash_file(file)}.jpg")
        fixes.append(RowFix(dataset="custom", question="Why?", pictures=[hash_file(file)], answer="so"))
    before = build(tmp_path, rows).manifest
    shutil.rmtree(tmp_path / "dataset")
    after = build(tmp_path, rows, Fixes(root=tmp_path, rows=fixes))
    assert after.manifest.test_id == before.test_id
    assert after.manifest.counts == before.counts | {Part.TRAIN: before.counts[Part.TRAIN] + 1}
    assert after.examples(Part.TRAIN)[-1].id == "fix-1"
    printed = capsys.readouterr().out
    assert "1 of them show a test picture" in printed
    assert "Left out: fix-2" in printed


def test_rows_with_no_picture_or_three_can_be_left_out(tmp_path, rows, capsys):
    rows[0]["image"] = ""
    rows[1]["image"] = "|".join(row["image"] for row in rows[1:4])
    with pytest.raises(InputError, match="none or too many, pass --allow-missing-images"):
        build(tmp_path, rows)
    assert build(tmp_path, rows, allow_missing_images=True).manifest.missing == 2
    assert "whose pictures are missing or too many: rows 2-3" in capsys.readouterr().out


def test_a_dataset_remembers_the_questions_that_its_score_leaves_out(tmp_path, rows):
    for row in rows:
        row |= {"question_id": row.pop("id"), "direct_answers": row.pop("answer")}
        row["difficult_direct_answer"] = row["question_id"] == min(layouts.TEST)
    assert build(tmp_path, rows).unscored == [str(min(layouts.TEST))]


def test_a_dataset_with_no_questions_is_the_same_without_validation(tmp_path):
    config = DatasetConfig(benchmark="none", split="test")
    checked = build_dataset(config, tmp_path / "checked", tmp_path / "checked.html")
    assert empty_dataset(config, tmp_path / "empty", tmp_path / "empty.html").manifest == checked.manifest
    assert "no questions" in (tmp_path / "empty.html").read_text()
