import pytest

from pipelines.charges.cases import read_cases
from pipelines.charges.files import open_cases
from pipelines.charges.methods import shipped_model
from pipelines.charges.samples import SAMPLE
from pipelines.charges.settings import Settings
from pipelines.charges.training import train


@pytest.fixture(scope="session")
def shipped():
    return shipped_model()


@pytest.fixture(scope="session")
def sample():
    return read_cases(open_cases(SAMPLE))


@pytest.fixture(scope="session")
def small(sample):
    """The sample's first cases of three unlike charges."""
    wanted = {"盗窃", "危险驾驶", "诈骗"}
    return sample.take([i for i, names in enumerate(sample.labels) if wanted.issuperset(names)][:150])


@pytest.fixture(scope="module", params=["linear", "mlp", "attention"])
def trained(request, small, one_network):
    if request.param != "linear":
        pytest.importorskip("torch")
    return train(small, request.param, Settings(length=32, epochs=12))
