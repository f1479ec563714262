"""What the charge pages ask for: the two files of cases, and their columns."""

import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.widgets import fields, files
from pipelines.charges.files import TableFile
from pipelines.charges.model import ChargeModel
from pipelines.charges.samples import SAMPLE
from pipelines.i18n import Message, _
from pipelines.office.charges.work import ChargeWork, Columns, case_file
from pipelines.office.work import Upload
from pipelines.tables import Table


def work() -> ChargeWork:
    """The user's work on this job."""
    return session.work(ChargeWork)


# Abstract, but its `load` gives the class that a file names.
ANY_MODEL: type[ChargeModel] = ChargeModel  # type: ignore[type-abstract]


def _read(upload: Upload) -> Table | None:
    file = case_file(upload)
    return file.table if isinstance(file, TableFile) else None


def _offer(field: str, wanted: Message, template: list[str]) -> files.Offer:
    sample, formats = Message("Sample: 573 synthetic cases"), Message("Excel, CSV or CAIL JSON Lines (also .gz)")
    return files.Offer(
        ChargeWork, field, wanted, sample, SAMPLE.read_bytes, lambda: pd.DataFrame(columns=template), _read, formats
    )


BATCH = _offer(
    "batch",
    Message("Bring a file with one case in each row and a column of facts. You get the same rows back, with charges."),
    ["案号", "案情"],
)
DECIDED = _offer(
    "decided",
    Message(
        "Bring decided cases: a column of facts and a column of charges, several separated by semicolons. "
        "They improve the model, and appear as similar cases. A few hundred are enough to start."
    ),
    ["案情", "罪名"],
)


def choose_facts(upload: Upload, columns: Columns, scope: str) -> str | None:
    """The column of facts: the likeliest at first."""
    names = case_file(upload).columns
    binding = fields.bind(columns, "facts", default=columns.facts_in(upload), among=names, scope=scope)
    st.selectbox(_("Column of facts"), names, None, placeholder=_("Choose…"), **binding)
    return columns.facts_in(upload)


def choose_charges(upload: Upload, columns: Columns, scope: str) -> None:
    """The columns of true charges: the likeliest at first."""
    binding = fields.bound(f"{scope}.charges", columns.charges_in(upload), lambda new: setattr(columns, "charges", new))
    names = case_file(upload).columns
    st.multiselect(_("Column of true charges"), names, placeholder=_("Choose…"), select_all=False, **binding)
