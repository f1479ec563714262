"""What a model file says about itself."""

from typing import Annotated, Literal

from pydantic import Field

from pipelines.charges.law.names import listed
from pipelines.charges.metrics import Metrics
from pipelines.i18n import Message, _
from pipelines.storage.model_file import Stored

MAX_CHARGES = 600

Method = Literal["linear", "mlp", "attention"]
METHODS: dict[Method, Message] = {
    "linear": Message("Fast linear model"),
    "mlp": Message("MLP network"),
    "attention": Message("Attention network"),
}
_Label = Annotated[str, Field(min_length=1, max_length=200)]


class ModelCard(Stored):
    """What a model learned from, and how it did on cases held back from it."""

    cases: int
    test: Metrics | None = None
    synthetic: bool = False
    note: str = Field(default="", max_length=2000)
    shipped: bool = False  # the shipped model, with or without an office's cases added
    added_cases: int = 0
    without_cases: list[_Label] = Field(default=[], max_length=MAX_CHARGES)
    public_vocabulary: bool = False  # False in format 1, where any word of two cases may be in the file

    def describe(self, method: Method, charges: int) -> list[tuple[str, str]]:
        """The card as headings and text."""
        lines = {
            _("Kind of model"): str(METHODS[method]),
            _("Learned from"): _("{cases:,} cases with {charges} charges", cases=self.cases, charges=charges),
            _("Note"): self.note,
        }
        if self.shipped:
            lines[_("Learned from")] = _(
                "{cases:,} public cases (CAIL2018, MUD, LeCaRDv2 and published court cases), the Criminal Law, and "
                "synthetic, model-labelled sentences. It knows {charges} charges.",
                cases=self.cases,
                charges=charges,
            )
            lines[_("Limits")] = _(
                "It is weak on rare charges, often finds only the main charge of several, and is less sure on short "
                "or everyday wording. It does not weigh proof, age or a province's own thresholds."
            )
        if self.added_cases:
            lines[_("Added")] = _("{cases:,} of the office's own cases", cases=self.added_cases)
        if self.test and not self.synthetic:
            lines[_("Test")] = _(
                "On {cases:,} cases held back: exact match {exact:.0%}, micro F1 {micro:.2f}, macro F1 {macro:.2f}",
                cases=self.test.cases,
                exact=self.test.exact_match,
                micro=self.test.micro_f1,
                macro=self.test.macro_f1,
            )
        lines[_("Privacy")] = (
            _(
                "The file holds no case text, name or rare word. It does show which common words go with which "
                "charge in the cases."
            )
            if self.public_vocabulary
            else _(
                "Any word that two cases share, even a name, can be recovered from this file. Train again to end that."
            )
        )
        lines[_("The {count} charges that rest on no real case", count=len(self.without_cases))] = listed(
            self.without_cases
        )
        return [(heading, value) for heading, value in lines.items() if value]


class Document(Stored):
    """Everything in a model file but its arrays."""

    method: Method
    charges: list[_Label] = Field(min_length=2, max_length=MAX_CHARGES)
    settings: dict[str, int]
    card: ModelCard
