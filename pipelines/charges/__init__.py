"""Charges from the facts of a case. Start from `methods.shipped_model` or `training.train`.

Nothing is imported here, so that the command line's help can read `settings` without loading a library.
"""
