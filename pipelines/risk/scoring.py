"""Score a roster: each person's level, probability and reasons. No row affects another, and none is dropped."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.i18n import Message, _, join
from pipelines.lazy import cached_property
from pipelines.questions import exact_text
from pipelines.risk.explaining.reasons import OwnAnswers, Reasons, card_reasons, scale_reasons, tree_reasons
from pipelines.risk.model import RiskModel
from pipelines.risk.preparing.drift import drift_notices
from pipelines.risk.rules.levels import NO_LEVEL
from pipelines.risk.rules.scale import Scale, Totals
from pipelines.tables.cells import Floats, Integers, Mask
from pipelines.tables.frames import as_numbers
from pipelines.tables.write import Format, with_columns

Order = Literal["highest", "lowest", "file"]


@dataclass(frozen=True, eq=False)
class ScoredPeople:
    """``typed`` is what the file said, and ``filled`` what the model was given."""

    model: RiskModel
    typed: pd.DataFrame
    filled: pd.DataFrame
    notices: list[Message]

    def __len__(self) -> int:
        return len(self.typed)

    @cached_property
    def slots(self) -> Integers:
        """Each person's leaf or total under a trained model."""
        assert not isinstance(self.model.scorer, Scale)
        return self.model.scorer.rule.slots(self.filled)

    @cached_property
    def totals(self) -> Totals:
        """What each person's total and level can be under a scale."""
        assert self.model.scale
        return self.model.scale.add_up(self.filled, self.model.levels)

    @cached_property
    def total(self) -> Floats:
        """Each person's points. NaN under a tree, and where a scale lacks an answer."""
        if self.model.scale:
            return self.totals.total
        return self.slots.astype(float) if self.model.scorecard else np.full(len(self), np.nan)

    @cached_property
    def probability(self) -> Floats:
        """Each person's probability. NaN under a scale that was never checked or lacks an answer."""
        scorer = self.model.scorer
        return (
            scorer.probability(self.total) if isinstance(scorer, Scale) else scorer.rule.probabilities.take(self.slots)
        )

    @cached_property
    def level(self) -> Integers:
        """Each person's place in the model's level names, or `NO_LEVEL`."""
        if self.model.scale:
            return self.totals.level
        return self._by_cuts if self.model.gives_levels else np.full(len(self), NO_LEVEL, np.int8)

    @cached_property
    def _by_cuts(self) -> Integers:
        assert not isinstance(self.model.scorer, Scale)
        return self.model.levels.place(self.model.scorer.rule.probabilities).astype(np.int8).take(self.slots)

    def level_names(self) -> list[str | None]:
        """Each person's level by name."""
        return np.array([*self.model.levels.names, None], object).take(self.level).tolist()

    @cached_property
    def counts(self) -> dict[str | None, int]:
        """The people in each level from the lowest, and last under None those with no level."""
        names = self.model.levels.names
        without, *counts = np.bincount(self.level + 1, minlength=len(names) + 1).tolist()
        return dict(zip((*names, None), (*counts, without), strict=True))

    @property
    def headline(self) -> str:
        """How many people have the highest level, and how many have none, in a sentence or two."""
        model, without = self.model, self.counts[None]
        if not model.gives_levels:
            return _("{people:,} people were given a probability, and no level.", people=len(self))
        values = {
            "top": self.counts[model.levels.top],
            "people": len(self),
            "level": model.levels.title(model.levels.top),
        }
        text = _("{top:,} of {people:,} people are at the level {level}.", **values)
        return f"{text} {_('{count:,} lack answers and have no level yet.', count=without)}" if without else text

    @cached_property
    def _lists(self) -> dict[tuple[tuple[str | None, ...] | None, Order], Integers]:
        return {}

    def listed(self, levels: Sequence[str | None] | None = None, order: Order = "highest") -> Integers:
        """The positions of everyone, or of those in some levels."""
        key = (None if levels is None else tuple(levels), order)
        if key not in self._lists:
            places = [NO_LEVEL if name is None else self.model.levels.names.index(name) for name in levels or ()]
            rows = np.arange(len(self)) if levels is None else np.flatnonzero(np.isin(self.level, places))
            sign = -1 if order == "highest" else 1
            if order != "file" and self.model.scale:
                rows = rows[np.lexsort((sign * self.totals.least[rows], sign * self.totals.least_level[rows]))]
            elif order != "file":  # Sixteen-bit keys are sorted in linear time.
                rows = rows[np.argsort(np.round(self.probability[rows] * sign * 1e4).astype(np.int16), kind="stable")]
            self._lists[key] = rows
        return self._lists[key]

    def take(self, rows: Integers) -> ScoredPeople:
        """Some of the people, by position."""
        return ScoredPeople(self.model, self.typed.take(rows), self.filled.take(rows), self.notices)

    @cached_property
    def unanswered(self) -> dict[str, Mask]:
        """For each column that the model asks about, who left it blank or gave an answer that it does not know."""
        found = {}
        for column in self.model.scorer.columns:
            series, spec = (self.filled if self.model.scale else self.typed)[column], self.model.specs[column]
            if spec.kind != "category" or spec.parts or spec.coverage < 1:
                found[column] = series.isna().to_numpy()
            else:
                found[column] = (series.array.codes < 0) | (series.array.codes >= len(spec.categories))
        return found

    @cached_property
    def missing(self) -> dict[str, Mask]:
        """Like `unanswered`, but not where the column does not apply to the person."""
        scorer, found = self.model.scorer, dict(self.unanswered)
        for profile in self.model.profiles:
            if profile.shares[-1] > 0.5 and (column := profile.question.column) in found:  # Most people are not asked.
                found[column] = found[column] & self.typed[column].notna().to_numpy()
        for fill in () if isinstance(scorer, Scale) else scorer.imputer.fills:
            if fill.not_applicable and fill.column in found:
                found[fill.column] = found[fill.column] & ~fill.not_applicable.rows(self.typed)
        return found

    @cached_property
    def lacking(self) -> Integers:
        """How many answers each person lacks."""
        return np.sum([np.zeros(len(self), bool), *self.missing.values()], axis=0, dtype=np.int16)

    @property
    def mostly_unanswered(self) -> Mask:
        """Who lacks over two thirds of the answers that a trained model asks for."""
        return (3 * self.lacking > 2 * len(self.missing)) & (self.model.scale is None)

    @cached_property
    def own_answers(self) -> OwnAnswers:
        """The answers as a trained model's reasons word them."""
        return OwnAnswers(self.filled, self.model.specs, self.unanswered)

    def answers(self) -> list[dict[str, str]]:
        """Each person's answers as plain text, "" for a blank. `score_answers` gives them the same result again."""
        columns = []
        for name, spec in self.model.specs.items():
            series = self.typed[name]
            if spec.kind == "category":
                codes, texts = series.array.codes, series.array.categories.tolist()
            else:
                codes, values = pd.factorize(as_numbers(series))
                texts = [exact_text(value, spec) for value in values.tolist()]
            columns.append(np.array([*texts, ""], object).take(codes).tolist())
        rows = zip(*columns, strict=True) if columns else [()] * len(self)
        names = list(self.model.specs)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def reasons(self) -> tuple[Integers, list[list[str]]]:
        """Each person's place in a list of the distinct sets of reasons, which are few."""
        model, reasons = self.model, Reasons(len(self))
        if model.scale:
            scale_reasons(reasons, model.scale, model.levels, self.typed, self.filled, self.totals)
        elif model.scorecard:
            card_reasons(reasons, model.scorecard, self._by_cuts == 0, self.own_answers)
        elif model.tree:
            tree_reasons(reasons, model.tree, self.slots, self.own_answers)
        little = _("Most answers are missing, so this score says little about this person.")
        reasons.give(-1, np.flatnonzero(self.mostly_unanswered), lambda _row: little)
        return reasons.sets()

    def export(self, own: pd.DataFrame, form: Format) -> pd.DataFrame:
        """The user's ``own`` columns with ours added; for JSON Lines, ours under their fixed keys.

        The model's warnings are on every row, so that no sorting or filtering parts them from a score.
        """
        (places, sets), model = self.reasons(), self.model
        warnings, same = model.warnings(), np.zeros(len(self), np.int8)
        points = self.slots.astype(np.int32) if model.scorecard else _nullable(self.total)
        probability = _nullable(self.probability) if model.scale else self.probability
        if form == "jsonl":
            # A program that tries the sample gets the documented keys alone.
            is_practice = bool(model.training and model.training.synthetic)
            added = {
                "row": own.index.to_numpy(),
                "probability": probability,
                "level": pd.Categorical.from_codes(self.level, model.levels.names),
                "reasons": _coded(places, pa.array(sets, pa.list_(pa.string()))),
                **({} if model.tree else {"points": points}),
                **({"warnings": _coded(same, pa.array([warnings]))} if len(warnings) > is_practice else {}),
            }
            return pd.DataFrame(added, index=own.index, copy=False)
        ours = {"low": _("low"), "medium": _("medium"), "high": _("high")}
        names = pa.array([*(ours.get(name, name) for name in model.levels.names), ""])
        joined = pc.dictionary_encode(pa.array([_("; ").join(reasons) for reasons in sets], pa.string()))
        added = {
            _("probability"): probability,
            _("level"): _coded(self.level % len(names), names),
            **({} if model.tree else {_("points"): points}),
            _("reasons"): pd.arrays.ArrowExtensionArray(joined.take(places)),
            **({_("warnings"): _coded(same, pa.array([" ".join(warnings)]))} if warnings else {}),
        }
        return with_columns(own, pd.DataFrame(added, copy=False))


