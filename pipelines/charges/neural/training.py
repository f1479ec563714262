"""Train a network with binary cross-entropy and Adam, and stop when validation loss stops falling."""

import copy
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pipelines.charges.neural.networks import Network
from pipelines.charges.preparing.words import PADDING, UNKNOWN
from pipelines.charges.text import Floats, Integers
from pipelines.progress import Losses, Step, Watcher

_PATIENCE = 3
_RATE, _WORD_RATE = 1e-3, 5e-3
_WORD_DROPOUT = 0.3
_random_state = threading.Lock()


@contextmanager
def seeded(seed: int, watch: Watcher) -> Iterator[None]:
    """torch has one random generator for the whole process, so trainings take turns with it."""
    while not _random_state.acquire(timeout=0.2):
        watch(Step(0))
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        _random_state.release()


def best_device() -> torch.device:
    """The GPU, if there is one."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def logits_of(network: Network, indices: Integers) -> Tensor:
    """The network's answers, without dropout."""
    device = network.output.weight.device
    with torch.inference_mode():
        return torch.cat([network(part.to(device)).cpu() for part in torch.from_numpy(indices).split(64)])


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum") / len(targets)


def _batches(indices: Tensor, size: int) -> list[Tensor]:
    """Shuffled batches of roughly equal length, so that little work goes on padding."""
    lengths = (indices != PADDING).sum(dim=1)
    batches = (lengths + 40 * torch.rand(len(lengths))).argsort().split(size)
    return [batches[i] for i in torch.randperm(len(batches))]


def train_network(
    network: Network,
    training: tuple[Integers, Floats],
    validation: tuple[Integers, Floats],
    epochs: int,
    watch: Watcher,
) -> None:
    """Leave the network with the weights of its best epoch."""
    indices, targets = map(torch.from_numpy, training)
    with torch.no_grad():
        network.output.bias.copy_(targets.mean(dim=0).logit(eps=1e-4))
    device = best_device()
    network.to(device)
    # A layer that reads many numbers moves its output further with each step, so its steps are smaller.
    groups = [
        {"params": [p], "lr": _WORD_RATE if p is network.words.weight else _RATE * min(1, 512 / p.shape[-1])}
        for p in network.parameters()
    ]
    optimiser = torch.optim.Adam(groups, fused=True)
    size = int(np.clip(len(indices) // 50, 16, 64))
    best_loss, best_state, waited = np.inf, copy.deepcopy(network.state_dict()), 0
    for epoch in range(epochs):
        network.train()
        batches, total = _batches(indices, size), 0.0
        for number, rows in enumerate(batches):
            words = indices[rows]
            words = words.masked_fill((torch.rand(words.shape) < _WORD_DROPOUT) & (words != PADDING), UNKNOWN)
            loss = _loss(network(words.to(device)), targets[rows].to(device))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            total += loss.item() * len(rows)
            watch(Step((epoch + number / len(batches)) / epochs))
        network.eval()
        held_loss = _loss(logits_of(network, validation[0]), torch.from_numpy(validation[1])).item()
        watch(Step((epoch + 1) / epochs, Losses(total / len(indices), held_loss)))
        if held_loss < best_loss - 1e-3:
            best_loss, best_state, waited = held_loss, copy.deepcopy(network.state_dict()), 0
        elif (waited := waited + 1) == _PATIENCE:
            break
        else:
            for group in optimiser.param_groups:
                group["lr"] /= 3
    network.load_state_dict(best_state)
