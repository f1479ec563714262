"""What a model file says about itself."""

from typing import Annotated, Literal

from pydantic import Field

from pipelines.i18n import Message
from pipelines.storage.model_file import Record

MAX_CHARGES = 600

Method = Literal["linear", "mlp", "attention"]
METHODS: dict[Method, Message] = {
    "linear": Message("Fast linear model"),
    "mlp": Message("MLP network"),
    "attention": Message("Attention network"),
}


class Scores(Record):
    """Agreement with the true charges. Macro figures average over the charges that the cases have."""

    cases: int
    exact_match: float
    precision: float
    recall: float
    micro_f1: float
    macro_precision: float
    macro_recall: float
    macro_f1: float
    score: float
    abstained: float


class Card(Record):
    """How many cases a model learned from, and how it did on cases held back from it."""

    cases: int
    test: Scores | None = None
    synthetic: bool = False
    note: str = Field(default="", max_length=2000)


class Document(Record):
    """Everything in a model file but its arrays."""

    method: Method
    charges: list[Annotated[str, Field(min_length=1, max_length=200)]] = Field(min_length=2, max_length=MAX_CHARGES)
    settings: dict[str, int]
    card: Card
