"""What the three models share: labels, the way from texts to opinions, and the model file."""

import importlib.util
import pkgutil
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any, ClassVar, Self, cast

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pipelines import installation
from pipelines.charges.card import MAX_CHARGES, Document, Method, ModelCard
from pipelines.charges.law.catalogue import catalogue
from pipelines.charges.law.defences import without_denials
from pipelines.charges.law.names import GROUPINGS, charges_in, current_name
from pipelines.charges.law.suspects import accounts
from pipelines.charges.metrics import Labels, measure, multi_hot
from pipelines.charges.opinion import Abstention, Coverage, Opinion
from pipelines.charges.preparing.words import Word
from pipelines.charges.settings import RANGES
from pipelines.charges.text import MAX_CHARACTERS, Floats, Letters, batches, leading, normalised
from pipelines.errors import UserError
from pipelines.i18n import Message, _
from pipelines.progress import Step, Watcher, unwatched
from pipelines.storage.model_file import Arrays, SavedModel, damaged, dump_model, load_model

Label = str | int | Iterable[str]

FEWEST_CHARACTERS = 5
MOST_NAMED = 8
_NEGLIGIBLE, _CLEAR = 0.01, 0.8
_BRIEF = 110
_ESTIMATORS = {
    "linear": "pipelines.charges.linear.model:LinearModel",
    "mlp": "pipelines.charges.neural.models:MlpModel",
    "attention": "pipelines.charges.neural.models:AttentionModel",
}


