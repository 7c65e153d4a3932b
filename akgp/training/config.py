"""The `training` section of params.yaml."""

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from akgp.schema import Schema


class TrainingConfig(Schema):
    pretrain_epochs: NonNegativeInt = 2  # stage 1
    pretrain_examples: NonNegativeInt = 1500  # made from the graph for stage 1, at most
    epochs: PositiveInt = 6  # stage 2: Eq. 11
    batch_size: PositiveInt = 32  # at most
    learning_rate: PositiveFloat = 3e-3
    wide_rate: PositiveFloat = 0.1  # its share for the layers that read whole vectors
    classifier_rate: PositiveFloat = 1.0  # the same, where only they can tell open answers apart
    weight_decay: NonNegativeFloat = 0.1
    alignment_weight: NonNegativeFloat = 0.5  # lambda_1
    task_weight: PositiveFloat = 1.0  # lambda_2
    backbone_saw_rows: bool = False  # it was trained on them, so they cannot show how far to trust it
