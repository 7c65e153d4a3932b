"""`python -m perf.labels`: the score of a workspace's `full` with 0, 50 and all of its labelled rows.

Each is trained with and without pretraining on the graph. No run is stored.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

from akgp.datasets.example import Part
from akgp.runs.fitting import fit_and_predict, training_data
from akgp.runs.run import Run
from akgp.runs.spec import RunSpec
from akgp.store.ingest import sync
from akgp.store.queries import find_run
from akgp.training.data import TrainingData
from akgp.training.remember import spread_over
from akgp.workspace.layout import Workspace
from akgp.workspace.loading import spec_of
from perf.shop import accuracy

FEW = 50


def main() -> None:
    workspace = Workspace.find()
    record = Run(workspace.runs / find_run(sync(workspace), "full").id).record
    spec = spec_of(workspace, record)
    training = spec.settings.training.model_copy(update={"pretrain_examples": 0})
    bare = replace(spec, settings=spec.settings.model_copy(update={"training": training}))
    whole = training_data(spec.dataset, record.lineage.dataset)
    few = [replace(whole, train=spread_over(whole.train, count), validation=[]) for count in (0, FEW)]
    for data in (*few, whole):
        scores = f"{_score(spec, data):.1f}, and {_score(bare, data):.1f} without pretraining"
        print(f"{len(data.examples)} rows: {scores}", flush=True)


def _score(spec: RunSpec, data: TrainingData) -> float:
    test = data.dataset.examples(Part.TEST)
    with tempfile.TemporaryDirectory() as scratch:
        predictions = fit_and_predict(spec, data, test, Path(scratch))[1]
    return accuracy(test, (prediction.answer for prediction in predictions), data.scorer)


if __name__ == "__main__":
    main()
