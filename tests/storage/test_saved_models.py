"""One contract for every kind of model, new or in format 1."""

import lzma

import pytest

from pipelines.charges.methods import shipped_model
from pipelines.charges.model import ChargeModel
from pipelines.drills import training as drill_training
from pipelines.drills.model import DrillModel
from pipelines.drills.sample import TARGET
from pipelines.drills.standards import EXAMPLES, example, from_standards
from pipelines.errors import UserError
from pipelines.i18n import in_language
from pipelines.office import models
from pipelines.office.access import Office
from pipelines.office.store.workspace import MemoryWorkspace
from pipelines.risk.model import RiskModel
from pipelines.risk.scale import example_scale
from pipelines.storage.model_file import fingerprint
from tests.helpers import FIXTURES, ROOT

KINDS = {"risk": RiskModel, "drills": DrillModel, "charges": ChargeModel}
FORMAT_1 = {path.stem: path.read_bytes() for path in (FIXTURES / "v1").glob("*.mingjian")}
FORMAT_1["charges-linear"] = lzma.decompress((ROOT / "tests/charges/fixtures/linear-v1.model.xz").read_bytes())
NEW = {
    "tree": lambda fixture: fixture("study").result("tree").model,
    "card": lambda fixture: fixture("study").result("scorecard").model,
    "scale": lambda _fixture: example_scale(),
    "id3": lambda fixture: drill_training.Study(fixture("drills").raw, drill_training.Settings(TARGET)).model("id3"),
    "standards": lambda _fixture: from_standards(example(next(iter(EXAMPLES)))),
    "shipped": lambda _fixture: shipped_model(),
}


@pytest.fixture(scope="module", params=[*NEW, *sorted(FORMAT_1)])
def model(request):
    if request.param in NEW:
        return NEW[request.param](request.getfixturevalue)
    return KINDS[request.param.split("-")[0]].load(FORMAT_1[request.param])


def test_it_comes_back_from_the_workspace_with_its_version_card_and_warnings(model):
    office = Office(MemoryWorkspace())
    models.adopt(office, model)
    again = models.load(office, KINDS[model.job], models.in_use(office, model.job))
    assert (again.version, again.card(), again.warnings()) == (
        fingerprint(model.to_bytes()),
        model.card(),
        model.warnings(),
    )


def test_its_card_follows_the_language(model):
    with in_language("zh"):
        chinese = model.card()
    assert len(chinese) == len(model.card()) > 2
    assert not any(heading.isascii() for heading, _text in chinese)


def test_no_other_job_opens_it_and_no_job_opens_part_of_it(model):
    for job, kind in KINDS.items():
        with pytest.raises(UserError, match="damaged" if job == model.job else "needs one of its own"):
            kind.load(model.to_bytes()[: -1 if job == model.job else None])


@pytest.mark.parametrize("name", sorted(FORMAT_1))
def test_a_format_1_model_keeps_the_version_that_records_cite(name):
    assert KINDS[name.split("-")[0]].load(FORMAT_1[name]).version == fingerprint(FORMAT_1[name])
