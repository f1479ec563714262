"""Builds the offline Windows bundle on Linux. It needs only Python's standard library and micromamba."""

from pathlib import Path

PROJECT = Path(__file__).parents[1]
