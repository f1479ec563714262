"""What comes with the product: made-up cases to try it on, and the file of the shipped model."""

import csv

from assets import ASSETS
from pipelines.i18n import language

SHIPPED = ASSETS / "charges" / "shipped.mingjian"
SAMPLE = ASSETS / "charges" / "sample.csv"


def examples() -> list[tuple[str, str]]:
    """A few texts, each with a title in the current language."""
    with (ASSETS / "charges" / "examples.csv").open(encoding="utf-8") as file:
        return [(row[language()], row["text"]) for row in csv.DictReader(file)]
