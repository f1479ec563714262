"""The three kinds of model by name: making a new one, and opening a saved or the shipped one."""

import importlib.util
from dataclasses import asdict
from functools import cache

from assets import ASSETS
from pipelines.charges.card import Document, Method
from pipelines.charges.linear.model import LinearModel
from pipelines.charges.model import ChargeModel
from pipelines.charges.settings import Settings
from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.storage.model_file import load_model
from pipelines.storage.source import Source

SHIPPED = ASSETS / "charges" / "cail2018.model"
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
