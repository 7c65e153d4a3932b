"""From the backbone that the settings name to its answers."""

from collections.abc import Sequence

from akgp.backbones.names import is_endpoint
from akgp.backbones.prompt import instructed, refers_to_choices
from akgp.backbones.protocol import Backbone, Reply
from akgp.datasets.example import Query, Task
from akgp.encoders.config import FeatureConfig
from akgp.pictures.opening import OpenPicture


def open_backbone(config: FeatureConfig) -> Backbone:
    """Each kind is imported only when it is named, since an endpoint needs no torch."""
    if config.backbone and is_endpoint(config.backbone):
        from akgp.backbones.endpoint.remote import endpoint_backbone

        return endpoint_backbone(config.backbone)
    from akgp.backbones.local.pretrained import local_backbone

    return local_backbone(config)


def prompt_for(config: FeatureConfig, query: Query, task: Task, labels: Sequence[str]) -> Query:
    """An endpoint must be shown the choices. A local model scores each, and a list misleads a small one."""
    return instructed(query, task, labels, is_endpoint(config.backbone or "") or refers_to_choices(query))


def backbone_replies(
    config: FeatureConfig,
    queries: Sequence[Query],
    picture: OpenPicture,
    task: Task,
    labels: Sequence[str] = (),
) -> list[Reply]:
    """What the untuned backbone replies to each query, with no knowledge in its prompt."""
    prompts = [prompt_for(config, query, task, labels) for query in queries]
    return open_backbone(config).answer(prompts, picture, task, labels)
