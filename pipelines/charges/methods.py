"""The three kinds of model by name: making a new one, and opening a saved or the shipped one."""

import importlib.util
from dataclasses import asdict
from functools import cache

from assets import ASSETS
from pipelines.charges.card import METHODS, Document, Method
from pipelines.charges.linear.model import LinearModel
from pipelines.charges.model import ChargeModel
from pipelines.charges.settings import Settings
from pipelines.errors import UserError
from pipelines.i18n import Message, _
from pipelines.storage.model_file import load_model
from pipelines.storage.source import Source

SHIPPED = ASSETS / "charges" / "cail2018.mingjian"
NO_NETWORKS = Message(
    "The two networks need the “neural” extra. In Mingjian's folder, run: {command}",
    command='pip install -c constraints.txt ".[neural]"',
)


def has_networks() -> bool:
    """Whether torch is installed. It is not imported to find out."""
    return importlib.util.find_spec("torch") is not None


def model_class(method: Method) -> type[ChargeModel]:
    """The estimator of a method."""
    if method == "linear":
        return LinearModel
    if not has_networks():
        raise UserError("{reason}", reason=NO_NETWORKS)
    from pipelines.charges.neural.models import AttentionModel, MlpModel

    return MlpModel if method == "mlp" else AttentionModel


def new_model(method: Method, settings: Settings) -> ChargeModel:
    """An unfitted model with those of the settings that apply to it."""
    model = model_class(method)()
    return model.set_params(**{k: v for k, v in asdict(settings).items() if k in model.get_params()})


def open_model(source: Source) -> ChargeModel:
    """The model in a file or in its bytes."""
    document, arrays = load_model(source, "charges", Document)
    return model_class(document.method).restore(document, arrays)


@cache
def shipped_model() -> ChargeModel:
    """The model for 202 charges that comes with Mingjian."""
    return open_model(SHIPPED)


def describe(model: ChargeModel) -> list[tuple[str, str]]:
    """A model's card, as headings and values."""
    card = model.card_
    lines = {
        _("Kind of model"): str(METHODS[model.method]),
        _("Learned from"): _("{cases:,} cases with {charges} charges", cases=card.cases, charges=len(model.classes_)),
        _("Note"): card.note,
    }
    if card.test and not card.synthetic:
        lines[_("Test")] = _(
            "On {cases:,} cases held back: exact match {exact:.0%}, micro F1 {micro:.2f}, macro F1 {macro:.2f}",
            cases=card.test.cases,
            exact=card.test.exact_match,
            micro=card.test.micro_f1,
            macro=card.test.macro_f1,
        )
    if model is shipped_model():
        lines[_("Note")] = _("The cases are judgments from CAIL2018 (Xiao et al., 2018), labelled by the courts.")
        lines[_("Limits")] = _(
            "It knows the charge names used before 2018, so newer ones such as 帮助信息网络犯罪活动罪 and 袭警罪 "
            "are never named. It is weak on rare charges, and less sure on short or everyday wording."
        )
    lines[_("Privacy")] = _("The model holds charge names and numbers, and no text from any case.")
    return [(heading, value) for heading, value in lines.items() if value]
