"""CSV, XLSX and JSON Lines exports, in which users' text stays text and numbers stay numbers."""

import io
import json
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Literal, TypeAlias, cast, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.errors import UserError
from pipelines.storage.atomic import atomic_write
from pipelines.tables.cells import Cells, in_parallel, matches, rewrite
from pipelines.tables.kinds import names_identity

Format = Literal["csv", "xlsx", "jsonl"]
Frames: TypeAlias = pd.DataFrame | Iterable[pd.DataFrame]

XLSX_ROWS = 1_048_575
XLSX_CHARACTERS = 32_767
_dumps = json.JSONEncoder(ensure_ascii=False, default=str).encode
_BATCH_ROWS = 50_000
_FORMULA = r"^[\s\x{3000}]*[=+\-@＝＋－＠]|^[\t\r]"
_HARMLESS = r"^\s*(-+|[+-]?[\d.,]+([eE][+-]?\d+)? ?[%\p{Han}]*)\s*$"
_EXACT_NUMBER = r"^-?(0|[1-9]\d{0,9})(\.\d{0,14}[1-9])?$"


def format_of(path: Path) -> Format:
    """The format that a file name's extension asks for."""
    extension = path.suffix.lower().lstrip(".")
    if extension not in get_args(Format):
        raise UserError("The output {path} must end in .csv, .xlsx or .jsonl.", path=path)
    return cast(Format, extension)


