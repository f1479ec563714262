"""Drills: grade a drill from past ones or from standards, and say what to improve."""