def _coded(places: Integers, values: pa.Array) -> pd.arrays.ArrowExtensionArray:
    return pd.arrays.ArrowExtensionArray(pa.DictionaryArray.from_arrays(places, values))


def _nullable(values: Floats) -> pd.arrays.ArrowExtensionArray:
    return pd.arrays.ArrowExtensionArray(pa.array(values, from_pandas=True))


def score(model: RiskModel, frame: pd.DataFrame, *, strict: bool = True) -> ScoredPeople:
    """Score a raw or typed frame whose columns may be in any order and spelling.

    If ``strict``, a column that mostly does not match what a model was trained on is refused.
    """
    scorer = model.scorer
    if isinstance(scorer, Scale):
        return ScoredPeople(model, *scorer.read(frame))
    typed = scorer.read(frame, strict=strict)
    notices = typed.notices + drift_notices(typed.frame, model.profiles)
    scored = ScoredPeople(model, typed.frame, scorer.imputer.transform(typed.frame), notices)
    if len(rows := frame.index[scored.mostly_unanswered]):
        notices.append(
            Message("These rows lack most answers, so their results say little: {rows}", rows=join(rows[:11], most=10))
        )
    return scored


def score_answers(model: RiskModel, answers: Sequence[Mapping[str, str | None]]) -> ScoredPeople:
    """Score stored or typed-in answers. A column that someone has no answer for is blank."""
    columns = {name: [person.get(name) or "" for person in answers] for name in model.specs}
    return score(model, pd.DataFrame(columns, index=range(1, len(answers) + 1), dtype="str"), strict=False)
