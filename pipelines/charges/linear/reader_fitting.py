"""Start a reader from which features occur together, and teach it the charges. Neither needs torch."""

import copy
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from pipelines.charges.linear.features import Features, presence
from pipelines.charges.linear.passages import Passages
from pipelines.charges.linear.reader import READ_LENGTH, Reader, Reading, passage_features
from pipelines.charges.linear.softmax import rivalry_slopes
from pipelines.charges.linear.training_set import Kind, TrainingSet
from pipelines.charges.text import Floats, Integers, Letters, batches
from pipelines.progress import Step, Watcher

_WIDTH, _UNITS = 128, 384
_NEARBY, _CONTEXTS = 16, 6000
_BLOCK, _LONGEST = 64, 1200
_FEATURES_KEPT, _UNITS_KEPT = 0.7, 0.8
_RATE, _EMBEDDING_RATE, _DECAY = 0.003, 0.4, 0.2
# The hidden layer reads vectors of unit length, so its weights are this much larger than the output's.
_GAIN = 5.6
# The weight of judging each charge alone, beside their rivalry; and how unlikely each is then, before any evidence.
_ALONE, _UNLIKELY = 0.5, 8
_PRIOR, _RARITY = 0.6, 0.3
_PASSES, _ADDING_PACE = 6, 0.2
_ADDING_READINGS = 6000  # A few added cases are read `_PASSES` times, and many as often as makes this number.


def fit_reader(features: Features, texts: TrainingSet, random: np.random.Generator, watch: Watcher) -> Reader:
    """A reader that has learned the texts that someone wrote, and to pass over what is put round them."""
    is_framed = np.isin(texts.kinds, [Kind.FRAMED, Kind.PROSECUTED, Kind.NO_CRIME_FRAMED])
    texts = texts.take(np.flatnonzero(texts.is_written | is_framed))
    columns = _columns(features, texts)
    reader = _untaught(features, columns, len(texts.targets.T) + 1, random)
    rarity = (texts.targets / (texts.targets.sum(axis=0) + 8) ** _RARITY).max(axis=1)
    importance = np.where(rarity > 0, rarity / rarity[rarity > 0].mean(), 1)
    _teach(reader, features, columns, texts.outputs, importance, _PASSES, 1, random, watch)
    return reader


