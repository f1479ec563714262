"""Score a roster: each person's probability, level and reasons. No row affects another, and none is dropped."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.i18n import Message, _, join
from pipelines.lazy import cached_property
from pipelines.risk.drift import drift_notices
from pipelines.risk.levels import LEVELS
from pipelines.risk.model import RiskModel
from pipelines.scorecards import Item
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Floats, Integers, Mask
from pipelines.tables.fields import label
from pipelines.tables.write import Format, with_columns

_CARD_REASONS = 3


@dataclass(frozen=True, eq=False)
class Scores:
    """``typed`` is what the file said, and ``filled`` what the model was given. ``slots`` are leaves or totals."""

    model: RiskModel
    typed: pd.DataFrame
    filled: pd.DataFrame
    slots: Integers
    notices: list[Message]

    @cached_property
    def probability(self) -> Floats:
        """Each person's probability."""
        return self.model.rule.probabilities.take(self.slots)

    @cached_property
    def level(self) -> Integers:
        """Each person's place in `LEVELS`."""
        return self.model.levels.place(self.model.rule.probabilities).astype(np.int8).take(self.slots)

    @cached_property
    def counts(self) -> dict[str, int]:
        """The people in each level."""
        return dict(zip(LEVELS, np.bincount(self.level, minlength=len(LEVELS)).tolist(), strict=True))

    @cached_property
    def _lists(self) -> dict[tuple[str | None, str], Integers]:
        return {}

    def listed(self, level: str | None, order: str) -> Integers:
        """The positions of everyone or of one level: ``highest`` or ``lowest`` first, or in ``file`` order."""
        if (level, order) not in self._lists:
            rows = (
                np.arange(len(self.slots)) if level is None else np.flatnonzero(self.level == list(LEVELS).index(level))
            )
            # Sixteen-bit keys are sorted in linear time.
            keys = np.round(self.model.rule.probabilities * (-1e4 if order == "highest" else 1e4)).astype(np.int16)
            self._lists[level, order] = (
                rows if order == "file" else rows[np.argsort(keys.take(self.slots[rows]), kind="stable")]
            )
        return self._lists[level, order]

    def take(self, rows: Integers) -> "Scores":
        """Some of the people, by position."""
        return Scores(self.model, self.typed.take(rows), self.filled.take(rows), self.slots[rows], self.notices)

    def unanswered(self, column: str) -> Mask:
        """Who left a column blank, or gave an answer that the model does not know."""
        series, spec = self.typed[column], self.model.predictor.by_name[column]
        if spec.kind != "category" or spec.parts or spec.coverage < 1:
            return series.isna().to_numpy()
        return (series.array.codes < 0) | (series.array.codes >= len(spec.categories))

    @cached_property
    def mostly_unanswered(self) -> Mask:
        """Who lacks over two thirds of the answers that the model asks for."""
        columns = self.model.rule.columns
        lacking = sum((self.unanswered(column) for column in columns), np.zeros(len(self.slots), np.int16))
        return 3 * lacking > 2 * len(columns)

    def reasons(self) -> tuple[Integers, list[list[str]]]:
        """Each person's place in a list of the distinct sets of reasons, which are few."""
        chosen, texts = self._card_reasons() if self.model.rule.card else self._tree_reasons()
        if self.mostly_unanswered.any():
            chosen = np.vstack([self.mostly_unanswered * len(texts), chosen])
            texts.append(_("Most answers are missing, so this score says little about this person."))
        key = np.zeros(len(self.slots), np.int64)
        for slot in chosen:
            if key.max() > 2**40:
                key = pd.factorize(key)[0]
            key = key * len(texts) + slot
        places = pd.factorize(key)[0]
        example = np.empty(places.max() + 1, int)
        example[places] = np.arange(len(places))
        return places, [[texts[i] for i in row if i] for row in chosen[:, example].T.tolist()]

    def _tree_reasons(self) -> tuple[Integers, list[str]]:
        """The conditions on the way to the leaf. Each has a second wording for an answer that was assumed."""
        tree, specs = self.model.rule.tree, self.model.predictor.by_name
        assert tree
        rules = {leaf: tree.rule(leaf) for leaf in tree.leaves}
        texts = ["", _("The model gives everyone the same probability.")]
        chosen = np.zeros((max(1, *map(len, rules.values())), len(self.slots)), np.int16)
        chosen[0] = 1
        unanswered = {column: self.unanswered(column) for column in self.model.rule.columns}
        for leaf, rule in rules.items():
            rows = np.flatnonzero(self.slots == leaf)
            for slot, condition in enumerate(rule):
                chosen[slot, rows] = len(texts) + unanswered[condition.column].take(rows)
                text = condition.text(specs[condition.column], most=8)
                texts += [text, _assumed(text) if condition.filled else text]
        return chosen, texts

    def _card_reasons(self) -> tuple[Integers, list[str]]:
        """The items that set a person furthest from the average: upwards, or downwards for the low level."""
        card, specs = self.model.rule.card, self.model.predictor.by_name
        assert card
        texts = ["", _("No answer sets this person apart from the average.")]
        leading = np.zeros((_CARD_REASONS, len(self.slots)), np.int32)  # distance * 2**16 + text
        is_low = (self.level == 0).astype(np.int16)
        for item in card.items:
            distance = np.round((np.array(item.points) - item.average) * 10).astype(np.int32)
            wording = len(texts) + 2 * np.arange(len(distance))
            for place in range(len(distance)):
                text = _item_text(item, place, specs)
                texts += [
                    text,
                    text if len(item.questions) == 1 and place == len(distance) - 1 else _assumed(text),
                ]
            toward = np.concatenate([distance, -distance])
            keys = np.where(toward > 0, toward * 2**16 + np.tile(wording, 2), 0).astype(np.int32)
            key = keys.take(item.answer(self.filled) + is_low * len(distance))
            key += (key > 0) & np.any([self.unanswered(column) for column in item.columns], axis=0)
            for best in leading:
                best[:], key = np.maximum(best, key), np.minimum(best, key)
        leading[0] = np.maximum(leading[0], 1)
        return leading & 0xFFFF, texts

    def export(self, own: pd.DataFrame, form: Format) -> pd.DataFrame:
        """The user's ``own`` columns with ours added; for JSON Lines, ours under their fixed keys."""
        places, sets = self.reasons()
        slots = self.slots.astype(np.int32)
        if form == "jsonl":
            coded = pa.DictionaryArray.from_arrays(places, pa.array(sets, pa.list_(pa.string())))
            added = {
                "row": own.index.to_numpy(),
                "probability": self.probability,
                "level": pd.Categorical.from_codes(self.level, list(LEVELS)),
                "reasons": pd.arrays.ArrowExtensionArray(coded),
            }
            return pd.DataFrame(
                added | ({"points": slots} if self.model.rule.card else {}), index=own.index, copy=False
            )
        joined = pc.dictionary_encode(pa.array([_("; ").join(reasons) for reasons in sets]))
        added = {
            _("probability"): self.probability,
            _("level"): pd.Categorical.from_codes(self.level, [_("low"), _("medium"), _("high")]),
            **({_("points"): slots} if self.model.rule.card else {}),
            _("reasons"): pd.arrays.ArrowExtensionArray(joined.take(places)),
        }
        return with_columns(own, pd.DataFrame(added, copy=False))


