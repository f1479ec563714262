"""Batch commands: parse, call, print. Each imports its job only when it runs, so ``--help`` is instant."""
