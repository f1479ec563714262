"""Synthetic inputs of any size."""

from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter

from pipelines.drills.sample import sample_drills
from pipelines.risk.sample import sample_roster
from pipelines.tables.write import save


def roster(folder: Path, rows: int, *, extra_columns: int = 0, categories: int = 0) -> Path:
    """The sample's 24 columns with an ID number, a date and an income, and optionally many more."""
    random = np.random.default_rng(rows)
    frame = sample_roster(rows, seed=7).assign(
        身份证号=np.char.add("999999", (10**11 + random.choice(9 * 10**11, rows, replace=False)).astype(str)),
        入矫日期=(np.datetime64("2018-01-01") + random.integers(2500, size=rows)).astype(str),
        月收入=random.integers(80, 2000, rows) * 10,
        **({"居住村居": np.char.add("村", random.integers(categories, size=rows).astype(str))} if categories else {}),
    )
    if extra_columns:
        noise = random.integers(50, size=(rows, extra_columns))
        frame = frame.join(pd.DataFrame(noise, columns=[f"x{i}" for i in range(extra_columns)]))
    path = folder / f"roster-{rows}-{extra_columns}-{categories}.csv"
    save(frame, path)
    return path


def as_workbook(table: Path) -> Path:
    """A CSV file as Excel would save it, with shared texts, numbers and dates. Another library writes it, not ours."""
    frame = pd.read_csv(table, dtype={"身份证号": "str"})
    path = table.with_suffix(".xlsx")
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        for place, (name, values) in enumerate(frame.items()):
            cells = pd.to_datetime(values).dt.date if str(name).endswith("日期") else values
            sheet.write_column(0, place, [name, *cells.astype(object).where(values.notna(), None)])
    return path


def drills(folder: Path, rows: int) -> Path:
    """Simulated drills."""
    path = folder / f"drills-{rows}.csv"
    save(sample_drills(rows, seed=7), path)
    return path
