import pytest

from akgp.knowledge.snapshot import snapshot_from_facts
from akgp.model.config import ModelConfig
from akgp.runs.run import RunStore
from akgp.runs.spec import RunSpec
from akgp.systems.settings import Settings
from akgp.systems.variants import VARIANTS
from akgp.training.config import TrainingConfig
from tests.datasets.toy import TOY_FACTS, toy_dataset
from tests.encoders.tiny import tiny_features


@pytest.fixture(scope="session")
def spec_of(tmp_path_factory):
    """Builds a spec on the toy data and tiny models. Keywords replace training settings."""
    folder = tmp_path_factory.mktemp("toy")
    features, toy = tiny_features(folder), toy_dataset(folder / "dataset")
    facts = snapshot_from_facts(TOY_FACTS, folder / "snapshot")

    def build(variant, dataset=toy, snapshot=facts, seed=0, backbone=None, reranker=None, **training):
        settings = Settings(
            features=features.model_copy(update={"backbone": backbone, "reranker": reranker}),
            model=ModelConfig(width=16, knowledge_width=16),
            training=TrainingConfig(
                **{"epochs": 2, "pretrain_epochs": 1, "pretrain_examples": 24, **training}
            ),
        )
        graph = (snapshot.folder, "toy") if VARIANTS[variant].reads_graph else (None, None)
        return RunSpec(dataset.folder, *graph, variant, seed, settings)

    return build


@pytest.fixture
def store(tmp_path):
    return RunStore(tmp_path / "runs")