class ChargeModel(BaseEstimator, SavedModel):
    """Texts in, charges out. A label is a list of names, or a cell such as ``"盗窃罪;诈骗罪"``; empty is no crime.

    ``outputs_`` are the labels as they were learned, and ``classes_`` today's charges for them. They differ only
    in a model from format 1, which may have former names and CAIL's groupings.
    """

    job = "charges"
    method: ClassVar[Method]
    card_: ModelCard

    def fit(
        self,
        X: Iterable[str],
        y: Iterable[Label],
        *,
        X_val: Iterable[str] = (),
        y_val: Iterable[Label] = (),
        watch: Watcher = unwatched,
    ) -> Self:
        """Learn from cases. A network stops early on the validation cases; the linear model learns them."""
        self._check_parameters()
        texts, labels = as_texts(X), as_labels(y)
        held_texts, held_labels = as_texts(X_val), as_labels(y_val)
        if len(texts) != len(labels) or len(held_texts) != len(held_labels):
            raise ValueError("X and y differ in length.")
        self._set_outputs(sorted({name for names in (*labels, *held_labels) for name in names}))
        self._learn(texts, self.multi_hot(labels), held_texts, self.multi_hot(held_labels), watch)
        self.card_ = ModelCard(cases=len(texts) + len(held_texts), public_vocabulary=True)
        return self.annotate()

    def annotate(self, **facts: object) -> Self:
        """Change what the card says, and with it the model's file and version."""
        self.card_ = self.card_.model_copy(update=facts)
        for stale in ("_file", "version"):
            self.__dict__.pop(stale, None)
        return self

    def multi_hot(self, labels: Labels) -> Floats:
        """A row for each case, with 1 under each of its charges that the model knows."""
        return multi_hot(labels, self.outputs_)

    def predict_proba(self, X: Iterable[str]) -> Floats:
        """For each text, the probability of each of ``classes_``, before the law's rules. Rows need not add up to 1."""
        check_is_fitted(self)
        parts = [self._probabilities(list(map(without_denials, normalised(b))))[0] for b in batches(as_texts(X))]
        return np.concatenate([np.empty((0, len(self.classes_)), np.float32), *parts])

    def predict(self, X: Iterable[str]) -> list[list[str]]:
        """The charges of each text, most likely first; an empty list where the model abstains."""
        return [opinion.names for opinion in self.opinions(X)]

    def opinions(self, X: Iterable[str]) -> list[Opinion]:
        """The charges of each text with their probabilities and cautions, or the reason that there are none."""
        return [opinion for _probabilities, opinions in self.estimate(X) for opinion in opinions]

    def score(self, X: Iterable[str], y: Iterable[Label]) -> float:
        """The mean of micro-F1 and macro-F1, over the cases that have a charge."""
        labels, answers = as_labels(y), self.predict(X)
        charges = list({name for names in (*labels, *answers) for name in names})
        metrics = measure(multi_hot(labels, charges) > 0, multi_hot(answers, charges) > 0)
        return metrics.score if metrics else float("nan")

    def estimate(self, X: Iterable[str], watch: Watcher = unwatched) -> Iterator[tuple[Floats, list[Opinion]]]:
        """The probabilities and the opinions, a batch of texts at a time."""
        check_is_fitted(self)
        known = frozenset(self.classes_)
        coverage = Coverage(known, frozenset(self.card_.without_cases), known.issuperset(catalogue()))
        everything, done, reasons = as_texts(X), 0, list(Abstention)
        for batch in batches(everything):
            watch(Step(done / len(everything)))
            done += len(batch)
            stated = normalised(batch)
            texts = list(map(without_denials, stated))
            probabilities, doubts = self._probabilities(texts)
            leaders = leading(probabilities, MOST_NAMED)
            chances = np.take_along_axis(probabilities, leaders, axis=1)
            rows = zip(
                self.classes_[leaders].tolist(), chances.tolist(), (chances >= _NEGLIGIBLE).sum(axis=1), strict=True
            )
            likely = (dict(zip(names[:count], row, strict=False)) for names, row, count in rows)
            opinions = [
                coverage.decide("".join(text.split()), found, reasons[doubt], denies=text != rest)
                for text, rest, found, doubt in zip(stated, texts, likely, doubts.tolist(), strict=True)
            ]
            yield probabilities, opinions

    def weigh(self, text: str, charge: str) -> Floats:
        """How much each character of a text speaks for a charge."""
        output = int(np.flatnonzero(self._class_of == self.classes_.tolist().index(charge))[0])
        return self._weigh(without_denials(normalised([text])[0]), output)

    def gate_weights(self, text: str) -> list[tuple[Word, float]]:
        """The share of the text's vector that each word supplies. Only the attention network has a gate."""
        return []

    def card(self) -> list[tuple[str, str]]:
        """The model's card, as headings and text."""
        return self.card_.describe(self.method, len(self.classes_))

    def warnings(self) -> list[str]:
        """What anyone who relies on its answers must be told."""
        return [_("This model learned from synthetic cases. Do not use it on real ones.")] * self.card_.synthetic

    def _check_parameters(self) -> None:
        for name, value in self.get_params().items():
            allowed = RANGES[name]
            if not isinstance(value, Integral) or int(value) not in allowed:
                raise ValueError(f"{name} must be a whole number from {allowed[0]} to {allowed[-1]}, not {value!r}.")

    def _set_outputs(self, outputs: list[str]) -> None:
        check_charge_count(len(outputs))
        names = list(map(current_name, outputs))
        classes = list(dict.fromkeys(name for name in names if name not in GROUPINGS))
        self.outputs_, self.classes_, self.n_features_in_ = outputs, np.array(classes, object), 1
        self._class_of = np.array([classes.index(name) if name in classes else -1 for name in names])

    def _probabilities(self, texts: Sequence[str]) -> tuple[Floats, np.ndarray]:
        """Texts x classes, and for each text the model's own reason to abstain."""
        letters = Letters.of(texts)
        probabilities, is_offence = self._estimate(texts, letters)
        # A brief text is scored in one piece, where one suspect's act would drown another's.
        brief = [(row, accounts(text)) for row, text in enumerate(texts) if len(text) < _BRIEF and is_offence[row]]
        if told := [(row, own) for row, by_name in brief if len(by_name) > 1 for own in by_name.values()]:
            rows, parts = zip(*told, strict=True)
            alone = self._estimate(parts, Letters.of(parts))[0]
            np.maximum.at(probabilities, list(rows), alone * (alone >= _CLEAR))
        if len(self.classes_) < len(self.outputs_):
            merged = [probabilities[:, self._class_of == place].max(axis=1) for place in range(len(self.classes_))]
            probabilities = np.column_stack(merged)
        chinese, latin = letters.count(chinese=True), letters.count(chinese=False)
        foreign, short = latin > 4 * chinese + FEWEST_CHARACTERS, chinese < FEWEST_CHARACTERS
        probabilities[foreign | short] = 0
        reasons = [Abstention.NOT_CHINESE, Abstention.TOO_SHORT, Abstention.NO_OFFENCE]
        return probabilities, np.select([foreign, short, ~is_offence], reasons)

    def _to_file(self) -> bytes:
        check_is_fitted(self)
        document = Document(method=self.method, charges=self.outputs_, settings=self.get_params(), card=self.card_)
        return dump_model("charges", document, self._arrays())

    @classmethod
    def _from_file(cls, data: bytes) -> Self:
        document, arrays = load_model(data, "charges", Document, {1: _from_format_1})
        if not all(np.isfinite(array).all() for array in arrays.values() if array.dtype.kind == "f"):
            raise damaged()
        estimator = model_class(document.method)
        try:
            model = estimator(**document.settings)
            model._check_parameters()
            model._set_outputs(list(document.charges))
            model.card_ = document.card
            model._restore(arrays)
        except (KeyError, TypeError, ValueError, RuntimeError) as error:
            raise damaged() from error
        return cast(Self, model)

    @classmethod
    def _migrate(cls, arrays: Arrays) -> None:
        """Turn the arrays of format 1 into today's, in place."""

    @abstractmethod
    def _learn(
        self, texts: list[str], targets: Floats, held_texts: list[str], held_targets: Floats, watch: Watcher
    ) -> None: ...

    @abstractmethod
    def _estimate(self, texts: Sequence[str], letters: Letters) -> tuple[Floats, np.ndarray]:
        """The probability of each output, and whether each text describes an offence at all."""

    @abstractmethod
    def _weigh(self, text: str, output: int) -> Floats: ...

    @abstractmethod
    def _arrays(self) -> Arrays: ...

    @abstractmethod
    def _restore(self, arrays: Arrays) -> None: ...


