"""CSV, XLSX and JSON Lines exports, in which users' text stays text and numbers stay numbers."""

import io
import json
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import IO, Literal, TypeAlias, cast, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.errors import UserError
from pipelines.storage.atomic import atomic_write
from pipelines.tables.cells import Cells, in_parallel, in_turn, matches, rewrite, run_together
from pipelines.tables.raw import export_cells, look_of, to_arrow
from pipelines.tables.write_xlsx import XLSX_CHARACTERS as XLSX_CHARACTERS
from pipelines.tables.write_xlsx import XLSX_ROWS as XLSX_ROWS
from pipelines.tables.write_xlsx import write_xlsx

Format = Literal["csv", "xlsx", "jsonl"]
Frames: TypeAlias = pd.DataFrame | Iterable[pd.DataFrame]

_SHEET = "Sheet1"
_BATCH_ROWS = 10_000
_FORMULA = r"^[\s\x{3000}]*[=+\-@＝＋－＠]|^[\t\r]"
_HARMLESS = r"^\s*(-+|[+-]?[\d.,]+([eE][+-]?\d+)? ?[%\p{Han}]*)\s*$"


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


def to_workbook(sheets: Mapping[str, Frames]) -> bytes:
    """An XLSX download with a sheet of each name, or as near to it as Excel allows."""
    file = io.BytesIO()
    write_xlsx({name: _stream(frames) for name, frames in sheets.items()}, file)
    return file.getvalue()


def to_marked_xlsx(frame: pd.DataFrame, marked: pd.DataFrame) -> bytes:
    """An XLSX download in which the cells that are true in ``marked`` are highlighted."""
    file = io.BytesIO()
    write_xlsx({_SHEET: [frame]}, file, marked[frame.columns].to_numpy(bool))
    return file.getvalue()


def write(frames: Frames, file: IO[bytes], form: Format) -> None:
    """Write to an open binary file. In CSV and XLSX a list in a cell is joined with semicolons.

    A column that was hidden in the user's workbook is hidden in XLSX, and left out of the forms that cannot hide it.
    """
    if form == "xlsx":
        write_xlsx({_SHEET: _stream(frames)}, file)
    else:
        (_write_csv if form == "csv" else _write_jsonl)(map(_visible, _stream(frames)), file)


def _stream(frames: Frames) -> Iterable[pd.DataFrame]:
    return [frames] if isinstance(frames, pd.DataFrame) else frames


def _visible(frame: pd.DataFrame) -> pd.DataFrame:
    shown = [not look_of(series).hidden for _name, series in frame.items()]
    return frame if all(shown) or not any(shown) else frame.loc[:, shown]


def _write_lines(file: IO[bytes], fields: list[Cells], between: str, end: str) -> None:
    """Join prepared fields row by row in Arrow, while the batches before are being written."""
    fields[-1] = Cells(fields[-1].codes, pc.binary_join_element_wise(fields[-1].texts, end, ""))
    fields = _fused(fields, between)

    def lines(start: int) -> pa.Buffer:
        parts = [field.texts.take(field.codes[start : start + _BATCH_ROWS]) for field in fields]
        return run_together(pc.binary_join_element_wise(*parts, between))

    file.writelines(in_turn(lines, range(0, len(fields[0].codes), _BATCH_ROWS)))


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
        fields = in_parallel(lambda series: _csv_field(export_cells(series)), [series for _, series in frame.items()])
        _write_lines(file, fields, ",", "\r\n")


def _json_field(series: pd.Series, key: str) -> Cells:
    """A column as JSON text after its key. A repeated value is encoded only once."""
    if series.dtype == pd.ArrowDtype(pa.json_()):  # already encoded
        codes, texts = np.arange(len(series)), pc.fill_null(to_arrow(series).storage, "null")
    elif series.dtype == object or pa.types.is_nested(getattr(series.dtype, "pyarrow_dtype", pa.null())):
        codes, texts = (
            np.arange(len(series)),
            pa.array(list(map(_dumps, series.astype(object).where(series.notna(), None))), pa.string()),
        )
    else:
        array = to_arrow(series)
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
