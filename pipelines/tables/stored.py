"""What a workbook should store for each cell of an export: text, or a number with the format that shows it as typed."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.tables.cells import Cells, Floats, Integers, matches
from pipelines.tables.fields import SERIAL_HEADERS, header_key
from pipelines.tables.formats import GENERAL, number_format
from pipelines.tables.kinds import names_identity

TEXT = "@"
_WHOLE = r"-?(0|[1-9]\d{0,9})"
_GROUPED = r"-?[1-9]\d{0,2}(,\d{3}){1,3}"
_YEAR = r"(19[1-9]|2[01]\d)\d"
# A typed cell becomes a number only if one of these shows it exactly as it was typed.
_SPELLINGS = {
    GENERAL: rf"{_WHOLE}(\.\d{{0,4}}[1-9])?|-?\d\.\d{{0,13}}[1-9]",
    "0.0": rf"{_WHOLE}\.0",
    "0.00": rf"{_WHOLE}\.\d0",
    "#,##0": _GROUPED,
    "#,##0.00": rf"{_GROUPED}\.\d\d",
    "0%": f"{_WHOLE}%",
    "0.0%": rf"{_WHOLE}\.\d%",
    "0.00%": rf"{_WHOLE}\.\d\d%",
    "yyyy-mm-dd": rf"{_YEAR}-\d\d-\d\d",
    "yyyy-mm-dd hh:mm": rf"{_YEAR}-\d\d-\d\d ([01]\d|2[0-3]):[0-5]\d",
    "yyyy-mm-dd hh:mm:ss": rf"{_YEAR}-\d\d-\d\d ([01]\d|2[0-3]):[0-5]\d:[0-5]\d",
    "yyyy/m/d": rf"{_YEAR}/[1-9]\d?/[1-9]\d?",
    "yyyy/mm/dd": rf"{_YEAR}/\d\d/\d\d",
    'yyyy"年"m"月"d"日"': rf"{_YEAR}年[1-9]\d?月[1-9]\d?日",
    'yyyy"年"mm"月"dd"日"': rf"{_YEAR}年\d\d月\d\d日",
}


def stored_cells(name: str, cells: Cells, *, are_numbers: bool) -> tuple[Floats, Integers, list[str]]:
    """For each distinct text, its number or NaN, and the place of its format in the list that follows.

    A workbook's own formats come first, so its cells go out as they came in.

    >>> cells = Cells.from_arrow(pa.array(["85%", "2024-03-15", "=1+1"]))
    >>> values, places, formats = stored_cells("x", cells, are_numbers=False)
    >>> values.tolist(), [formats[place] for place in places]
    ([0.85, 45366.0, nan], ['0%', 'yyyy-mm-dd', '@'])
    """
    texts, own = cells.texts, cells.look.formats
    values, places, formats = np.full(len(texts), np.nan), np.zeros(len(texts), np.int32), [GENERAL, TEXT]
    if are_numbers:
        finite = matches(texts, r"\d$")
        values[finite] = texts.filter(finite).cast(pa.float64()).to_numpy()
        return values, places, formats
    # The text format keeps Excel from making a number or a formula of a cell that someone edits.
    places[matches(texts, r"^[\d=+\-@].{0,250}$")] = 1

    def store(left: Integers, numbers: Floats, code: str) -> Integers:
        read = ~np.isnan(numbers)
        values[left[read]], places[left[read]] = numbers[read], len(formats)
        formats.append(code)
        return left[~read]

    left: Integers = np.flatnonzero(matches(texts, r"^.{1,40}$")) if own != () else places[:0]
    for code in own or ():
        form, typed = number_format(code), texts.take(left)
        numbers = form.read(typed)
        read = np.flatnonzero(~np.isnan(numbers))
        is_same = pc.equal(form.show(numbers[read]), typed.take(read)).to_numpy(zero_copy_only=False)
        numbers[read[~is_same]] = np.nan
        left = store(left, numbers, GENERAL if code == TEXT else code)
    if (names_identity(name) and header_key(name) not in SERIAL_HEADERS) or matches(texts, r"^0\d+$").any():
        return values, places, formats
    left = left[matches(texts.take(left), f"^({'|'.join(_SPELLINGS.values())})$")]
    for code, pattern in _SPELLINGS.items():
        if len(left) and (fits := matches(texts.take(left), f"^({pattern})$")).any():
            store(left[fits], number_format(code).read(texts.take(left[fits])), code)
            left = left[~fits]
    return values, places, formats