def _from_format_1(document: dict[str, Any], arrays: Arrays) -> None:
    estimator = model_class(document["method"])
    try:
        estimator._migrate(arrays)
    except ValueError as error:
        raise damaged() from error


def has_networks() -> bool:
    """Whether torch is installed. It is not imported to find out."""
    return importlib.util.find_spec("torch") is not None


def how_to_add_networks() -> Message:
    """What to do about the missing ``neural`` extra, for the way that Mingjian was installed."""
    if installation.is_bundle():
        return Message(
            "The two networks are in the larger bundle, whose name ends in “neural”. Unzip it and start Mingjian "
            "from there. Your work is kept."
        )
    if command := installation.neural_command():
        return Message(
            "The two networks need the “neural” extra. Run this in a terminal (on Windows, Command Prompt), then "
            "restart Mingjian: {command}",
            command=command,
        )
    return Message("The two networks need PyTorch, which is not made for Intel Macs.")


def model_class(method: Method) -> type[ChargeModel]:
    """The estimator of a method, imported on first use."""
    estimator = _ESTIMATORS[method]
    if method != "linear" and not has_networks():
        raise UserError("{reason}", reason=how_to_add_networks())
    return cast(type[ChargeModel], pkgutil.resolve_name(estimator))


def check_charge_count(count: int) -> None:
    """Refuse labels that no model could learn."""
    if count < 2:
        raise UserError("The cases must cover at least two different charges. Add cases of another charge.")
    if count > MAX_CHARGES:
        raise UserError(
            "There are {count:,} different charges, and the limit is {limit}. Check that the right column "
            "was chosen, and separate several charges with a semicolon.",
            count=count,
            limit=MAX_CHARGES,
        )


def as_texts(X: Iterable[str]) -> list[str]:
    """A list or column of texts, in which anything else counts as empty."""
    if getattr(X, "shape", ())[1:] == (1,):
        X = np.asarray(X, object)[:, 0]
    if isinstance(X, str) or getattr(X, "ndim", 1) != 1:
        raise TypeError("X must be a list or a column of texts.")
    texts = [text if isinstance(text, str) else "" for text in X]
    if max(map(len, texts), default=0) > MAX_CHARACTERS:
        raise UserError("A text is longer than the limit of {limit:,} characters.", limit=MAX_CHARACTERS)
    return texts


def as_labels(y: Iterable[Label]) -> Labels:
    """Each label as today's names. A number becomes its digits."""
    lists = ([label] if isinstance(label, str) or not isinstance(label, Iterable) else label for label in y)
    return [charges_in(";".join(map(str, names))) for names in lists]
