"""From params.yaml to the list of runs to make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from filelock import FileLock
from pydantic import JsonValue

from akgp.atomic import discard
from akgp.datasets.dataset import Dataset
from akgp.datasets.example import Part
from akgp.errors import InputError
from akgp.fixes import Fixes
from akgp.knowledge.snapshot import Snapshot
from akgp.runs.execution import execute
from akgp.runs.identity import run_id
from akgp.runs.run import Run, RunStore
from akgp.runs.seals import DamagedError
from akgp.runs.spec import RunSpec
from akgp.systems.settings import Settings
from akgp.systems.variants import Need
from akgp.validation.leaks import check_references
from akgp.workspace.layout import Workspace
from akgp.workspace.outputs import Outputs, kept, verified
from akgp.workspace.params import PARAMS, Params, Recipe


@dataclass(frozen=True)
class Job:
    """A run to make, on the dataset that params.yaml calls `dataset`."""

    dataset: str
    spec: RunSpec

    def __str__(self) -> str:
        system = "@".join(filter(None, (self.spec.variant, self.spec.graph)))
        if Need.BACKBONE in self.spec.definition.needs:
            system += f" with {self.spec.settings.features.backbone}"
        return f"{self.dataset}: {system}, seed {self.spec.seed}"

    def with_seed(self, seed: int) -> "Job":
        return replace(self, spec=replace(self.spec, seed=seed))

    def run_id(self) -> str:
        return run_id(self.spec)

    def execute(self, store: RunStore) -> Run:
        """Two processes that want one run, as queued experiments may, take turns. The second finds it."""
        with FileLock(store.folder.parent / "locks" / self.run_id()):
            return execute(self.spec, store)


def plan(
    workspace: Workspace,
    outputs: Outputs,
    datasets: Sequence[str] = (),
    graphs: Sequence[str] = (),
    changes: Mapping[str, JsonValue] | None = None,
    controls: bool = True,
) -> list[Job]:
    """The runs that params.yaml names, or those of some datasets and graphs with `changes` laid over it.

    A graph's worth is the gain over a control, so each variant's control is planned with it.
    Runs of one dataset and graph are adjacent, since `execute` keeps its last inputs in memory.
    """
    params = Params.load(outputs.root)
    for kind, wanted, known in (("dataset", datasets, params.datasets), ("graph", graphs, params.graphs)):
        if unknown := set(wanted) - set(known):
            raise InputError(f"{PARAMS} has no {kind} {min(unknown)}. It has: {', '.join(known) or 'none'}.")
    jobs = []
    for name in datasets or params.datasets:
        recipe = params.recipe(name).changed(changes or {}, "The settings given")
        dataset = kept(workspace, outputs, "datasets", name)
        snapshots = {g: kept(workspace, outputs, "snapshots", g) for g in graphs or params.graphs_of(name)}
        for folder in snapshots.values():
            _check_leaks(workspace, Dataset(dataset), Snapshot(folder))
        variants = _runnable(name, recipe, Dataset(dataset), bool(snapshots), controls)
        for (graph, snapshot), variant in product([(None, None), *snapshots.items()], variants):
            if recipe.variant(variant).reads_graph == (graph is not None):
                plugin = recipe.plugins.get(variant)
                jobs += [
                    Job(
                        name,
                        RunSpec(dataset, snapshot, graph, variant, seed, settings, plugin, workspace.root),
                    )
                    for settings, seed in product(_settings(recipe, variant), _seeds(recipe, variant))
                ]
    if not jobs:
        raise InputError("None of the variants can run, for the reasons above.")
    return jobs


def is_stored(workspace: Workspace, run: str) -> bool:
    """Whether the store holds the run whole. A damaged one with no good copy goes, to be made again."""
    try:
        verified(workspace, "runs", run)
    except DamagedError:
        if (workspace.runs / run).exists():
            print(f"Run {run[:8]} is damaged and has no good copy, so it is made again.")
            discard(workspace.runs / run)
        return False
    return True


def _check_leaks(workspace: Workspace, dataset: Dataset, snapshot: Snapshot) -> None:
    """No reference picture may be a copy of a test picture, but for those that a fix shows on purpose."""
    check_references(dataset, snapshot, workspace.state / "hashes", Fixes.load(workspace.root).shown_pictures)


def _runnable(name: str, recipe: Recipe, dataset: Dataset, has_graph: bool, controls: bool) -> list[str]:
    """The variants that can run, with their controls. Says why each other one is skipped."""
    wanted = list(recipe.variants)
    if controls and dataset.manifest.counts[Part.TEST]:  # with no test example, no gain is measured
        wanted += [control for variant in wanted if (control := recipe.variant(variant).control)]
    training = dataset.examples(Part.TRAIN)
    runnable = []
    for variant in dict.fromkeys(wanted):
        met = {
            Need.GRAPH: has_graph,
            Need.BACKBONE: any(settings.features.backbone for settings in _settings(recipe, variant)),
            Need.TRAINING_ROWS: training,
            Need.SUPPORTING_FACTS: any(example.support for example in training),
        }
        if unmet := recipe.variant(variant).unmet([need for need, present in met.items() if present]):
            print(f"{name}: skipping {variant}, which needs {' and '.join(unmet)}.")
        else:
            runnable.append(variant)
    return runnable


def _settings(recipe: Recipe, name: str) -> list[Settings]:
    """A variant that asks a backbone and trains nothing runs once with each backbone."""
    variant, settings = recipe.variant(name), recipe.settings
    if Need.BACKBONE not in variant.needs or variant.trains or not recipe.backbones:
        return [settings]
    models = dict.fromkeys(filter(None, (*recipe.backbones, settings.features.backbone)))
    features = (settings.features.model_copy(update={"backbone": model}) for model in models)
    return [settings.model_copy(update={"features": each}) for each in features]


def _seeds(recipe: Recipe, name: str) -> list[int]:
    """AKGP's untrained variants draw nothing at random, so further seeds would repeat the first."""
    is_random = name in recipe.plugins or recipe.variant(name).trains
    seeds = list(dict.fromkeys(recipe.seeds))
    return seeds if is_random and name not in recipe.single_seed else seeds[:1]
