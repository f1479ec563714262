"""Mingjian beside its peers. ``python -m benchmarks`` prints every table."""
