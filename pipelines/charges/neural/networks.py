"""The MLP and the self-attention network. Shapes: B cases, L words, C charges."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from pipelines.charges.preparing.words import PADDING

WORD_WIDTH = 256
TEXT_WIDTH = 512


@dataclass(frozen=True)
class Sizes:
    """What the data decides about a network."""

    vocabulary: int
    length: int
    charges: int


class Network(nn.Module):
    """Word indices (B, L) to one logit for each charge (B, C)."""

    width: int  # of the vector that stands for a text

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        # Looking up a row is the same as a linear layer on a one-hot word.
        self.words = nn.Embedding(sizes.vocabulary, WORD_WIDTH, padding_idx=PADDING)
        nn.init.normal_(self.words.weight, std=0.05)
        self.output = nn.Linear(self.width, sizes.charges)

    def forward(self, indices: Tensor) -> Tensor:
        """The logits."""
        return self.classify(self.words(indices), indices != PADDING)

    def classify(self, words: Tensor, present: Tensor) -> Tensor:
        """The logits, from word vectors (B, L, 256) and the mask (B, L) that is false on padding."""
        return self.output(functional.dropout(self.summarise(words, present), 0.2, self.training))

    def summarise(self, words: Tensor, present: Tensor) -> Tensor:
        """One vector for each text (B, width)."""
        raise NotImplementedError


class Mlp(Network):
    """Each word becomes 256 numbers, and a fully connected network reads them end to end."""

    width = 128

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.hidden = nn.Linear(sizes.length * WORD_WIDTH, self.width)
        # Every place starts with the same weights, so what a word means need not be learned L times over.
        with torch.no_grad():
            start = torch.randn(self.width, WORD_WIDTH) / WORD_WIDTH**0.5
            self.hidden.weight.copy_((start - start.mean(dim=1, keepdim=True)).repeat(1, sizes.length))

    def summarise(self, words: Tensor, present: Tensor) -> Tensor:
        """One vector for each text (B, width)."""
        joined = (words.relu() * present[..., None]).flatten(1)  # (B, L * 256)
        return self.hidden(joined).relu()


class SelfAttention(nn.Module):
    """Each word gathers from the others, with a learned preference for its neighbours."""

    heads, key_width, reach = 4, 16, 8

    def __init__(self, width_in: int, width_out: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width_in)
        self.project = nn.Linear(width_in, 2 * self.heads * self.key_width + width_out)
        distances = torch.arange(-self.reach, self.reach + 1).abs()
        self.nearness = nn.Parameter(-torch.tensor([[1.0], [0.5], [0.2], [0.0]]) * distances)

    def forward(self, words: Tensor, present: Tensor) -> Tensor:
        """(B, L, in) to (B, L, out)."""
        words = self.norm(words)
        keys = self.heads * self.key_width
        query, key, value = (
            part.unflatten(2, (self.heads, -1)).transpose(1, 2)  # (B, heads, L, width)
            for part in self.project(words).tensor_split([keys, 2 * keys], dim=2)
        )
        places = torch.arange(words.shape[1], device=words.device)
        offsets = (places[None] - places[:, None]).clamp(-self.reach, self.reach) + self.reach
        bias = self.nearness[:, offsets] - 1e4 * ~present[:, None, None, :]  # (B, heads, L, L)
        shares = (query @ key.transpose(2, 3) / self.key_width**0.5 + bias).softmax(dim=3)
        gathered = (shares @ value).transpose(1, 2).flatten(2)
        return words.repeat(1, 1, gathered.shape[2] // words.shape[2]) + gathered.relu()


class GatedAttention(Network):
    """Two self-attention layers, then gates that decide how much each word adds to the text's vector."""

    width, gates = TEXT_WIDTH, 8

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.first = SelfAttention(WORD_WIDTH, WORD_WIDTH)
        self.second = SelfAttention(WORD_WIDTH, TEXT_WIDTH)
        self.gate = nn.Linear(TEXT_WIDTH, self.gates)
        self.norm = nn.LayerNorm(TEXT_WIDTH)

    def read(self, words: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """The words in context (B, L, 512), and each gate's weights (B, L, gates), which add up to 1."""
        context = self.second(self.first(words, present), present)
        return context, (self.gate(context) - 1e4 * ~present[..., None]).softmax(dim=1)

    def summarise(self, words: Tensor, present: Tensor) -> Tensor:
        """One vector for each text (B, width)."""
        longest = max(int(present.sum(dim=1).max()), 1)
        context, weights = self.read(words[:, :longest], present[:, :longest])
        pooled = (context.unflatten(2, (self.gates, -1)) * weights[..., None]).sum(dim=1)
        return self.norm(pooled.flatten(1))
