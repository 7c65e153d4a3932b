"""The sections of params.yaml that systems read."""

from akgp.backbones.config import PromptingConfig
from akgp.model.config import ModelConfig
from akgp.training.config import TrainingConfig
from akgp.training.generative.config import TuningSettings


class Settings(TuningSettings):
    prompting: PromptingConfig = PromptingConfig()
    model: ModelConfig = ModelConfig()
    training: TrainingConfig = TrainingConfig()

    @property
    def blends(self) -> bool:
        """Whether the network trains without the backbone, whose guesses then join its answers.

        A backbone that knows the training rows by heart would only teach the network to copy it, and a
        reranker would find each row's answer in its prompt.
        """
        return bool(self.features.backbone and (self.training.backbone_saw_rows or self.features.reranker))
