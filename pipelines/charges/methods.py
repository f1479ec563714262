"""A new model of any method, and the shipped one."""

from dataclasses import asdict
from functools import cache

from pipelines.charges.card import Method
from pipelines.charges.linear.model import LinearModel
from pipelines.charges.model import ChargeModel, model_class
from pipelines.charges.samples import SHIPPED
from pipelines.charges.settings import Settings


def new_model(method: Method, settings: Settings) -> ChargeModel:
    """An unfitted model with those of the settings that apply to it."""
    model = model_class(method)()
    return model.set_params(**{k: v for k, v in asdict(settings).items() if k in model.get_params()})


@cache
def shipped_model() -> LinearModel:
    """The model that comes with Mingjian."""
    return LinearModel.load(SHIPPED)
