"""One additive points model, for two outcomes (risk) or for ordered grades (drills)."""

from pipelines.scorecards.card import Item, Line, Scorecard

__all__ = ["Item", "Line", "Scorecard"]
