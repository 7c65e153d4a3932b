"""The generation head (Eq. 10): the backbone with LoRA, reading retrieved knowledge as prefix tokens."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from torch import Tensor, nn
from tqdm import tqdm

from akgp.backbones.local.batches import in_batches
from akgp.backbones.local.guesses import as_reply
from akgp.backbones.local.pretrained import LocalBackbone
from akgp.backbones.prompt import instructed, spoken
from akgp.backbones.protocol import Guess, Reply
from akgp.datasets.example import Query, Task
from akgp.datasets.prediction import Prediction
from akgp.phrases import phrase_key
from akgp.pictures.opening import OpenPicture

REFERENCES = 3  # the commonest, of one example


def knowledge_prefix(frozen: LocalBackbone, query: Query, hint: Prediction, tokens: int) -> str:
    """The retrieved paths in at most `tokens` tokens, the best first.

    A path too long to spell out gives the entities that the text lacks, those not in the picture first.
    The hint's own answer is never used: on training examples it is right far too often.
    """
    said: list[str] = []

    def fits(phrase: str) -> bool:
        line = ", ".join([*said, phrase]) + "\n"
        return len(frozen.tokenizer.encode(line, add_special_tokens=False)) <= tokens

    def is_new(phrase: str) -> bool:
        return f" {phrase_key(phrase)} " not in f" {phrase_key(' '.join([query.text, *said]))} "

    for path in hint.evidence:
        if fits(sentence := ", ".join(map(str, path.facts))):
            said.append(sentence)
            continue
        entities = [entity for fact in path.facts for entity in (fact.head, fact.tail)][::-1]
        for entity in sorted(entities, key=hint.entities.__contains__):
            if is_new(entity) and fits(entity):
                said.append(entity)
    return ", ".join(said) + "\n" if said else ""


class Generator:
    """Reads `pictures, knowledge, text` and writes the answer. Only `weights`, the LoRA matrices, train."""

    def __init__(self, frozen: LocalBackbone, layers: int, rank: int, knowledge_tokens: int) -> None:
        from peft import LoraConfig, inject_adapter_in_model

        self._frozen, self._knowledge_tokens = frozen, knowledge_tokens
        self.runner = frozen.open(tuned_layers=layers)
        model = self.runner.model
        tuned = set(model.get_decoder().layers[-layers:].modules())
        targets = [name for name, m in model.named_modules() if m in tuned and isinstance(m, nn.Linear)]
        inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets), model)
        self.weights = nn.ParameterList(weight for weight in model.parameters() if weight.requires_grad)
        self.weights.float()  # bf16 would round small updates away

    @property
    def size(self) -> int:
        return sum(weight.numel() for weight in self.weights)

    def losses(
        self,
        queries: Sequence[Query],
        prefixes: Sequence[str],
        references: Sequence[Sequence[str]],
        task: Task,
        labels: Sequence[str],
    ) -> Tensor:
        """[queries] Eq. 10: -sum_t log P(y_t | pictures, knowledge, text, y_<t), averaged over references."""
        wording = spoken(labels)
        counted = [dict(Counter(answers).most_common(REFERENCES)) for answers in references]
        replies = [[self.runner.reply_tokens(wording.get(a, a)) for a in counts] for counts in counted]
        scores = self.runner.log_probabilities(_prompts(queries, prefixes, task, labels), replies)
        votes = self.runner.pad([list(counts.values()) for counts in counted])
        return -(scores * votes).sum(dim=1) / votes.sum(dim=1)

    def answer(
        self, queries: Sequence[Query], prefixes: Sequence[str], task: Task, labels: Sequence[str]
    ) -> list[Reply]:
        prompts = _prompts(queries, prefixes, task, labels)
        guesses: dict[Query, list[Guess]] = {}
        for batch in tqdm(list(in_batches(prompts, self.runner.batch_size)), "Answering", delay=1):
            guesses.update(zip(batch, self.runner.guess(batch, task, labels), strict=True))
        return [as_reply(guesses[prompt], prompt, task, labels) for prompt in prompts]

    def predict(
        self,
        queries: Sequence[Query],
        picture: OpenPicture,
        hints: Mapping[Query, Prediction],
        task: Task,
        labels: Sequence[str] = (),
    ) -> list[Prediction]:
        """`hints` are the retrieving model's predictions. Their evidence is read, and passed on."""
        self.runner.look((name for query in queries for name in query.pictures), picture)
        prefixes = [knowledge_prefix(self._frozen, q, hints[q], self._knowledge_tokens) for q in queries]
        replies = self.answer(queries, prefixes, task, labels)
        return [reply.informed_by(hints[query]) for query, reply in zip(queries, replies, strict=True)]


def _prompts(
    queries: Sequence[Query], prefixes: Sequence[str], task: Task, labels: Sequence[str]
) -> list[Query]:
    asked = (instructed(query, task, labels) for query in queries)
    return [replace(query, text=prefix + query.text) for query, prefix in zip(asked, prefixes, strict=True)]
