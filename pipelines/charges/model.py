"""What the three models share: labels, the decision to name charges or abstain, and the model file."""

import importlib.util
import pkgutil
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar, Self, cast

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pipelines.charges.card import MAX_CHARGES, METHODS, Card, Document, Method
from pipelines.charges.names import charges_in
from pipelines.charges.text import MAX_CHARACTERS, Floats, Integers, Letters, batches
from pipelines.charges.words import Word
from pipelines.errors import UserError
from pipelines.i18n import Message, _
from pipelines.progress import Step, Watcher, unwatched
from pipelines.storage.model_file import Arrays, SavedModel, damaged, dump_model, load_model

Labels = Sequence[tuple[str, ...]]

FEWEST_CHARACTERS = 5
CANDIDATES = 5
WORTH_LISTING = 0.01
MOST_NAMED = 8
# The best candidate is named from the first probability, and any other from the second.
NAME_BEST, NAME_OTHER = 0.2, 0.45
NO_NETWORKS = Message(
    "The two networks need the “neural” extra. In Mingjian's folder, run: {command}",
    command='pip install -c constraints.txt ".[neural]"',
)
_ESTIMATORS = {
    "linear": "pipelines.charges.linear.model:LinearModel",
    "mlp": "pipelines.charges.neural.models:MlpModel",
    "attention": "pipelines.charges.neural.models:AttentionModel",
}


class Outcome(IntEnum):
    """Whether charges were named, and if not, why."""

    NAMED = 0
    NOT_CHINESE = 1
    TOO_SHORT = 2
    NO_OFFENCE = 3
    UNSURE = 4


REASONS = {
    Outcome.NOT_CHINESE: Message("The text is not in Chinese. The model reads Chinese only."),
    Outcome.TOO_SHORT: Message("The text is too short. Say who did what, to whom, and with what result."),
    Outcome.NO_OFFENCE: Message("The text does not seem to describe an offence. If it does, give more detail."),
    Outcome.UNSURE: Message("No charge is likely enough to name. Add the act, the intent and the result."),
}


@dataclass(frozen=True)
class Findings:
    """Each text's leading charges (places in ``classes``), best first. The first ``named`` are named."""

    classes: np.ndarray
    leaders: Integers
    probabilities: Floats
    named: Integers
    outcomes: Integers

    @classmethod
    def join(cls, parts: Sequence["Findings"]) -> "Findings":
        """One model's findings for several runs of texts, end to end."""
        return cls(parts[0].classes, *map(np.concatenate, zip(*(part._by_text for part in parts), strict=True)))

    def __getitem__(self, texts: slice) -> "Findings":
        leaders, probabilities, named, outcomes = (array[texts] for array in self._by_text)
        return Findings(self.classes, leaders, probabilities, named, outcomes)

    @property
    def _by_text(self) -> tuple[np.ndarray, ...]:
        return self.leaders, self.probabilities, self.named, self.outcomes

    @property
    def charges(self) -> list[list[str]]:
        """The names given to each text; none where the model abstains."""
        names = self.classes[self.leaders].tolist()
        return [row[:count] for row, count in zip(names, self.named.tolist(), strict=True)]


