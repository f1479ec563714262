import os

import pytest
from hypothesis import HealthCheck, settings

from pipelines.drills.sample import sample_drills
from pipelines.i18n import in_language
from pipelines.risk.sample import POSITIVE, TARGET, sample_roster
from pipelines.risk.training import Settings, Study
from tests.helpers import table_of

os.environ["MINGJIAN_LANG"] = "en"
settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def english():
    with in_language("en"):
        yield


@pytest.fixture(scope="session")
def roster():
    return table_of(sample_roster())


@pytest.fixture(scope="session")
def study(roster):
    return Study(roster, Settings(TARGET, [POSITIVE]))


@pytest.fixture(scope="session", params=["tree", "scorecard"])
def result(study, request):
    return study.result(request.param)


@pytest.fixture(scope="session")
def drills():
    return table_of(sample_drills())


@pytest.fixture(scope="module")
def one_network():
    """The charge model's second stage averages several networks, which is most of a small training's time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pipelines.charges.linear.network._NETWORKS", 1)
        yield
