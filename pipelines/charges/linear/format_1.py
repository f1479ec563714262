"""A linear model's arrays as format 1 stored them: by position, and with fewer of them."""

import numpy as np

from pipelines.charges.linear.network import Network
from pipelines.storage.model_file import Arrays

_MARGINS = ["whole", "best_passage", "passages_won", "name_characters", "name_pairs"]
_RANKER = [
    *(name + suffix for name in _MARGINS for suffix in ("", "_lead")),
    *("follows_rivals", "precedes_rivals", "similar_to_rivals", "softmax", "name_in_text"),
    *("log_cases", "leader_log_cases", "co_charges", "leader_co_charges", "log_rank"),
    *("positive_margins", "log_length", "log_passages"),
]
_GATE = ["offence", "offence_best_passage", "log_length", "log_passages", "best_charge", "best_charge_passage"]


def migrate(arrays: Arrays) -> None:
    """Name the rows, in place."""
    # The gate was logistic, which is a network of two units: x = relu(x) - relu(-x).
    both = np.array([1, -1], np.float32)
    gate = dict(zip(_GATE, np.outer(arrays.pop("gate"), both), strict=True))
    ranker = dict(zip(_RANKER, arrays.pop("hidden"), strict=True))
    arrays |= Network(gate, arrays.pop("gate_bias") * both, both, np.zeros(1, np.float32)).to_arrays("gate")
    arrays |= Network(ranker, *map(arrays.pop, ("hidden_bias", "output", "output_bias"))).to_arrays("ranker")
    arrays["telling"] = np.array([0.5], np.float32)
    arrays["criminality"] = np.zeros((len(arrays["scales"]) + 1, 2), np.float32)
    arrays["co_occurrence"], arrays["similarity"] = arrays.pop("together"), arrays.pop("alike")
    arrays["made_up"] = np.zeros(len(arrays["similarity"]), np.float32)