def extended_reader(
    base: Reader, features: Features, texts: TrainingSet, random: np.random.Generator, watch: Watcher
) -> Reader:
    """``base``, moved a little towards the cases among the texts. The others hold it in place."""
    added = np.isin(texts.kinds, [Kind.CASE, Kind.NO_CRIME_CASE])
    repeats = np.where(added, np.clip(_ADDING_READINGS // added.sum(), 1, _PASSES), texts.is_written)
    texts = texts.take(np.repeat(np.arange(len(repeats)), repeats))
    new = [-1] * (len(texts.targets.T) + 1 - len(base.output_bias))
    output, output_bias = np.insert(base.output, new, 0, axis=1), np.insert(base.output_bias, new, 0)
    reader = replace(copy.deepcopy(base), output=output, output_bias=output_bias)
    columns = _columns(features, texts)
    _teach(reader, features, columns, texts.outputs, np.ones(len(columns)), 1, _ADDING_PACE, random, watch)
    return reader


def _columns(features: Features, texts: TrainingSet) -> list[Integers]:
    folded = map(Letters.of, batches(texts.texts))
    return [own for part in folded for own in np.hsplit(features.columns(part), part.starts[1:-1])]


def _untaught(features: Features, texts: list[Integers], outputs: int, random: np.random.Generator) -> Reader:
    """Features that keep the same company start alike: the main axes of their mutual information with common ones."""
    nearby = Passages.of(np.array([text.shape[1] for text in texts]), _NEARBY)
    present = presence(features.count(np.hstack(texts), nearby.lengths))
    contexts = np.argsort(-np.sqrt(present.sum(axis=0)) * features.weights)[:_CONTEXTS]
    pairs = sparse.coo_array(present.T @ present[:, contexts])
    usual = pairs.sum(axis=0) ** 0.75
    information = np.log(pairs.data * usual.sum() / pairs.sum(axis=1)[pairs.row] / usual[pairs.col])
    pairs.data = np.maximum(information - 0.5, 0) * -np.expm1(-pairs.data / 2)
    axes, spread, _ = randomized_svd(normalize(pairs.tocsr()), _WIDTH, n_iter=3, random_state=0)
    embeddings = normalize(axes * spread**0.4) * (0.6 * np.sqrt(_WIDTH))

    def layer(inputs: int, *shape: int) -> Floats:
        return (random.uniform(-1, 1, shape) / np.sqrt(inputs)).astype(np.float32)

    hidden, output = _GAIN * layer(_WIDTH, _WIDTH, _UNITS), layer(2 * _UNITS, 2 * _UNITS, outputs)
    return Reader(embeddings.astype(np.float32), hidden, layer(_WIDTH, _UNITS), output, np.zeros(outputs, np.float32))


@dataclass
class _Adam:
    weights: Floats
    gain: float = 1

    def __post_init__(self) -> None:
        self.mean, self.square, self.steps = np.zeros_like(self.weights), np.zeros_like(self.weights), 0

    def step(self, gradient: Floats, rate: float) -> None:
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.001 * (gradient * gradient - self.square)
        self.weights *= 1 - rate * _DECAY
        self.weights -= self.mean / np.sqrt(self.square + 1e-18) * (rate * self.gain * (1 - 0.999**self.steps) ** 0.5)


def _teach(
    reader: Reader,
    features: Features,
    texts: list[Integers],
    outputs: Floats,
    importance: Floats,
    passes: int,
    pace: float,
    random: np.random.Generator,
    watch: Watcher,
) -> None:
    """Gradient descent, in place: Adam for the layers, and Adagrad for the embeddings that a block uses."""
    blocks = len(texts) // _BLOCK + 1
    layers = [_Adam(reader.hidden, _GAIN), *map(_Adam, (reader.hidden_bias, reader.output, reader.output_bias))]
    squares = np.full(len(reader.embeddings), 1e-9, np.float32)
    prior = (_PRIOR * np.log(outputs[:, :-1].sum(axis=0) + 5)).astype(np.float32)
    emphasis = (importance / importance.mean() / _BLOCK).astype(np.float32)
    order = [rows for _pass in range(passes) for rows in np.array_split(random.permutation(len(texts)), blocks)]
    for step, rows in enumerate(order):
        block = [texts[row][:, :_LONGEST] for row in rows]
        passages = Passages.of(np.array([text.shape[1] for text in block]), READ_LENGTH * random.uniform(0.75, 1.25))
        inputs = passage_features(features, np.hstack(block), passages)
        inputs.data *= _dropout(inputs.data.shape, _FEATURES_KEPT, random)
        inputs.eliminate_zeros()
        reading = reader.read(inputs, passages)
        kept = _dropout(reading.pooled.shape, _UNITS_KEPT, random)
        pooled = reading.pooled * kept
        slopes = _slopes(reader.logits(pooled), outputs[rows], prior) * emphasis[rows, None]
        units, embedded = _backwards(reader, reading, passages, slopes @ reader.output.T * kept)
        rate = pace * min(1, (step + 1) / 50) * (1 - step / len(order))
        gradients = reading.embedded.T @ units, units.sum(axis=0), pooled.T @ slopes, slopes.sum(axis=0)
        for layer, gradient in zip(layers, gradients, strict=True):
            layer.step(gradient, _RATE * rate)
        used = np.flatnonzero(np.bincount(inputs.indices))
        gradient = inputs.tocsc()[:, used].T @ embedded
        squares[used] += np.einsum("fw,fw->f", gradient, gradient) / gradient.shape[1]
        reader.embeddings[used] -= gradient * (_EMBEDDING_RATE * rate / np.sqrt(squares[used]))[:, None]
        watch(Step(step / len(order)))


def _backwards(reader: Reader, reading: Reading, passages: Passages, pooled: Floats) -> tuple[Floats, Floats]:
    """From the loss's slopes at ``reading.pooled``, those at the units' inputs and at the passages' embeddings."""
    highest, mean = np.hsplit(pooled, 2)
    units = highest[passages.owners] * (reading.units == reading.pooled[passages.owners, : highest.shape[1]])
    units += (mean / passages.counts[:, None].astype(np.float32))[passages.owners]
    units *= reading.units > 0
    embedded = units @ reader.hidden.T
    embedded -= reading.embedded * np.einsum("pw,pw->p", embedded, reading.embedded)[:, None]
    return units, embedded / reading.lengths


def _dropout(shape: tuple[int, ...], kept: float, random: np.random.Generator) -> Floats:
    return (random.random(shape, np.float32) < kept) / np.float32(kept)


def _slopes(logits: Floats, outputs: Floats, prior: Floats) -> Floats:
    """The gradient of the loss. How common a charge is stays in the ``prior``, which the ranker knows anyway."""
    charges = logits[:, :-1] + prior
    slopes = _ALONE * (expit(np.column_stack([charges - _UNLIKELY, logits[:, -1]])) - outputs)
    slopes[:, :-1] += rivalry_slopes(charges, outputs[:, :-1])
    return slopes * (np.abs(slopes) > 1e-8)
