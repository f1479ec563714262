"""Which columns of a file hold the facts and the charges, and the labelled cases in them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pipelines.charges.files import CaseFile, Part
from pipelines.charges.law.catalogue import catalogue
from pipelines.charges.law.names import GROUPINGS, charges_in, says_no_crime
from pipelines.charges.text import MAX_CHARACTERS, Integers, Letters, batches
from pipelines.errors import UserError
from pipelines.i18n import Message, join
from pipelines.tables.fields import bare_name, find_column, header_key

_FACTS = re.compile(
    r"facts?|(case)?text|(犯罪|案件|主要|违法)?事实(描述)?|(基本|简要)?案情(描述|简介|摘要)?|案件描述|文本|正文"
)
_CHARGES = re.compile(r"(meta)?(accusations?|charges?|labels?|(判决|指控|涉嫌)?罪[名行]|案由|标签)[\d一二三四五]?")
_LONGEST_NAME = 60
_SAMPLE = 200


@dataclass(frozen=True, eq=False)
class Cases:
    """Facts with their true charges (none, where there was no crime), and where each stood in its file."""

    texts: list[str]
    labels: list[tuple[str, ...]]
    rows: list[int]
    synthetic: bool = False
    notices: list[Message] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, places: Integers) -> "Cases":
        """Some of the cases."""
        return Cases(
            [self.texts[i] for i in places],
            [self.labels[i] for i in places],
            [self.rows[i] for i in places],
            self.synthetic,
        )

    def charge_counts(self) -> Counter[str]:
        """How many cases have each charge."""
        return Counter(name for names in self.labels for name in names)


def _key(column: str) -> str:
    return re.sub(r"[\W_]", "", header_key(bare_name(column)))


def _chinese_characters(texts: Sequence[str]) -> Integers:
    return np.concatenate([Letters.of(batch).count(chinese=True) for batch in batches(texts)])


def facts_column(file: CaseFile, named: str | None = None) -> str:
    """The column asked for, or one with a usual name, or else the one with the most Chinese text."""
    if named:
        return find_column(named, file.columns)
    usual = [column for column in file.columns if _FACTS.fullmatch(_key(column))]
    sizes = {c: _chinese_characters(file.head.column(c)[:_SAMPLE]).mean() for c in usual or file.columns}
    best = max(sizes, key=sizes.__getitem__)
    if not usual and len(sizes) > 1 and sizes[best] < 8:
        raise UserError(
            "No column holds case facts in Chinese. Name that column “案情”, or choose it. The columns are: {names}",
            names=join(file.columns, most=12),
        )
    return best


def charge_columns(file: CaseFile, facts: str, named: Sequence[str] = ()) -> list[str]:
    """The columns asked for, or those with a usual name, or else the one that holds known charges."""
    if named:
        return [find_column(name, file.columns) for name in named]
    others = [column for column in file.columns if column != facts]
    stems: dict[str, list[str]] = {}  # 罪名1 and 罪名2 are one answer; 指控罪名 and 判决罪名 are two
    for column in others:
        if usual := _CHARGES.fullmatch(_key(column)):
            stems.setdefault(usual[2], []).append(column)
    known = [
        [column]
        for column in others
        if np.mean(
            [any(name in catalogue() for name in charges_in(cell[:200])) for cell in file.head.column(column)[:_SAMPLE]]
        )
        > 0.5
    ]
    choices = list(stems.values()) or known or [others] * (len(others) == 1)
    if len(choices) != 1:
        raise UserError(
            "It is not clear which column holds the true charges. Choose it (--charge-column), or make it "
            "the only one named “罪名”. The columns are: {names}",
            names=join(file.columns, most=12),
        )
    return choices[0]


def facts_of(part: Part, column: str) -> list[str]:
    """The texts of some records, if none is too long."""
    texts = part.column(column)
    for row, text in zip(part.rows, texts, strict=True):
        if len(text) > MAX_CHARACTERS:
            raise UserError(
                "Row {row} has a cell of more than {limit:,} characters. Shorten it.",
                row=row,
                limit=MAX_CHARACTERS,
            )
    return texts


def read_cases(
    file: CaseFile, facts: str | None = None, charges: Sequence[str] = (), *, blank_is_no_crime: bool = False
) -> Cases:
    """The rows that have facts, and a charge or a statement that there was no crime. The others are reported.

    That statement is 无罪 or the like, or an empty list in JSON. A blank cell may only mean "not filled in".
    """
    facts = facts_column(file, facts)
    charges = charge_columns(file, facts, charges)
    texts, labels, rows, skipped, grouped = [], [], [], [], []
    for part in file.parts():
        part_texts = facts_of(part, facts)
        cells = map(";".join, zip(*map(part.column, charges), strict=True))
        sizes = _chinese_characters(part_texts)
        for record, row, text, size, cell in zip(part.records, part.rows, part_texts, sizes, cells, strict=True):
            names, cell = charges_in(cell), cell.strip("; ")
            if any(len(name) > _LONGEST_NAME for name in names):
                raise UserError(
                    "In row {row}, {column} holds a long text and not the name of a charge.",
                    row=row,
                    column=charges,
                )
            no_crime = says_no_crime(cell) if cell else blank_is_no_crime or _is_empty_list(record, charges[0])
            if not GROUPINGS.isdisjoint(names):
                grouped.append(row)
            elif (names or no_crime) and size > 2:
                texts.append(text)
                labels.append(names)
                rows.append(row)
            else:
                skipped.append(row)
    if not texts:
        raise UserError(
            "No row has both facts in Chinese (in {facts}) and a charge (in {charges}).",
            facts=facts,
            charges=charges,
        )
    synthetic = any("synthetic" in file.head.column(c)[0].lower() for c in file.columns if c != facts)
    cases = Cases(texts, labels, rows, synthetic)
    cases.notices.extend(_notices(cases, skipped, grouped))
    return cases


def _is_empty_list(record: dict[str, Any], column: str) -> bool:
    outer, _dot, inner = column.partition(".")
    nested = record.get(outer)
    return [] in (record.get(column), isinstance(nested, dict) and nested.get(inner))


def _notices(cases: Cases, skipped: list[int], grouped: list[int]) -> list[Message]:
    notices = []
    if skipped:
        notices.append(
            Message(
                "Rows left out because they lack facts in Chinese or a charge ({count:,}): {rows}",
                count=len(skipped),
                rows=join(skipped[:11], most=10),
            )
        )
    if grouped:
        notices.append(
            Message(
                "Rows left out because they name a group of charges, such as 走私 ({count:,}): {rows}",
                count=len(grouped),
                rows=join(grouped[:11], most=10),
            )
        )
    if unknown := [name for name in cases.charge_counts() if name not in catalogue()]:
        notices.append(
            Message(
                "These are not among today's charges, and count as labels of your own: {names}. "
                "Check their spelling, and separate several charges with a semicolon.",
                names="; ".join(unknown[:5]) + "…" * (len(unknown) > 5),
            )
        )
    if cases.synthetic:
        notices.append(
            Message("These cases are synthetic and model-labelled. Scores on them say nothing about real accuracy.")
        )
    return notices
