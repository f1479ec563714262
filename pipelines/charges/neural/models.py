"""The two networks as estimators."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from pipelines.charges.linear.vocabulary import public_words
from pipelines.charges.model import ChargeModel
from pipelines.charges.neural.networks import GatedAttention, Mlp, Network, Sizes
from pipelines.charges.neural.training import best_device, logits_of, seeded, train_network
from pipelines.charges.preparing.primer import primer
from pipelines.charges.preparing.split import duplicate_groups, split_cases
from pipelines.charges.preparing.words import FIRST_WORD, MOST_WORDS, PADDING, UNKNOWN, Vocabulary, Word, content_words
from pipelines.charges.settings import EPOCHS, LENGTH
from pipelines.charges.text import Floats, Integers, Letters
from pipelines.progress import Step, Watcher, part_of
from pipelines.storage.model_file import Arrays


class NetworkModel(ChargeModel):
    """Reads the first ``length`` words of a text that are not stop words, for at most ``epochs`` passes."""

    architecture: ClassVar[type[Network]]

    def __init__(self, *, length: int = LENGTH, epochs: int = EPOCHS, seed: int = 0) -> None:
        self.length = length
        self.epochs = epochs
        self.seed = seed

    def _words(self, texts: Sequence[str]) -> list[list[str]]:
        return [[word.text for word in content_words(text, self.length)] for text in texts]

    def _encode(self, texts: Sequence[str]) -> Integers:
        return self.vocabulary_.encode(self._words(texts), self.length)

    def _build(self) -> Network:
        return self.architecture(Sizes(len(self.vocabulary_), self.length, len(self.outputs_)))

    def _learn(
        self, texts: list[str], targets: Floats, held_texts: list[str], held_targets: Floats, watch: Watcher
    ) -> None:
        if not held_texts:
            split = split_cases(duplicate_groups(texts), self.seed)
            held, kept = split.validation, np.concatenate([split.training, split.test])
            held_texts, held_targets = [texts[i] for i in held], targets[held]
            texts, targets = [texts[i] for i in kept], targets[kept]
        words = []
        for start in range(0, len(texts), 500):
            watch(Step(0.05 * start / len(texts)))
            words += self._words(texts[start : start + 500])
        self.vocabulary_ = Vocabulary.of(words, public_words())
        # Texts with no offence and so no label teach the network that it may name nothing.
        harmless = self._words(
            [line.text for line in primer() if not line.charge and line.kind == "example"][::-1][: len(texts) // 2]
        )
        indices = self.vocabulary_.encode(words + harmless, self.length)
        targets = np.pad(targets, ((0, len(harmless)), (0, 0)))
        validation = self._encode(held_texts), held_targets
        with seeded(self.seed, watch):
            self.network_ = self._build()
            train_network(self.network_, (indices, targets), validation, self.epochs, part_of(watch, 0.05, 1))

    def _estimate(self, texts: Sequence[str], letters: Letters) -> tuple[Floats, np.ndarray]:
        indices = self._encode(texts)
        return logits_of(self.network_, indices).sigmoid().numpy(), indices.max(axis=1) >= FIRST_WORD

    def _embed(self, text: str) -> tuple[list[Word], Tensor, Tensor]:
        indices = torch.from_numpy(self._encode([text])).to(self.network_.output.weight.device)
        return content_words(text, self.length), self.network_.words(indices).detach(), indices != PADDING

    def _weigh(self, text: str, output: int) -> Floats:
        """Each word's part in a charge's logit (integrated gradients), shared among its characters."""
        words, vectors, present = self._embed(text)
        steps = torch.linspace(0.05, 0.95, 10, device=vectors.device)[:, None, None]
        unknown = self.network_.words.weight[UNKNOWN].detach()
        path = (unknown + steps * (vectors - unknown)).requires_grad_()
        logits = self.network_.classify(path, present.expand(len(steps), -1))
        (slopes,) = torch.autograd.grad(logits[:, output].sum(), path)
        parts = (slopes.mean(dim=0) * (vectors[0] - unknown)).sum(dim=1).tolist()
        weights = np.zeros(len(text))
        for word, part in zip(words, parts, strict=False):
            weights[word.start : word.end] = part / (word.end - word.start)
        return weights

    def _arrays(self) -> Arrays:
        weights = {name: tensor.cpu().numpy() for name, tensor in self.network_.state_dict().items()}
        return weights | {"vocabulary": self.vocabulary_.codes}

    def _restore(self, arrays: Arrays) -> None:
        codes = arrays.pop("vocabulary")
        if codes.ndim != 1 or len(codes) > MOST_WORDS:
            raise ValueError("vocabulary")
        self.vocabulary_ = Vocabulary(codes)
        with torch.device("meta"):  # The file supplies every weight, so none is drawn at random.
            network = self._build()
        state = {name: torch.tensor(array, dtype=torch.float32) for name, array in arrays.items()}
        network.load_state_dict(state, assign=True)
        self.network_ = network.to(best_device()).eval()


class MlpModel(NetworkModel):
    """256 numbers for each word, concatenated."""

    method = "mlp"
    architecture = Mlp


class AttentionModel(NetworkModel):
    """Two self-attention layers with gated pooling."""

    method = "attention"
    architecture = GatedAttention

    def gate_weights(self, text: str) -> list[tuple[Word, float]]:
        """The share of the text's vector that each word supplies."""
        words, vectors, present = self._embed(text)
        assert isinstance(self.network_, GatedAttention)
        with torch.inference_mode():
            shares = self.network_.read(vectors, present)[1][0].mean(dim=1).tolist()
        return list(zip(words, shares, strict=False))
