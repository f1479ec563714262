"""A risk model as it is saved and passed between offices: a trained tree or card, or an office's own scale."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from pipelines.errors import UserError
from pipelines.i18n import _, join
from pipelines.imputation import Imputer
from pipelines.imputation.imputer import Fill
from pipelines.lazy import cached_property
from pipelines.risk.checking.traits import is_protected
from pipelines.risk.explaining.records import ENOUGH_OF_EACH, LEAST_FOR_A_VERDICT, CheckRecord, Measured, TrainingRecord
from pipelines.risk.preparing.drift import Profile
from pipelines.risk.preparing.outcome import MEANINGS
from pipelines.risk.rules.levels import Levels
from pipelines.risk.rules.predictor import METHODS, Method, Predictor, Rule
from pipelines.risk.rules.scale import Scale
from pipelines.scorecards import Scorecard
from pipelines.storage.model_file import Arrays, SavedModel, Stored, damaged, dump_model, load_model
from pipelines.tables import ColumnSpec
from pipelines.tables.fields import label
from pipelines.trees import Tree


class _Document(Stored):
    rule: Rule | Scale
    specs: tuple[ColumnSpec, ...] = ()
    fills: tuple[Fill, ...] = ()
    levels: Levels
    profiles: tuple[Profile, ...] = ()
    training: TrainingRecord | None = None
    check: CheckRecord | None = None


def _from_format_1(document: dict[str, Any], _arrays: Arrays) -> None:
    document["levels"] = {"cuts": [document["levels"]["medium"], document["levels"]["high"]]}
    document["training"] = document.pop("about")


@dataclass(frozen=True)
class RiskModel(SavedModel):
    """Everything that scoring needs. A scale has no ``training``; ``check`` is the latest on later outcomes."""

    job = "risk"

    scorer: Predictor | Scale
    levels: Levels
    training: TrainingRecord | None = None
    profiles: tuple[Profile, ...] = ()
    check: CheckRecord | None = None

    @property
    def method(self) -> Method | Literal["scale"]:
        """Which of the three it is."""
        return "scale" if isinstance(self.scorer, Scale) else self.scorer.rule.method

    @property
    def tree(self) -> Tree | None:
        """The tree, if it is one."""
        return None if isinstance(self.scorer, Scale) else self.scorer.rule.tree

    @property
    def scorecard(self) -> Scorecard | None:
        """The trained points card, if it is one."""
        return None if isinstance(self.scorer, Scale) else self.scorer.rule.card

    @property
    def scale(self) -> Scale | None:
        """The office's scale, if it is one."""
        return self.scorer if isinstance(self.scorer, Scale) else None

    @cached_property
    def specs(self) -> dict[str, ColumnSpec]:
        """The columns that a roster or a form must have."""
        return self.scorer.by_name

    @property
    def measured(self) -> Measured | None:
        """What its probabilities refer to; None for a scale that was never checked."""
        return self.training or self.check

    @property
    def is_sample(self) -> bool:
        """Whether it is our example scale, or was trained on our synthetic people."""
        return bool(self.training.synthetic if self.training else self.scale and self.scale.is_example)

    @property
    def gives_levels(self) -> bool:
        """A trained model gives levels only while it is shown to beat chance. An office's scale always does."""
        return self.training is None or (self.training.beats_chance and not (self.check and self.check.refutes))

    @property
    def meaning(self) -> str:
        """What a result means, and what it does not."""
        if self.measured is None:
            return _("The level comes from the scale's points. No probability has been measured for it.")
        estimates = _("It estimates {outcome}.", outcome=self.measured.outcome)
        return f"{MEANINGS[self.measured.outcome_kind]} {estimates}"

    def with_levels(self, names: Sequence[str], cuts: Sequence[float]) -> RiskModel:
        """A new version with other level names or cut-offs: totals for a scale, and otherwise probabilities."""
        levels = Levels.of(names, cuts)
        if self.scale is None and not 0 <= cuts[0] <= cuts[-1] <= 1:
            raise UserError("Cut-offs are probabilities from 0 to 1, the one for medium first, such as 0.2 and 0.4.")
        scorer = self.scale.relevelled(self.levels, levels) if self.scale else self.scorer
        return replace(self, scorer=scorer, levels=levels)

    def _to_file(self) -> bytes:
        scorer = self.scorer
        shared = {"levels": self.levels, "profiles": self.profiles, "training": self.training, "check": self.check}
        if isinstance(scorer, Scale):
            return dump_model("risk", _Document.model_validate(shared | {"rule": scorer}))
        trained = {"rule": scorer.rule, "specs": scorer.specs, "fills": scorer.imputer.fills}
        return dump_model("risk", _Document.model_validate(shared | trained), scorer.imputer.arrays())

    @classmethod
    def _from_file(cls, data: bytes) -> RiskModel:
        document, arrays = load_model(data, "risk", _Document, {1: _from_format_1})
        rule, levels = document.rule, document.levels
        if isinstance(rule, Scale):
            if document.training or not rule.fits(levels):
                raise damaged()
            return cls(rule, levels, check=document.check)
        specs = {spec.name: spec for spec in document.specs}
        questions = [*rule.questions, *(profile.question for profile in document.profiles)]
        if not (
            document.training
            and 0 <= levels.cuts[0] <= levels.cuts[-1] <= 1
            and all(question.fits(specs.get(question.column)) for question in questions)
            and all(len(profile.shares) == profile.question.size + 1 for profile in document.profiles)
        ):
            raise damaged()
        predictor = Predictor(rule, document.specs, Imputer.restore(document.fills, arrays, specs))
        return cls(predictor, levels, document.training, document.profiles, document.check)

    def warnings(self) -> list[str]:
        """What anyone who relies on the scores must be told."""
        found = self._scale_warnings(self.scale) if self.scale else []
        if not self.gives_levels:
            found.append(
                _(
                    "This model is not shown to be better than chance, so it gives no levels. "
                    "Use the office's own scale until there are more outcomes."
                )
            )
        if self.training:
            found += self.training.warnings()
        if self.measured and not (self.check and self.check.rarer >= ENOUGH_OF_EACH):
            found += self.measured.too_few()
        if self.check and self.check.synthetic and not self.is_sample:
            found.append(_("This model was checked on synthetic data, which says nothing about real people."))
        return found

    def _scale_warnings(self, scale: Scale) -> list[str]:
        found = []
        if scale.is_example:
            found.append(_("This is Mingjian's own example scale. It is unvalidated: do not use it for real people."))
        elif self.check is None:
            found.append(_("This scale has not been checked against outcomes here."))
        if self.check and self.check.rarer >= LEAST_FOR_A_VERDICT and not self.check.beats_chance:
            found.append(_("On the outcomes so far, this scale is not shown to be better than chance."))
        if protected := [label(item.column) for item in scale.items if is_protected(item.column, item.texts)]:
            found.append(
                _(
                    "These items score a protected trait, such as ethnicity, religion or politics: {columns}",
                    columns=protected,
                )
            )
        return found

    @property
    def title(self) -> str:
        """The kind of model and its size."""
        if self.scale:
            kind = self.scale.title or (_("Example scale") if self.scale.is_example else _("The office's own scale"))
            return f"{kind} ({_('{items} items', items=len(self.scale.items))})"
        if self.tree:
            style = _("guided by a stronger model") if self.training and self.training.guided else _("plain CART")
            return f"{METHODS['tree']} ({_('{leaves} leaves, {style}', leaves=len(self.tree.leaves), style=style)})"
        return (
            f"{METHODS['scorecard']} ({_('{items} items', items=len(self.scorecard.items) if self.scorecard else 0)})"
        )

    @property
    def levels_text(self) -> str:
        """Where each level starts."""
        if not self.gives_levels:
            return _("None: it is not shown to be better than chance")
        starts = (f"{cut:g}" if self.scale else f"{cut * 100:.4g}%" for cut in self.levels.cuts)
        return join(
            _("{level} from {cut}", level=self.levels.title(name), cut=start)
            for name, start in zip(self.levels.names[1:], starts, strict=True)
        )

    def card(self) -> list[tuple[str, str]]:
        """The model's card as headings and text."""
        training, check = self.training, self.check
        return [
            (_("Model"), self.title),
            (_("Version"), f"{self.version} ({training.trained_on})" if training else self.version),
            *([self.measured.outcome_line] if self.measured else []),
            (_("Levels"), self.levels_text),
            (_("Columns used"), join(map(label, self.scorer.columns)) or "–"),
            *(training.card() if training else []),
            *([(_("Latest check"), f"{check.auc_text} ({check.checked_on})")] if check else []),
        ]