def score(model: RiskModel, frame: pd.DataFrame) -> Scores:
    """Score a raw or typed frame whose columns may be in any order and spelling."""
    typed = model.predictor.read(frame)
    filled = model.predictor.imputer.transform(typed.frame)
    notices = typed.notices + drift_notices(typed.frame, model.profiles)
    scores = Scores(model, typed.frame, filled, model.rule.slots(filled), notices)
    if len(rows := frame.index[scores.mostly_unanswered]):
        notices.append(
            Message("These rows lack most answers, so their results say little: {rows}", rows=join(rows[:11], most=10))
        )
    return scores


def _assumed(text: str) -> str:
    return _("{reason} (assumed: the answer is blank or unknown)", reason=text)


def _item_text(item: Item, place: int, specs: dict[str, ColumnSpec]) -> str:
    answer = item.answer_text(place, specs, most=5)
    if len(item.questions) == 1:
        answer = _("{column}: {values}", column=label(item.columns[0]), values=answer)
    elif answer == _("otherwise"):
        other = next(i for i, points in enumerate(item.points) if points != item.points[place])
        answer = _("not both: {combination}", combination=item.answer_text(other, specs, most=5))
    return _(
        "{answer} (points: {points}, average {average:.0f})",
        answer=answer,
        points=item.points[place],
        average=item.average,
    )
