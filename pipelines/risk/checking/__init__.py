"""Scores beside known outcomes: overall, by level and group by group."""
