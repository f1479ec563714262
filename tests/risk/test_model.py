import pytest
from pydantic import RootModel

from pipelines.errors import UserError
from pipelines.risk.model import RiskModel
from pipelines.risk.scale import example_scale
from pipelines.storage import model_file
from tests.helpers import FIXTURES

OLD = RiskModel.load(FIXTURES / "v1" / "risk-scorecard.mingjian")
CARD = OLD.with_levels(OLD.levels.names, OLD.levels.cuts)


def spoilt(model, spoil):
    document, arrays = model_file.load_model(model.to_bytes(), "risk", RootModel[dict])
    arrays = {name: array.copy() for name, array in arrays.items()}
    spoil(document.root, arrays)
    return model_file.dump_model("risk", document, arrays)


@pytest.mark.parametrize("model", [CARD, example_scale()])
def test_a_model_is_saved_again_unchanged(model):
    assert RiskModel.load(spoilt(model, lambda *_: None)).card() == model.card()


def test_a_format_1_model_keeps_its_levels_and_its_card():
    assert (OLD.levels.names, OLD.training.target) == (("low", "medium", "high"), "SFZFZ")
    assert CARD.version != OLD.version
    assert CARD.card()[2:] == OLD.card()[2:]


@pytest.mark.parametrize(
    ("model", "spoil"),
    [
        (CARD, lambda document, _arrays: document["specs"].pop()),
        (CARD, lambda document, _arrays: document["rule"]["card"]["items"][0]["points"].append(1)),
        (CARD, lambda document, _arrays: document["levels"].update(cuts=[0.2, 7])),
        (CARD, lambda document, _arrays: document.update(training=None)),
        (CARD, lambda _document, arrays: arrays["links/NL"].fill(0)),
        (CARD, lambda _document, arrays: arrays.pop("votes/NL")),
        (example_scale(), lambda document, _arrays: document["levels"].update(names=["a", "a", "b"])),
        (example_scale(), lambda document, _arrays: document["rule"]["items"][0]["answers"][0].update(floor=3)),
        (example_scale(), lambda document, _arrays: document["rule"]["items"][0].update(answers=[])),
        (example_scale(), lambda document, _arrays: document["rule"]["items"][0].update(column="是否累犯")),
    ],
)
def test_a_file_with_a_right_checksum_and_wrong_contents_is_refused(model, spoil):
    with pytest.raises(UserError, match="damaged"):
        RiskModel.load(spoilt(model, spoil))
