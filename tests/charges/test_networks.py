import numpy as np
import pytest

torch = pytest.importorskip("torch")

from pipelines.charges.neural.models import AttentionModel  # noqa: E402
from pipelines.charges.neural.networks import GatedAttention, Mlp, Sizes  # noqa: E402
from pipelines.charges.neural.training import logits_of, seeded, train_network  # noqa: E402
from pipelines.progress import unwatched  # noqa: E402


@pytest.mark.parametrize("architecture", [Mlp, GatedAttention])
def test_what_stands_in_the_padding_changes_nothing(architecture):
    network = architecture(Sizes(vocabulary=10, length=8, charges=3)).eval()
    indices = torch.tensor([[2, 3, 4, 0, 0, 0, 0, 0], [5, 6, 7, 8, 9, 2, 3, 4]])
    present = indices > 0
    noisy = torch.where(present[..., None], network.words(indices), torch.randn(2, 8, 256))
    torch.testing.assert_close(network.classify(noisy, present), network(indices))


def test_training_stops_early_and_keeps_its_best_epoch():
    indices = np.tile(np.array([[2] * 8, [3] * 8], np.int32), (16, 1))
    targets = np.tile(np.eye(2, dtype=np.float32), (16, 1))
    steps = []
    with seeded(0, unwatched):
        network = Mlp(Sizes(4, 8, 2))
        train_network(network, (indices, targets), (indices, 1 - targets), 50, steps.append)
    losses = [step.losses.validation for step in steps if step.losses]
    kept = torch.nn.functional.binary_cross_entropy_with_logits(
        logits_of(network, indices), torch.from_numpy(1 - targets)
    )
    assert len(losses) < 10
    assert 2 * kept.item() == pytest.approx(min(losses), rel=1e-4)


def test_seeding_leaves_the_graphics_driver_alone(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "_lazy_init", lambda: pytest.fail("CUDA was started"))
    draws = []
    for _ in range(2):
        with seeded(3, unwatched):
            draws.append(torch.rand(1).item())
    assert draws[0] == draws[1]


def test_gate_weights_cover_the_words_read_and_add_up_to_one(small):
    model = AttentionModel(length=8, epochs=1).fit(small.texts[:20], small.labels[:20])
    weights = model.gate_weights(small.texts[0])
    assert len(weights) == 8
    assert sum(share for _, share in weights) == pytest.approx(1, abs=1e-4)
