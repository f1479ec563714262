"""What a user should be told about a column: unreadable cells, destroyed IDs, people listed twice."""

import re
from collections.abc import Sequence

import numpy as np

from pipelines.i18n import Message, join
from pipelines.tables.cells import Integers, Mask, matches
from pipelines.tables.column import Column
from pipelines.tables.fields import ColumnMention, header_words
from pipelines.tables.kinds import ROUNDED_BY_EXCEL

_PERSONAL_NUMBER = re.compile(r"证号|证件号|身份证|编号|档案号|\b(id|ssn|uuid)\b|(person|inmate|offender) n")
_NOT_PERSONAL = re.compile(r"机构|单位|司法所|地区|类[型别]|\b(office|district|type|charge|agency)\b")
_SHOWN = 5


def identifies_people(column: Column) -> bool:
    """Whether equal values in this column mean the same person. Names and rounded IDs do not."""
    return holds_personal_numbers(column) and not rounded_by_excel(column).any()


def holds_personal_numbers(column: Column) -> bool:
    """Whether a column's header or cells say that it has people's IDs."""
    if column.spec.kind != "identifier":
        return False
    words = header_words(column.spec.name)
    is_national_id = matches(column.cells.tidied[:50], r"^\d{17}[\dXx]$").mean() > 0.5
    return bool(is_national_id or (_PERSONAL_NUMBER.search(words) and not _NOT_PERSONAL.search(words)))


def ambiguous_dates(column: Column) -> Message:
    """The message for a column whose dates read two ways."""
    return Message(
        "In {column}, a date such as {value} could be day-first or month-first. "
        "Choose the date order, or write dates as 2024-04-03.",
        column=column.spec.name,
        value=column.ambiguous_date,
    )


def column_notices(column: Column, rows: Sequence[object] | Integers) -> list[Message]:
    """Everything worth saying about a column; ``rows`` are the records' row numbers."""
    name, cells = column.spec.name, column.cells
    remarks = [(message, about) for message, about in column.remarks if about.any()]
    notices = [Message(message.text, **message.values, **_examples(column, about, rows)) for message, about in remarks]
    unexplained = column.strange & ~np.any(
        [about for _message, about in remarks if column.strange[about].all()], axis=0
    )
    if column.ambiguous_date:
        notices.append(ambiguous_dates(column))
    if unexplained.any():
        values = _examples(column, unexplained, rows)
        notices.append(
            Message(
                "In {column}, the model does not know the answer of {count:,} of the rows ({examples}).",
                **values,
            )
            if column.spec.kind == "category"
            else Message(
                "In {column}, {count:,} of the cells cannot be read and count as missing ({examples}).",
                **values,
            )
        )
    if column.spec.seen and (far := column.spec.is_far(column.values)).any():
        notices.append(
            Message(
                "In {column}, {count:,} of the values are far outside those that the model was trained on "
                "({examples}). Check them and their unit.",
                **_examples(column, far, rows),
            )
        )
    if column.spec.kind == "identifier" and rounded_by_excel(column).any():
        notices.append(
            Message(
                "Excel has rounded the long numbers in {column} (such as {value}), and the lost digits cannot be "
                "restored. Export the file again with this column formatted as text.",
                column=name,
                value=cells.tidied.filter(rounded_by_excel(column))[0].as_py(),
            )
        )
    elif identifies_people(column) and column.distinct < (~column.missing).sum():
        people = np.where(column.missing, -1, column.values.take(cells.codes)).astype(int)
        repeated = np.flatnonzero(np.bincount(people[people >= 0]) > 1)
        pairs = [
            "/".join(str(rows[i]) for i in np.flatnonzero(people == person)[:4]) for person in repeated[: _SHOWN + 1]
        ]
        notices.append(
            Message(
                "{count:,} values of {column} are listed more than once (rows {rows}). Every row is kept.",
                count=len(repeated),
                column=name,
                rows=join(pairs, most=_SHOWN),
            )
        )
    return notices


def _examples(column: Column, texts: Mask, rows: Sequence[object] | Integers) -> dict[str, object]:
    cells = column.cells
    where = np.flatnonzero(texts.take(cells.codes))
    shown = [
        Message(
            "row {row}: {value}", row=rows[i], value=" / ".join(cells.texts[cells.codes[i]].as_py()[:30].splitlines())
        )
        for i in where[:_SHOWN]
    ]
    return {"column": ColumnMention(column.spec.name), "count": len(where), "examples": shown}


def rounded_by_excel(column: Column) -> Mask:
    """Texts such as 9.99999E+17, or 18-digit IDs if many end in the 000 that Excel leaves."""
    cells = column.cells
    rounded = cells.matching(ROUNDED_BY_EXCEL)
    zeros = matches(cells.tidied[:1000], r"^\d{15}000$")
    if zeros.sum() > max(1, len(zeros) / 20):
        rounded[:1000] |= zeros
    return rounded & (cells.counts > 0)
