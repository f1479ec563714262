"""The second stage's small network. One ranks the charges, and another is the gate for there being any offence.

The same ranker serves every charge, so a rare charge borrows what the common ones teach.
"""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from pipelines.charges.linear.arrays import check_arrays
from pipelines.charges.text import Floats
from pipelines.progress import Step, Watcher
from pipelines.storage.model_file import Arrays

Named = Mapping[str, Floats]

_NETWORKS = 3


@dataclass(frozen=True)
class Network:
    """One hidden layer. ``hidden`` has a row of weights for each feature that it reads, by name."""

    hidden: Named
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def probabilities(self, features: Named) -> Floats:
        """One for each value of a feature, in the same shape."""
        units = _columns(features, self.hidden) @ np.stack(list(self.hidden.values())) + self.hidden_bias
        return expit(np.maximum(units, 0) @ self.output + self.output_bias).reshape(next(iter(features.values())).shape)

    @classmethod
    def fit(
        cls, features: Named, truth: np.ndarray, weights: Floats, units: int, updates: int, seed: int, watch: Watcher
    ) -> "Network":
        """The mean of a few networks, written as one. ``weights`` has one value for each text."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        kept, names = weights > 0, sorted(features)
        weights = np.repeat(weights[kept] / weights[kept].mean(), truth[0].size).astype(np.float32)
        inputs = _columns({name: values[kept] for name, values in features.items()}, names)
        centre, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.05
        inputs, batch = np.ascontiguousarray((inputs - centre) / spread), min(512, len(inputs))
        passes, networks = int(np.clip(updates * batch // len(inputs), 6, 100)), []
        for number in range(_NETWORKS):
            watch(Step(number / _NETWORKS))
            network = MLPClassifier(
                (units,), alpha=0.03 + 2000 / len(inputs), batch_size=batch, warm_start=True, random_state=seed + number
            )
            # Without the slow ending, its probabilities would all run high or low by the luck of its last batches.
            for rate, share in (0.004, 2 / 3), (0.0004, 1 / 3):
                network.set_params(learning_rate_init=rate, max_iter=round(share * passes))
                with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                    network.fit(inputs, truth[kept].ravel(), sample_weight=weights)
            networks.append(network)
        hidden = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
        return cls(
            dict(zip(names, hidden, strict=True)),
            np.hstack([network.intercepts_[0] for network in networks]) - centre @ hidden,
            np.vstack([network.coefs_[1] for network in networks])[:, 0] / _NETWORKS,
            np.mean([network.intercepts_[1] for network in networks], axis=0),
        )

    def to_arrays(self, role: str) -> Arrays:
        """What a model file keeps."""
        own = {"hidden_bias": self.hidden_bias, "output": self.output, "output_bias": self.output_bias}
        own |= {f"hidden.{name}": row for name, row in self.hidden.items()}
        return {f"{role}.{name}": array for name, array in own.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, role: str) -> "Network":
        """A network in a model file."""
        own = {name.partition(".")[2]: arrays[name] for name in sorted(arrays) if name.startswith(f"{role}.")}
        check_arrays(own, **dict.fromkeys(own, (np.float32, len(own["output"]))) | {"output_bias": (np.float32, 1)})
        hidden = {name.removeprefix("hidden."): row for name, row in own.items() if name.startswith("hidden.")}
        return cls(hidden, own["hidden_bias"], own["output"], own["output_bias"])


def _columns(features: Named, names: Iterable[str]) -> Floats:
    return np.stack([features[name].ravel() for name in names], dtype=np.float32).T