class ChargeModel(BaseEstimator, SavedModel):
    """Texts in, charges out. A label is a list of names, or a cell such as ``"盗窃罪;诈骗罪"``."""

    job = "charges"
    method: ClassVar[Method]
    classes_: np.ndarray
    card_: Card

    def fit(
        self,
        X: Iterable[str],
        y: Iterable[str | Iterable[str]],
        *,
        X_val: Iterable[str] = (),
        y_val: Iterable[str | Iterable[str]] = (),
        watch: Watcher = unwatched,
    ) -> Self:
        """Learn from cases. A network stops early on the validation cases; the linear model learns them."""
        texts, labels = _texts(X), _labels(y)
        held_texts, held_labels = _texts(X_val), _labels(y_val)
        if len(texts) != len(labels) or len(held_texts) != len(held_labels):
            raise ValueError("X and y differ in length.")
        classes = sorted({name for names in (*labels, *held_labels) for name in names})
        check_charge_count(len(classes))
        self.classes_ = np.array(classes, object)
        self._learn(texts, self.multi_hot(labels), held_texts, self.multi_hot(held_labels), watch)
        self.card_ = Card(cases=0)
        return self.annotate(cases=len(texts) + len(held_texts))

    def annotate(self, **facts: object) -> Self:
        """Change what the card says, and with it the model's file and version."""
        self.card_ = self.card_.model_copy(update=facts)
        for stale in ("_file", "version"):
            vars(self).pop(stale, None)
        return self

    def card(self) -> list[tuple[str, str]]:
        """The model's card, as headings and values."""
        card = self.card_
        lines = {
            _("Kind of model"): str(METHODS[self.method]),
            _("Learned from"): _(
                "{cases:,} cases with {charges} charges", cases=card.cases, charges=len(self.classes_)
            ),
            _("Note"): card.note,
        }
        if card.test and not card.synthetic:
            lines[_("Test")] = _(
                "On {cases:,} cases held back: exact match {exact:.0%}, micro F1 {micro:.2f}, macro F1 {macro:.2f}",
                cases=card.test.cases,
                exact=card.test.exact_match,
                micro=card.test.micro_f1,
                macro=card.test.macro_f1,
            )
        if "CAIL2018" in card.note:
            lines[_("Note")] = _("The cases are judgments from CAIL2018 (Xiao et al., 2018), labelled by the courts.")
            lines[_("Limits")] = _(
                "It knows the charge names used before 2018, so newer ones such as 帮助信息网络犯罪活动罪 and 袭警罪 "
                "are never named. It is weak on rare charges, and less sure on short or everyday wording."
            )
        lines[_("Privacy")] = _("The model holds charge names and numbers, and no text from any case.")
        return [(heading, value) for heading, value in lines.items() if value]

    def warnings(self) -> list[str]:
        """What anyone who relies on its answers must be told."""
        synthetic = _("These cases are synthetic and model-labelled. Scores on them say nothing about real accuracy.")
        return [synthetic] if self.card_.synthetic else []

    def multi_hot(self, labels: Labels) -> Floats:
        """A row for each case, with 1 under each of its charges that the model knows."""
        return multi_hot(labels, self.classes_.tolist())

    def predict_proba(self, X: Iterable[str]) -> Floats:
        """For each text, the probability of each of ``classes_``. A row need not add up to 1."""
        return self.estimate(X)[0]

    def predict(self, X: Iterable[str]) -> list[list[str]]:
        """The charges of each text, most likely first; an empty list where the model abstains."""
        return self.decide(*self.estimate(X)).charges

    def score(self, X: Iterable[str], y: Iterable[str | Iterable[str]]) -> float:
        """The mean of micro-F1 and macro-F1."""
        from pipelines.charges.evaluation import evaluate

        return evaluate(self, _texts(X), _labels(y)).scores.score

    def estimate(self, X: Iterable[str], watch: Watcher = unwatched) -> tuple[Floats, Integers]:
        """The probabilities, and for each text an `Outcome` that says whether they mean anything."""
        check_is_fitted(self)
        probabilities = [np.empty((0, len(self.classes_)), np.float32)]
        outcomes = [np.empty(0, np.int64)]
        everything, done = _texts(X), 0
        for texts in batches(everything):
            watch(Step(done / len(everything)))
            done += len(texts)
            letters = Letters.of(texts)
            chances, is_offence = self._estimate(texts, letters)
            chinese, latin = letters.count(chinese=True), letters.count(chinese=False)
            foreign, short = latin > 4 * chinese + FEWEST_CHARACTERS, chinese < FEWEST_CHARACTERS
            chances[foreign | short] = 0
            probabilities.append(chances)
            outcomes.append(
                np.select(
                    [foreign, short, ~is_offence, chances.max(axis=1) < NAME_BEST],
                    [Outcome.NOT_CHINESE, Outcome.TOO_SHORT, Outcome.NO_OFFENCE, Outcome.UNSURE],
                )
            )
        return np.concatenate(probabilities), np.concatenate(outcomes)

    def decide(self, probabilities: Floats, outcomes: Integers) -> Findings:
        """Turn `estimate`'s result into named charges and runners-up."""
        leaders = leading(probabilities, MOST_NAMED)
        chances = np.take_along_axis(probabilities, leaders, axis=1)
        named = np.maximum((chances >= NAME_OTHER).sum(axis=1), 1) * (outcomes == Outcome.NAMED)
        return Findings(self.classes_, leaders, chances, named, outcomes)

    def _to_file(self) -> bytes:
        check_is_fitted(self)
        document = Document(
            method=self.method, charges=self.classes_.tolist(), settings=self.get_params(), card=self.card_
        )
        return dump_model("charges", document, self._arrays())

    @classmethod
    def _from_file(cls, data: bytes) -> Self:
        document, arrays = load_model(data, "charges", Document)
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise damaged()
        try:
            model = model_class(document.method)(**document.settings)
            model.classes_, model.card_ = np.array(document.charges, object), document.card
            model._restore(arrays)
        except UserError:
            raise
        except (KeyError, TypeError, ValueError, RuntimeError) as error:
            raise damaged() from error
        return cast(Self, model)

    def gate_weights(self, text: str) -> list[tuple[Word, float]]:
        """The share of the text's vector that each word supplies. Only the attention network has a gate."""
        return []

    @abstractmethod
    def weigh(self, text: str, charge: str) -> Floats:
        """How much each character of a text speaks for a charge."""

    @abstractmethod
    def _learn(
        self, texts: list[str], targets: Floats, held_texts: list[str], held_targets: Floats, watch: Watcher
    ) -> None: ...

    @abstractmethod
    def _estimate(self, texts: Sequence[str], letters: Letters) -> tuple[Floats, np.ndarray]:
        """The probabilities, and whether each text describes an offence at all."""

    @abstractmethod
    def _arrays(self) -> Arrays: ...

    @abstractmethod
    def _restore(self, arrays: Arrays) -> None: ...


