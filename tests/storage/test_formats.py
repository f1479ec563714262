import json
import pickle

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import RootModel

from pipelines.drills.grading import grade
from pipelines.drills.model import DrillModel
from pipelines.errors import UserError
from pipelines.risk.model import RiskModel
from pipelines.risk.scoring import score
from pipelines.storage import model_file
from tests.helpers import FIXTURES

V1 = FIXTURES / "v1"
EXPECTED = json.loads((V1 / "expected.json").read_text(encoding="utf-8"))
CARD = (V1 / "risk-scorecard.mingjian").read_bytes()


@pytest.mark.parametrize("name", ["risk-tree", "risk-scorecard"])
def test_version_1_risk_models_give_the_same_scores(name):
    assert (
        score(RiskModel.load(V1 / f"{name}.mingjian"), pd.DataFrame(EXPECTED["people"])).probability.tolist()
        == EXPECTED[name]
    )


@pytest.mark.parametrize("name", ["drills-id3", "drills-scorecard"])
def test_version_1_drill_models_give_the_same_grades(name):
    assert (
        grade(DrillModel.load(V1 / f"{name}.mingjian"), pd.DataFrame(EXPECTED["drills"])).ranks.tolist()
        == EXPECTED[name]
    )


@given(st.integers(0, len(CARD) - 1), st.integers(1, 255))
def test_a_changed_or_cut_file_is_refused(place, change):
    with pytest.raises(UserError):
        RiskModel.load(CARD[:place])
    with pytest.raises(UserError):
        RiskModel.load(CARD[:place] + bytes([CARD[place] ^ change]) + CARD[place + 1 :])


def test_other_files_are_refused_with_their_cause(monkeypatch):
    with pytest.raises(UserError, match="not a Mingjian model"):
        RiskModel.load(pickle.dumps({"version": 1}))
    with pytest.raises(UserError, match="a model for “Risk”"):
        DrillModel.load(CARD)
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "VERSION", model_file.VERSION + 1)
        later = model_file.dump_model("risk", RootModel[dict]({"new": 1}))
    with pytest.raises(UserError, match="newer Mingjian"):
        RiskModel.load(later)
