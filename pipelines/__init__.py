"""The logic of Mingjian: tables in, fitted models and results out. No user interface."""