def has_networks() -> bool:
    """Whether torch is installed. It is not imported to find out."""
    return importlib.util.find_spec("torch") is not None


def model_class(method: Method) -> type[ChargeModel]:
    """The estimator of a method, imported on first use."""
    if method != "linear" and not has_networks():
        raise UserError("{reason}", reason=NO_NETWORKS)
    return cast(type[ChargeModel], pkgutil.resolve_name(_ESTIMATORS[method]))


def multi_hot(labels: Labels, classes: Sequence[str]) -> Floats:
    """Labels as rows of 0 and 1.

    >>> multi_hot([("盗窃", "诈骗"), ("抢劫",)], ["盗窃", "抢劫", "诈骗"]).tolist()
    [[1.0, 0.0, 1.0], [0.0, 1.0, 0.0]]
    """
    place = {name: i for i, name in enumerate(classes)}
    rows = np.zeros((len(labels), len(classes)), np.float32)
    for row, names in enumerate(labels):
        for name in names:
            if name in place:
                rows[row, place[name]] = 1
    return rows


def leading(scores: Floats, count: int) -> Integers:
    """The columns of each row's highest scores, best first."""
    count = min(count, scores.shape[1])
    columns = np.argpartition(-scores, count - 1, axis=1)[:, :count]
    order = np.argsort(-np.take_along_axis(scores, columns, axis=1), axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1)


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


def _texts(X: Iterable[str]) -> list[str]:
    if isinstance(X, str) or getattr(X, "ndim", 1) != 1:
        raise TypeError("X must be a list or a column of texts.")
    texts = [text if isinstance(text, str) else "" for text in X]
    if max(map(len, texts), default=0) > MAX_CHARACTERS:
        raise UserError("A text is longer than the limit of {limit:,} characters.", limit=MAX_CHARACTERS)
    return texts


def _labels(y: Iterable[str | Iterable[str]]) -> Labels:
    return [charges_in(cell if isinstance(cell, str) else ";".join(cell)) for cell in y]
