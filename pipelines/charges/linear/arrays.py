"""Weights as a model file holds them."""

import numpy as np

from pipelines.charges.text import Floats, Integers
from pipelines.storage.model_file import Arrays


def quantised(weights: Floats) -> tuple[Integers, Floats]:
    """Weights in eight bits, and a scale for each feature."""
    scales = np.abs(weights).max(axis=1) / np.float32(127) + np.float32(1e-12)
    return np.rint(weights / scales[:, None]).astype(np.int8), scales


def check_arrays(arrays: Arrays, **expected: tuple[object, ...]) -> None:
    """Raise unless each named array has the given type and shape."""
    for name, description in expected.items():
        if (arrays[name].dtype, *arrays[name].shape) != description:
            raise ValueError(name)
