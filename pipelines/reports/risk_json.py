"""The figures of a training and of a check, under keys that never change."""

import math

from pipelines.risk.check import Check
from pipelines.risk.checking.contests import Contest
from pipelines.risk.checking.groups import Audit, Group
from pipelines.risk.preparing.screening import REASONS
from pipelines.risk.training import TrainingResult


def training_json(result: TrainingResult) -> object:
    """A trained model's columns, size, levels and validation."""
    model, about, evidence = result.model, result.training, result.evidence
    return _without_nan(
        {
            "method": model.method,
            "features": about.screening.features,
            "excluded": {name: REASONS[reason] for name, reason in about.screening.excluded.items()},
            "included": {name: REASONS[reason] for name, reason in about.screening.included.items()},
            "used": model.scorer.columns,
            **({"leaves": len(model.tree.leaves)} if model.tree else {}),
            **({"items": len(model.scorecard.items)} if model.scorecard else {}),
            "rows": about.rows,
            "blank_outcomes": about.blank_outcomes,
            "levels": dict(zip(model.levels.names[1:], model.levels.cuts, strict=True)),
            "gives_levels": model.gives_levels,
            "validation": {
                "rows": about.held_out,
                "auc": about.auc and about.auc[0],
                "auc_interval": about.auc and about.auc[1:],
                "brier": evidence.ranking.brier.value,
                "accuracy": evidence.ranking.accuracy.value,
                "majority_accuracy": evidence.majority_accuracy,
            },
            "warnings": model.warnings(),
        }
    )


def check_json(checked: Check, rival: Contest | None, audits: list[Audit]) -> object:
    """A check, its contest with a trained card, and some group audits."""
    evidence, overrides = checked.evidence, checked.overrides
    counts = evidence.calibration

    def group(one: Group) -> dict[str, object]:
        return {
            "name": one.name,
            "people": one.people,
            "outcomes": one.had,
            "rate": one.rate.value,
            "predicted": one.expected,
        }

    def errors(one: Group) -> dict[str, object]:
        return group(one) | {"false_positive": one.false_positive.value, "false_negative": one.false_negative.value}

    def contest(one: Contest) -> dict[str, object]:
        return {
            "people": one.people,
            "own_auc": one.own.value,
            "auc": one.rival.value,
            "better": one.winner and one.winner == "rival",
        }

    figures = {
        "auc": evidence.auc.value,
        "auc_interval": [evidence.auc.low, evidence.auc.high],
        "rows": len(evidence.rows),
        "outcomes": evidence.everyone.had,
        "beats_chance": checked.record.beats_chance,
        "outcomes_needed": checked.outcomes_needed,
        "brier": counts and counts.brier.value,
        "calibration": counts
        and [{"people": b.people, "predicted": b.expected, "rate": b.rate.value} for b in counts.calibration()],
        "levels": list(map(group, evidence.by_level.values())),
        "items": [{"item": i.item, "auc": i.alone.value, "loss": i.loss, "worth": i.worth} for i in checked.items],
        "groups": {one.column: list(map(errors, one.groups)) for one in audits},
        "overrides": overrides and contest(overrides.contest) | {"groups": list(map(group, overrides.groups))},
        "trained_card": rival and contest(rival),
        "verdict": checked.verdict,
        "warnings": checked.model.warnings(),
    }
    return _without_nan(figures)


def _without_nan(value: object) -> object:
    """JSON has no NaN, so a figure that could not be measured is null."""
    if isinstance(value, dict):
        return {key: _without_nan(one) for key, one in value.items()}
    if isinstance(value, list):
        return list(map(_without_nan, value))
    return None if isinstance(value, float) and math.isnan(value) else value
