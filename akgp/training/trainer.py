"""The two training stages of section 3.4."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import torch
from torch import nn
from tqdm import tqdm

from akgp.datasets.example import Example
from akgp.errors import InputError
from akgp.evaluation.scorers import Scorer
from akgp.model.alignment import alignment_loss
from akgp.model.batch import Output
from akgp.model.fusion import Fusion
from akgp.model.head import task_loss
from akgp.model.layers import Projection, WideLinear
from akgp.training.checkpoint import Checkpoint, Progress
from akgp.training.config import TrainingConfig
from akgp.training.curve import Epoch
from akgp.training.inputs import Inputs, batches
from akgp.training.schedule import learning_rate
from akgp.training.targets import Targets, targets_of

Stage = Literal["pretrain", "finetune"]
SEED_STRIDE = 100_003  # between seeds, so that no two epochs of any two runs share one
WARM_UP = 0.05  # of a stage's steps
LEAST_STEPS, LEAST_BATCH = 16, 4  # a small table gets smaller batches, or its epochs would teach nothing


@dataclass(frozen=True)
class Trainer:
    network: nn.Module
    inputs: Inputs
    scorer: Scorer
    config: TrainingConfig
    seed: int

    def fit(
        self, train: Sequence[Example], validation: Sequence[Example], resume: Path | None, aligns_first: bool
    ) -> tuple[Epoch, ...]:
        """Fine-tune, and leave the network with the weights that did best on `validation`.

        A network that cannot pretrain on the graph `aligns_first`: its first stage is Eq. 7 on these rows.
        Each epoch is seeded on its own and saved to `resume`, so a killed run ends as a whole one would.
        """
        state = Checkpoint(self.network, self._optimizer(), {}, Progress())
        if resume and resume.exists():
            state.restore(resume)
        pretrain = self.config.pretrain_epochs if aligns_first else 0
        plan: list[tuple[Stage, int, int]] = [("pretrain", epoch, pretrain) for epoch in range(pretrain)]
        plan += [("finetune", epoch, self.config.epochs) for epoch in range(self.config.epochs)]
        done = len(state.progress.curve)
        with _progress("Training", len(plan) * len(train), done * len(train)) as bar:
            for number, (stage, epoch, epochs) in enumerate(plan[done:], start=done):
                torch.manual_seed(self.seed * SEED_STRIDE + number)
                loss = self._epoch(train, state.optimizer, stage == "pretrain", epoch, epochs, bar)
                score, merit = (
                    self.validate(validation) if stage == "finetune" and validation else (None, 0.0)
                )
                best = state.progress.best
                if stage == "finetune" and (best is None or merit >= best):
                    best, state.chosen = merit, {k: v.clone() for k, v in self.network.state_dict().items()}
                point = Epoch(stage=stage, epoch=epoch + 1, loss=loss, validation=score)
                state.progress = Progress(curve=(*state.progress.curve, point), best=best)
                if resume:
                    state.save(resume)
        self.network.load_state_dict(state.chosen)
        self.network.eval()
        return state.progress.curve

    def pretrain(self, examples: Sequence[Example]) -> tuple[Epoch, ...]:
        """Eq. 11 on examples made from the graph."""
        optimizer, epochs, curve = self._optimizer(), self.config.pretrain_epochs, []
        with _progress("Pretraining", epochs * len(examples)) as bar:
            for epoch in range(epochs):
                torch.manual_seed(self.seed * SEED_STRIDE + SEED_STRIDE // 2 + epoch)
                loss = self._epoch(examples, optimizer, False, epoch, epochs, bar)
                curve.append(Epoch(stage="pretrain", epoch=epoch + 1, loss=loss))
        return tuple(curve)

    @torch.no_grad()
    def validate(self, examples: Sequence[Example]) -> tuple[float, float]:
        """The mean credit of the top answer, 0-100, and the merit by which checkpoints are chosen.

        On a few hundred examples the score alone is mostly noise, so the merit is the mean of the
        score and of its expectation under the model's probabilities.
        """
        self.network.eval()
        top = expected = 0.0
        for chunk in _chunks(examples, 4 * self.config.batch_size):
            output, targets = self._forward(chunk)
            top += targets.credits.gather(1, output.logits.argmax(1, keepdim=True)).sum().item()
            expected += (targets.credits * output.logits.softmax(1)).sum().item()
        count = max(len(examples), 1)
        return 100 * top / count, 50 * (top + expected) / count

    def _epoch(
        self,
        examples: Sequence[Example],
        optimizer: torch.optim.Optimizer,
        aligns_only: bool,
        epoch: int,
        epochs: int,
        bar: tqdm,
    ) -> float:
        self.network.train()
        shuffled = [examples[index] for index in torch.randperm(len(examples)).tolist()]
        size = min(self.config.batch_size, max(len(examples) // LEAST_STEPS, LEAST_BATCH))
        chunks = _chunks(shuffled, size)
        steps, losses = len(chunks), []
        for step, chunk in enumerate(chunks):
            through = (epoch + (step + 0.5) / steps) / epochs
            for group in optimizer.param_groups:
                group["lr"] = learning_rate(group["peak"], through, WARM_UP)
            loss = self._loss(*self._forward(chunk), aligns_only)
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)
            optimizer.step()
            losses.append(loss.detach())
            bar.update(len(chunk))
        total = sum(torch.stack(losses).tolist())  # read once, so that a GPU is not waited for at each step
        if not math.isfinite(total):
            raise InputError("Training diverged. Lower training.learning_rate in params.yaml.")
        return total / steps

    def _forward(self, examples: Sequence[Example]) -> tuple[Output, Targets]:
        linked, batch, output = self.inputs.run(self.network, [example.query for example in examples])
        return output, targets_of(examples, linked, batch, output, self.inputs, self.scorer)

    def _loss(self, output: Output, targets: Targets, aligns_only: bool) -> torch.Tensor:
        """Eq. 7 alone, or Eq. 11."""
        task = self.config.task_weight * task_loss(output.logits, targets.credits)
        if output.relevance is None or targets.positives is None or not self.inputs.design.has_alignment:
            return task
        alignment = alignment_loss(output.relevance, targets.positives)
        return alignment if aligns_only else self.config.alignment_weight * alignment + task

    def _optimizer(self) -> torch.optim.Optimizer:
        """Wide layers would learn a small training set by heart at full speed."""
        wide = [
            module
            for module in self.network.modules()
            if isinstance(module, Fusion | Projection | WideLinear)
        ]
        slow = {id(weight) for module in wide for weight in module.parameters()}
        rate, weights = self.config.learning_rate, list(self.network.parameters())
        classifies = self.inputs.sizes.open_answers and not self.inputs.design.answers_with_nodes
        share = self.config.classifier_rate if classifies else self.config.wide_rate
        groups = [
            {"params": [w for w in weights if id(w) in slow], "peak": rate * share},
            {"params": [w for w in weights if id(w) not in slow], "peak": rate},
        ]
        return torch.optim.AdamW(groups, weight_decay=self.config.weight_decay, fused=True)


def _chunks(examples: Sequence[Example], size: int) -> list[list[Example]]:
    return [[examples[row] for row in rows] for rows in batches([e.query for e in examples], size)]


def _progress(name: str, total: int, done: int = 0) -> tqdm:
    return tqdm(desc=name, total=total, initial=done, unit=" examples", delay=1, mininterval=1, leave=False)
