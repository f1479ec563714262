"""CSV, XLSX and JSON Lines exports, in which users' text stays text and numbers stay numbers."""

import io
import json
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import IO, Any, Literal, TypeAlias, cast, get_args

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
_BATCH_ROWS = 10_000
_FORMULA = r"^[\s\x{3000}]*[=+\-@＝＋－＠]|^[\t\r]"
_HARMLESS = r"^\s*(-+|[+-]?[\d.,]+([eE][+-]?\d+)? ?[%\p{Han}]*)\s*$"
_EXACT_NUMBER = r"^-?(0|[1-9]\d{0,9})(\.\d{0,14}[1-9])?$"


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


_dumps = json.JSONEncoder(ensure_ascii=False, default=_plain).encode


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


def _write_lines(file: IO[bytes], fields: list[Cells], between: str, end: str) -> None:
    """Join prepared fields row by row in Arrow, while the batches before are being written."""
    fields[-1] = Cells(fields[-1].codes, pc.binary_join_element_wise(fields[-1].texts, end, ""))
    fields = _fused(fields, between)

    def lines(start: int) -> pa.Buffer:
        parts = [field.texts.take(field.codes[start : start + _BATCH_ROWS]) for field in fields]
        joined = pc.binary_join_element_wise(*parts, between)
        return joined.buffers()[2][: np.frombuffer(joined.buffers()[1], np.int32)[len(joined)]]

    with ThreadPoolExecutor(2) as pool:
        waiting: deque[Future[pa.Buffer]] = deque()
        for start in range(0, len(fields[0].codes), _BATCH_ROWS):
            waiting.append(pool.submit(lines, start))
            if len(waiting) > 3:
                file.write(waiting.popleft().result())
        file.writelines(batch.result() for batch in waiting)


def _fused(fields: list[Cells], between: str) -> list[Cells]:
    """Neighbouring fields with few texts become one field of every combination, so rows have fewer pieces."""
    fused = fields[:1]
    for field in fields[1:]:
        last, size = fused[-1], len(field.texts)
        if not 0 < len(last.texts) * size <= min(2000, len(field.codes) // 50):
            fused.append(field)
            continue
        left, right = np.divmod(np.arange(len(last.texts) * size), size)
        texts = pc.binary_join_element_wise(last.texts.take(left), field.texts.take(right), between)
        fused[-1] = Cells(last.codes.astype(np.int16) * size + field.codes, texts)
    return fused


def _csv_field(cells: Cells) -> Cells:
    """Quoted where needed. An apostrophe keeps a spreadsheet from running text as a formula."""
    texts = cells.texts
    risky = cells.matching(_FORMULA, tidied=False)
    if risky.any():
        texts = rewrite(texts, risky & ~matches(texts, _HARMLESS), "'".__add__)
    special = cells.matching(r'[",\r\n]', tidied=False)
    if special.any():
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
        texts = pc.if_else(special, quoted, texts)
    return Cells(cells.codes, texts)


def _write_csv(frames: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    for number, frame in enumerate(frames):
        if number == 0:
            names = _csv_field(Cells.from_arrow(pa.array(list(map(str, frame.columns))))).to_arrow().to_pylist()
            file.write((",".join(names) + "\r\n").encode("utf-8-sig"))
        fields = in_parallel(lambda series: _csv_field(_cells(series)), [series for _, series in frame.items()])
        _write_lines(file, fields, ",", "\r\n")


def _json_field(series: pd.Series, key: str) -> Cells:
    """A column as JSON text after its key. A repeated value is encoded only once."""
    if series.dtype == pd.ArrowDtype(pa.json_()):  # already encoded
        codes, texts = np.arange(len(series)), pc.fill_null(_arrow(series).storage, "null")
    elif series.dtype == object or pa.types.is_nested(getattr(series.dtype, "pyarrow_dtype", pa.null())):
        codes, texts = (
            np.arange(len(series)),
            pa.array(list(map(_dumps, series.astype(object).where(series.notna(), None))), pa.string()),
        )
    else:
        array = _arrow(series)
        coded = array if pa.types.is_dictionary(array.type) else array.dictionary_encode()
        values = coded.dictionary
        texts = (
            values.cast(pa.string())
            if pa.types.is_integer(values.type)
            else pa.array(map(_dumps, values.to_pylist()), pa.string())
        )
        codes, texts = (
            pc.fill_null(coded.indices.cast(pa.int32()), len(texts)).to_numpy(),
            pa.concat_arrays([texts, pa.array(["null"])]),
        )
    return Cells(codes, pc.binary_join_element_wise(key, texts, ": "))


def _write_jsonl(frames: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    for frame in frames:
        fields = [
            _json_field(series, ("" if i else "{") + _dumps(str(name)))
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


def to_workbook(sheets: Mapping[str, Frames]) -> bytes:
    """An XLSX file with a sheet of each name."""
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for name, frames in sheets.items():
            _write_sheet(book, name, [frames] if isinstance(frames, pd.DataFrame) else frames, ())
    return file.getvalue()


def _write_xlsx(frames: Iterable[pd.DataFrame], file: IO[bytes], marked: Collection[tuple[int, int]] = ()) -> None:
    import xlsxwriter

    # Temporary files would leave personal data on disk, so the workbook is built in memory.
    book = xlsxwriter.Workbook(file, {"in_memory": True, "use_zip64": True})
    _write_sheet(book, None, frames, marked)
    book.close()


def _write_sheet(
    book: Any, title: str | None, frames: Iterable[pd.DataFrame], marked: Collection[tuple[int, int]]
) -> None:
    sheet = book.add_worksheet(title)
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


def to_marked_xlsx(frame: pd.DataFrame, marked: pd.DataFrame) -> bytes:
    """An XLSX download in which the cells that are true in ``marked`` are highlighted."""
    file = io.BytesIO()
    _write_xlsx([frame], file, {(row, place) for row, place in np.argwhere(marked[frame.columns].to_numpy()).tolist()})
    return file.getvalue()
