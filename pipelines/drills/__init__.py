"""Drills: grade a drill from past ones or from standards, and say what to improve.

`reading` turns what planners and evaluators write into indicators and observations, `learning` fits a rule to
graded drills, and `marking` applies a rule and sets targets.
"""
