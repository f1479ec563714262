"""The choices that training offers. Light enough for the command line's help to import."""

from dataclasses import dataclass

LENGTH = 112
LENGTHS = range(8, 513)
EPOCHS = 20
FOLDS = 3
RANGES = {"length": LENGTHS, "epochs": range(1, 501), "folds": range(2, 21), "seed": range(2**31 + 1)}


@dataclass(frozen=True)
class Settings:
    """``length`` and ``epochs`` are for the networks, and ``folds`` is for the linear model."""

    length: int = LENGTH
    epochs: int = EPOCHS
    folds: int = FOLDS
    seed: int = 0
