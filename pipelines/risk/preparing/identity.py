"""The columns that say who each row is: the person's own IDs and name, and not a guarantor's or a case's."""

import re

import numpy as np

from pipelines.tables import Table
from pipelines.tables.cells import Integers, Mask, matches
from pipelines.tables.checks import holds_personal_numbers, rounded_by_excel
from pipelines.tables.column import Column
from pipelines.tables.fields import NAME_HEADERS, header_words

_PERSON = r"(社区)?(矫正|社矫|服刑|在矫|在册|被评估)?(对象|人员|人|罪犯)?|person|offender|client|inmate"
_OWN_NAME = re.compile(rf"({_PERSON}|本人)(姓名|名字|name)|(社区)?(矫正|社矫|服刑)(对象|人员)")
_NOT_THE_PERSON = re.compile(
    r"案件|文书|判决|(?<!被)评估|记录|[保担][证保]人|监护|联系人|责任人|家属|亲属|配偶|父|母|被害|工作人员|社工|民警|设备|手环|"
    r"^(case|record|row|assessment|guarantor|guardian|officer|victim|device)"
)
_COUNT = r"^[1-9]\d{0,6}$"
_NO_ID = r"(?i)^((暂时?|尚)?[无没未待][\p{Han}]{0,3}|不适用|同上|none|nil|na|0+|x+)$"


def _joined(header: str) -> str:
    return header_words(header).replace(" ", "")


def names_people(header: str) -> bool:
    """Whether a header is that of the person's own name.

    >>> [names_people(header) for header in ("姓 名", "对象姓名", "社区服刑人员", "保证人姓名")]
    [True, True, True, False]
    """
    return header_words(header) in NAME_HEADERS or bool(_OWN_NAME.fullmatch(_joined(header)))


def name_column(table: Table) -> Column | None:
    """The column with the person's own name."""
    return next((column for header, column in table.columns.items() if names_people(header)), None)


def own_number_columns(table: Table) -> list[Column]:
    """The columns with the person's own numbers. One that Excel has mostly rounded is of no use."""
    return [
        column
        for header, column in table.columns.items()
        if holds_personal_numbers(column)
        and not _NOT_THE_PERSON.search(_joined(header))
        and 2 * column.cells.counts[rounded_by_excel(column)].sum() < len(table)
    ]


def id_columns(table: Table) -> list[Column]:
    """Those of them that mean the same person in another file too."""
    return [column for column in own_number_columns(table) if not _counts_rows(column)]


def _counts_rows(column: Column) -> bool:
    """1, 2, 3 are row numbers whatever their header says, and still are once rows have been deleted or sorted."""
    cells = column.cells
    if not matches(cells.tidied[:20], _COUNT).any():
        return False
    is_count = matches(cells.tidied, _COUNT) & (cells.counts > 0)
    if 2 * cells.counts[is_count].sum() <= len(cells.codes):
        return False
    return bool(np.median(cells.tidied.filter(is_count).cast("int64")) <= len(cells.codes) + 5)


def is_no_id(column: Column) -> Mask:
    """Which of a column's texts are blank, say 暂无 or the like, or have been rounded by Excel."""
    return np.isnan(column.values) | column.cells.matching(_NO_ID) | rounded_by_excel(column)


def texts_at(column: Column | None, positions: Integers) -> list[str]:
    """Some rows' cells. With no column they are blank."""
    return _texts(column, positions, np.isnan(column.values)) if column else [""] * len(positions)


def _texts(column: Column, positions: Integers, is_blank: Mask) -> list[str]:
    codes = column.cells.codes[positions]
    texts = column.cells.tidied.take(codes).to_pylist()
    return ["" if blank else text for text, blank in zip(texts, is_blank[codes].tolist(), strict=True)]


def own_ids(columns: list[Column], positions: Integers) -> list[tuple[str, ...]]:
    """Each of some rows' usable IDs, in the columns' order."""
    texts = [_texts(column, positions, is_no_id(column)) for column in columns]
    return [tuple(filter(None, row)) for row in zip(*texts, strict=True)] if texts else [()] * len(positions)
