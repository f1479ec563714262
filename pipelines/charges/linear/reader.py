"""A small network that reads a text a clause or two at a time, and so can see which words stand together.

A passage is the sum of its features' embeddings. One hidden layer looks at each, and the charges are scored from
what the units found most strongly, and on average, anywhere in the text.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pipelines.charges.linear.arrays import check_arrays, quantised
from pipelines.charges.linear.features import Features
from pipelines.charges.linear.passages import Passages
from pipelines.charges.text import Floats, Integers
from pipelines.storage.model_file import Arrays

READ_LENGTH = 32
_DAMPING = 1280  # added to a passage's squared length, so that a word or two does not fill it
_LAYERS = ("hidden", "hidden_bias", "output", "output_bias")


class Reading(NamedTuple):
    """The way from passages to scores."""

    lengths: Floats  # passages x 1: what each embedding was divided by
    embedded: Floats  # passages x width
    units: Floats  # passages x units
    pooled: Floats  # texts x (2 x units): the highest, then the mean


def passage_features(features: Features, columns: Integers, passages: Passages) -> sparse.csr_array:
    """Passages x features, with an entry for each occurrence, which needs no sorting."""
    indices, starts = columns.T.ravel().astype(np.int32), np.append(0, 2 * np.cumsum(passages.lengths)).astype(np.int32)
    shape = len(passages.owners), len(features.buckets)
    rows = sparse.csr_array((features.weights.take(indices) * (indices > 0), indices, starts), shape=shape)
    rows.eliminate_zeros()
    return rows


@dataclass(frozen=True)
class Reader:
    """Its outputs are the charges, and last "any offence"."""

    embeddings: Floats  # features x width
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def read(self, rows: sparse.csr_array, passages: Passages) -> Reading:
        """Everything below the output layer, from `passage_features`."""
        embedded = rows @ self.embeddings
        lengths = np.sqrt(np.einsum("pw,pw->p", embedded, embedded) + _DAMPING)[:, None]
        embedded /= lengths
        units = embedded @ self.hidden
        units += self.hidden_bias
        np.maximum(units, np.zeros_like(self.hidden_bias), out=units)
        mean = passages.total(units, 1 / passages.counts[passages.owners])
        return Reading(lengths, embedded, units, np.hstack([passages.best(units), mean]))

    def logits(self, pooled: Floats) -> Floats:
        """Texts x outputs."""
        return pooled @ self.output + self.output_bias

    def score(self, features: Features, columns: Integers, lengths: Integers) -> Floats:
        """Texts x outputs, from the `Features.columns` of texts that have these lengths."""
        passages = Passages.of(lengths, READ_LENGTH)
        return self.logits(self.read(passage_features(features, columns, passages), passages).pooled)

    def to_arrays(self) -> Arrays:
        """What a model file keeps."""
        own = dict(zip(("levels", "scales"), quantised(self.embeddings), strict=True))
        return {f"reader.{name}": array for name, array in (own | {n: getattr(self, n) for n in _LAYERS}).items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, features: int, outputs: int) -> "Reader | None":
        """The reader in a model file, if it has one."""
        own = {name.removeprefix("reader."): array for name, array in arrays.items() if name.startswith("reader.")}
        if not own:
            return None
        width, units = own["hidden"].shape
        check_arrays(
            own,
            levels=(np.int8, features, width),
            scales=(np.float32, features),
            hidden=(np.float32, width, units),
            hidden_bias=(np.float32, units),
            output=(np.float32, 2 * units, outputs),
            output_bias=(np.float32, outputs),
        )
        return cls(own["levels"] * own["scales"][:, None], *(own[name] for name in _LAYERS))
