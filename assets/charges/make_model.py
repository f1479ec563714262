"""Train the shipped model: ``python -m assets.charges.make_model CRIMINAL_LAW.md CASES...``

The statute and the cases are not part of this project. model-card.md says where they come from.
"""

import re
import sys
from pathlib import Path

from pipelines.charges.cases import read_cases
from pipelines.charges.files import open_cases
from pipelines.charges.law.amounts import number
from pipelines.charges.law.catalogue import catalogue
from pipelines.charges.linear.model import LinearModel
from pipelines.charges.samples import SHIPPED

FOLDS = 5
_ARTICLE = re.compile(r"第([零一二三四五六七八九十百]+)条(?:之(.))?\s")
_PENALTY = re.compile("的?，(对[^，]*，)?处[^；。]*")


def paragraphs(statute: str) -> dict[str, str]:
    """The statute by paragraph: ``277.5`` is the fifth of Article 277. Numbered items stay with their paragraph."""
    found: dict[str, str] = {}
    article, count = "", 0
    for line in map(str.strip, statute.splitlines()):
        if heading := _ARTICLE.match(line):
            article, count = "-".join(f"{number(part):g}" for part in heading.groups() if part), 0
        if article and line and not line.startswith(("#", "<")):
            count += not line.startswith("（")
            found[f"{article}.{count}"] = found.get(f"{article}.{count}", "") + line[heading.end() if heading else 0 :]
    return found


def definitions(statute: str) -> dict[str, str]:
    """Each charge's paragraphs, without the penalties, which all sound alike."""
    text = paragraphs(statute)
    return {
        name: "".join(_PENALTY.sub("", text[place]) for place in charge.paragraphs) or name
        for name, charge in catalogue().items()
    }


def main(statute: Path, *files: Path) -> None:
    """Overwrite the shipped model."""
    parts = [read_cases(open_cases(file)) for file in files]
    texts, labels = [t for part in parts for t in part.texts], [names for part in parts for names in part.labels]
    model = LinearModel(folds=FOLDS).fit_public(texts, labels, definitions(statute.read_text(encoding="utf-8")))
    SHIPPED.write_bytes(model.to_bytes())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