def with_columns(own: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """The user's columns, then ours. One of ours is renamed if the user already has its name."""
    columns = {name: own[name].array for name in own.columns}
    for name in added.columns:
        free = next(n for n in chain([name], (f"{name}_{i}" for i in range(2, 2 + len(columns)))) if n not in columns)
        columns[free] = added[name].array
    return pd.DataFrame(columns, index=own.index, copy=False)


def save(frames: Frames, path: Path) -> None:
    """Write a frame, or a stream of frames with the same columns, to a file: whole or not at all."""
    form = format_of(path)
    with atomic_write(path) as file:
        write(frames, file, form)


def to_bytes(frames: Frames, form: Format) -> bytes:
    """The export in memory, for a download. Nothing touches the disk."""
    file = io.BytesIO()
    write(frames, file, form)
    return file.getvalue()


def write(frames: Frames, file: IO[bytes], form: Format) -> None:
    """Write to an open binary file. In CSV and XLSX a list in a cell is joined with semicolons."""
    stream = [frames] if isinstance(frames, pd.DataFrame) else frames
    {"csv": _write_csv, "xlsx": _write_xlsx, "jsonl": _write_jsonl}[form](stream, file)


def _arrow(series: pd.Series) -> pa.Array:
    try:
        array = pa.array(series, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):  # a column of mixed types
        array = pa.array(series.astype("str"), from_pandas=True)
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    if pa.types.is_timestamp(array.type):
        return pc.replace_substring(array.cast(pa.timestamp("s"), safe=False).cast(pa.string()), " 00:00:00", "")
    return array


def _cells(series: pd.Series) -> Cells:
    array = _arrow(series)
    if pa.types.is_list(array.type):
        array = pc.binary_join(array.cast(pa.list_(pa.string())), "; ")
    return Cells.from_arrow(array)


def _write_lines(file: IO[bytes], fields: list[pa.Array], between: str, end: str) -> None:
    """Join prepared fields row by row in Arrow, a few batches at a time, and write the bytes."""

    def lines(start: int) -> pa.Buffer:
        parts = [field.slice(start, _BATCH_ROWS).cast(pa.string()) for field in fields]
        parts[-1] = pc.binary_join_element_wise(parts[-1], end, "")
        joined = pc.binary_join_element_wise(*parts, between)
        return joined.buffers()[2][: np.frombuffer(joined.buffers()[1], np.int32)[len(joined)]]

    starts = range(0, len(fields[0]), _BATCH_ROWS)
    for group in range(0, len(starts), 4):
        file.writelines(in_parallel(lines, starts[group : group + 4]))


def _csv_field(cells: Cells) -> pa.Array:
    """Quoted where needed. An apostrophe keeps a spreadsheet from running text as a formula."""
    texts = cells.texts
    risky = matches(texts, _FORMULA)
    if risky.any():
        texts = rewrite(texts, risky & ~matches(texts, _HARMLESS), "'".__add__)
    special = matches(texts, r'[",\r\n]')
    if special.any():
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
        texts = pc.if_else(special, quoted, texts)
    return Cells(cells.codes, texts).to_arrow()


def _write_csv(frames: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    for number, frame in enumerate(frames):
        if number == 0:
            names = _csv_field(Cells.from_arrow(pa.array(list(map(str, frame.columns))))).to_pylist()
            file.write((",".join(names) + "\r\n").encode("utf-8-sig"))
        fields = in_parallel(lambda series: _csv_field(_cells(series)), [series for _, series in frame.items()])
        _write_lines(file, fields, ",", "\r\n")


def _json_of(series: pd.Series) -> pa.Array:
    """Lists and dictionaries of Python's own are encoded one by one, since their items may differ in type."""
    if series.dtype == object and len(series) and isinstance(series.iloc[0], list | dict):
        return pa.array(list(map(_dumps, series)), pa.string())
    return _json(_arrow(series))


def _json(array: pa.Array) -> pa.Array:
    """Each value as JSON text, encoding a repeated value only once."""
    if pa.types.is_list(array.type):
        items = pa.ListArray.from_arrays(array.offsets, _json(array.values))
        return pc.binary_join_element_wise("[", pc.binary_join(items, ", "), "]", "")
    if pa.types.is_nested(array.type) or pa.types.is_null(array.type):
        return pa.array(list(map(_dumps, array.to_pylist())), pa.string())
    coded = array.dictionary_encode()
    texts = pa.array(list(map(_dumps, coded.dictionary.to_pylist())), pa.string())
    return pc.fill_null(texts.take(coded.indices), "null")


def _write_jsonl(frames: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    for frame in frames:
        fields = [
            pc.binary_join_element_wise(
                ("" if i else "{") + json.dumps(str(name), ensure_ascii=False), _json_of(series), ": "
            )
            for i, (name, series) in enumerate(frame.items())
        ]
        _write_lines(file, fields, ", ", "}\n")


def _xlsx_values(series: pd.Series) -> Iterator[str | float]:
    """A cell is a number only if Excel will show it exactly as typed."""
    cells = _cells(series)
    values = np.array(cells.texts.to_pylist(), object)
    if len(values) and pc.max(pc.utf8_length(cells.texts)).as_py() > XLSX_CHARACTERS:
        raise UserError(
            "{column} has text that is too long for an XLSX cell. Export as CSV instead.", column=series.name
        )
    if series.dtype.kind in "iuf":
        numeric = matches(cells.texts, r"\d$")
    elif names_identity(str(series.name)) or matches(cells.texts, r"^0\d+$").any():
        numeric = np.zeros(len(values), bool)
    else:
        numeric = matches(cells.texts, _EXACT_NUMBER) & (pc.binary_length(cells.texts).to_numpy() <= 16)
    values[numeric] = cells.texts.filter(numeric).cast(pa.float64()).to_numpy().tolist()
    return iter(values[cells.codes])


def _write_xlsx(frames: Iterable[pd.DataFrame], file: IO[bytes], marked: Collection[tuple[int, int]] = ()) -> None:
    import xlsxwriter

    # Temporary files would leave personal data on disk, so the workbook is built in memory.
    book = xlsxwriter.Workbook(file, {"in_memory": True, "use_zip64": True})
    sheet = book.add_worksheet()
    bold = book.add_format({"bold": True, "bottom": 1})
    highlight = book.add_format({"bg_color": "#FFE9A8"})
    row = 0
    for frame in frames:
        if row + len(frame) > XLSX_ROWS:
            raise UserError("An XLSX sheet holds at most {limit:,} rows. Export as CSV instead.", limit=XLSX_ROWS)
        for place, (name, series) in enumerate(frame.items()):
            if row == 0:
                sheet.write_string(0, place, str(name), bold)
                shown = [str(name), *series.head(20).astype("str").fillna("")]
                sheet.set_column(
                    place, place, min(max(len(text.encode("gb18030", "replace")) for text in shown) + 3, 60)
                )
            for number, value in enumerate(_xlsx_values(series), start=row + 1):
                style = highlight if marked and (number - 1, place) in marked else None
                if not isinstance(value, str):
                    sheet.write_number(number, place, value, style)
                elif value.startswith("<r>") and value.endswith("</r>"):
                    # XlsxWriter would take such text for its own rich-text XML and not escape it.
                    sheet.write_rich_string(number, place, "<", value[1:2], value[2:])
                elif value:
                    sheet.write_string(number, place, value, style)
        row += len(frame)
        sheet.autofilter(0, 0, row, frame.shape[1] - 1)
    sheet.freeze_panes(1, 0)
    book.close()


def to_marked_xlsx(frame: pd.DataFrame, marked: pd.DataFrame) -> bytes:
    """An XLSX download in which the cells that are true in ``marked`` are highlighted."""
    file = io.BytesIO()
    _write_xlsx([frame], file, {(row, place) for row, place in np.argwhere(marked[frame.columns].to_numpy()).tolist()})
    return file.getvalue()
