import shutil

import pytest
from sqlalchemy import event, func, select

from akgp.datasets.dataset import Dataset
from akgp.datasets.example import Part, Task
from akgp.errors import InputError, UnavailableError
from akgp.evaluation import extraction
from akgp.evaluation.scorers import Scorer
from akgp.store import queries
from akgp.store.all_tables import RESULT_TABLES
from akgp.store.answers import answers_of
from akgp.store.browsing import example_page
from akgp.store.database import open_store
from akgp.store.ingest import remove_runs, rescore, sync
from tests.store.catalogue import add_catalogue_run
from tests.store.filled import add_dataset, add_run, add_snapshot, name_runs
from tests.store.together import exit_codes


def counts(engine):
    with engine.connect() as connection:
        tables = RESULT_TABLES
        return {table.name: connection.scalar(select(func.count()).select_from(table)) for table in tables}


def references(workspace, dataset):
    return {e.id: e.answers[0] for e in Dataset(workspace.dataset(dataset)).examples(Part.TEST)}


def test_all_of_a_run_lands_in_sql(workspace):
    run = add_run(workspace, "full", 0.75)
    engine = sync(workspace)
    details = queries.run_details(engine, run.record.id)
    assert (details.run.settings, details.run.code) == (run.record.settings, run.record.lineage.code)
    assert [(point.epoch, point.validation) for point in details.curve] == [(1, 25), (2, 50), (3, 75)]
    assert details.run.score == details.metrics["accuracy"] == 75
    assert details.run.ci_low < 75 < details.run.ci_high
    assert (details.run.causes, details.run.recall) == ({"retrieved but not used": 4}, 100)
    shown = {item.example.id: item.answer for item in example_page(engine, details.run).items}
    assert {name: (a.text, a.confidence, a.evidence) for name, a in shown.items()} == {
        name: (p.answer, p.confidence, p.evidence) for name, p in run.predictions().items()
    }


def test_a_second_sync_writes_nothing(workspace):
    name_runs(workspace, [add_run(workspace, "full"), add_run(workspace, "baseline")])
    engine, statements = sync(workspace), []
    event.listen(engine, "before_cursor_execute", lambda *call: statements.append(call[2].split()[0]))
    sync(workspace, engine)
    assert set(statements) == {"SELECT"}


def test_processes_that_sync_at_once_store_each_run_once(workspace):
    for seed in range(4):
        add_run(workspace, "full", seed=seed)
    assert exit_codes(3, lambda: sync(workspace)) == [0] * 3
    found = counts(open_store(workspace.database_url))
    assert [found[name] for name in ("runs", "examples", "predictions", "retrieved_facts")] == [
        4,
        16,
        64,
        192,
    ]


def test_a_run_is_stored_whole_or_not_at_all(workspace):
    add_run(workspace, "full")
    engine = open_store(workspace.database_url)

    @event.listens_for(engine, "before_cursor_execute")
    def fail_at_the_last_table(connection, cursor, statement, *_):
        if statement.startswith("INSERT INTO retrieved_facts"):
            raise UnavailableError("gone")

    with pytest.raises(UnavailableError):
        sync(workspace, engine)
    assert set(counts(engine).values()) == {0}
    assert counts(sync(workspace))["predictions"] == 16


@pytest.mark.parametrize("version", [(Scorer, "version"), (extraction, "VERSION")])
def test_a_new_version_rescores_and_an_older_one_leaves_it(workspace, monkeypatch, version):
    add_run(workspace, "full", 0.5)
    engine = sync(workspace)
    [before], rows = queries.runs(engine), counts(engine)
    with monkeypatch.context() as patch:
        patch.setattr(*version, getattr(*version) + 1)
        patch.setattr(Scorer, "credit", lambda *_: 1.0)
        sync(workspace, engine)
    [after] = queries.runs(sync(workspace, engine))
    assert (before.score, after.score) == (50, 100)
    assert after.board != before.board
    assert counts(engine) == rows


def test_rescoring_needs_no_new_version_but_does_need_the_folder(workspace, monkeypatch):
    run = add_run(workspace, "baseline", 0.5)
    engine = sync(workspace)
    monkeypatch.setattr(Scorer, "credit", lambda *_: 1.0)
    rescore(workspace, engine, [run.record.id])
    assert queries.find_run(engine).score == 100
    shutil.rmtree(run.folder)
    with pytest.raises(InputError, match="dvc pull"):
        rescore(workspace, engine, [run.record.id])


def test_answers_are_scored_in_the_benchmarks_form_and_kept_as_given(workspace):
    dataset = add_dataset(workspace, benchmark="okvqa", split="val")
    right = references(workspace, dataset)
    plain = add_run(workspace, "baseline", dataset=dataset, answers=right)
    dressed = add_run(
        workspace, "backbone", dataset=dataset, answers={n: f"{a.title()}." for n, a in right.items()}
    )
    engine = sync(workspace)
    first, second = (answers_of(engine, run.record.id) for run in (plain, dressed))
    assert [row.form for row in first.values()] == [row.form for row in second.values()]
    assert "Cherry." in {row.answer for row in second.values()}


def test_text_that_postgresql_refuses_is_stored(workspace):
    dataset = add_dataset(workspace)
    run = add_run(workspace, "baseline", answers=dict.fromkeys(references(workspace, dataset), "a\0'; --🍒"))
    assert {row.answer for row in answers_of(sync(workspace), run.record.id).values()} == {"a'; --🍒"}


def test_captions_are_scored_by_bleu(workspace):
    add_run(workspace, "baseline", 0.5, dataset=add_dataset(workspace, task=Task.CAPTION))
    run = queries.find_run(sync(workspace))
    assert run.scorer == "bleu"
    assert 0 < run.ci_low < run.score < run.ci_high < 100


def test_a_damaged_folder_is_named_and_hides_no_other_run(workspace, caplog):
    good, cut, garbled, moved = (add_run(workspace, "baseline", seed=seed) for seed in range(4))
    lost = add_run(workspace, "full", snapshot=add_snapshot(workspace, [("a", "is", "b")]))
    (cut.folder / "predictions.parquet").write_bytes(b"PAR1")
    (garbled.folder / "run.json").write_text("{")
    moved.folder.rename(workspace.runs / "copy")
    shutil.rmtree(workspace.snapshot(lost.record.lineage.snapshot))
    assert [run.id for run in queries.runs(sync(workspace))] == [good.record.id]
    for name in (cut.folder.name, garbled.folder.name, "copy", lost.folder.name):
        assert f"Left out {workspace.runs / name}" in caplog.text


def test_a_removed_run_leaves_no_row_and_takes_no_other_with_it(workspace):
    add_run(workspace, "full")
    before = counts(sync(workspace))
    removed = add_catalogue_run(workspace)
    engine = sync(workspace)
    remove_runs(engine, [removed.record.id])
    assert counts(engine) == before
