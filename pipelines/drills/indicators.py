"""What a planner knows about an indicator: its unit, which way is better, and whether it can be changed."""

import re
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
import pandas as pd

from pipelines.errors import UserError
from pipelines.storage.model_file import Record
from pipelines.tables import ColumnSpec
from pipelines.tables.categories import answer_parts, find_answer
from pipelines.tables.cells import tidy
from pipelines.tables.fields import header_words, match_columns
from pipelines.tables.frames import conform

Better = Literal["high", "low"]


class Indicator(Record):
    """``better`` is ``confirmed`` if the planner or a preset gave it; otherwise it is a proposal.

    A category's direction is along ``order``. ``cuts`` are official bins. With no history, a value
    at the ``standard`` earns the full ``weight``, and one at the ``limit`` earns nothing.
    """

    name: str
    unit: str = ""
    better: Better | None = None
    confirmed: bool = False
    controllable: bool = False
    order: tuple[str, ...] = ()
    cuts: tuple[float, ...] = ()
    standard: float | None = None
    limit: float | None = None
    weight: float | None = None

    @property
    def sign(self) -> int:
        """What to multiply values by so that more is better."""
        return -1 if self.better == "low" else 1

    @property
    def can_advise(self) -> bool:
        """Whether targets may be set for it."""
        return self.controllable and self.confirmed and self.better is not None


# The end of a name -> its unit, the better direction, and whether planners can change it directly.
_PRESETS: dict[str, tuple[str, Better, bool]] = {
    r"(接警|报警|出警|响应|到场|到达|到位|集结|上报|报告)(时间|用时|时长)": ("分钟", "low", True),
    r"(救援|处置|疏散|灭火|清点|控制)(时间|用时|时长)": ("分钟", "low", True),
    r"\b(alarm|response|arrival|dispatch|rescue|evacuation|roll call) (time|min\w*)": ("min", "low", True),
    r"(到位|参与|参演|合格|完好|正确|覆盖|配备|疏散)率": ("%", "high", True),
    r"(人员|资源|物资)到位(情况)?|\b(responders|resources|personnel|staff) in place": ("", "high", True),
    r"经济损失|财产损失|\b(economic|property) loss": ("", "low", False),
    r"(伤亡|死亡|受伤|失踪)(人数|数)?|\b(casualties|deaths|injuries|fatalities)": ("", "low", False),
}
_HEADERS = {
    "indicator": "指标",
    "better": "方向",
    "controllable": "可控",
    "unit": "单位",
    "standard": "标准值",
    "limit": "零分值",
    "weight": "权重",
    "cuts": "分界点",
    "order": "顺序",
}
_DIRECTIONS: dict[str, Better] = dict.fromkeys(("high", "higher", "高", "越高越好", "越大越好", "越多越好"), "high")
_DIRECTIONS |= dict.fromkeys(("low", "lower", "低", "越低越好", "越小越好", "越少越好", "越短越好"), "low")


def preset(spec: ColumnSpec) -> Indicator:
    """An indicator as far as its name and values tell.

    >>> preset(ColumnSpec("接警时间", "number")).better, preset(ColumnSpec("personnel", "number")).better
    ('low', None)
    """
    no, yes = (find_answer(word, spec.categories) for word in ("no", "yes"))
    yes_or_no = (no, yes) if no and yes else ()
    indicator = Indicator(name=spec.name, unit=spec.unit, order=spec.categories if spec.ordered else yes_or_no)
    words = re.sub(r" \S*元$", "", header_words(spec.name))
    for pattern, (unit, better, controllable) in _PRESETS.items():
        if spec.kind == "number" and re.search(f"({pattern})$", words):
            unit = spec.unit or ("" if spec.is_fraction and unit == "%" else unit)
            return Indicator(name=spec.name, unit=unit, better=better, confirmed=True, controllable=controllable)
    return indicator


def read_indicators(frame: pd.DataFrame) -> list[Indicator]:
    """An indicators table, under English or Chinese headers. Its index gives the row numbers for messages."""
    chinese = match_columns(_HEADERS.values(), frame.columns)
    headers = {key: chinese[name] for key, name in _HEADERS.items() if name in chinese}
    headers |= match_columns(_HEADERS, frame.columns)
    if absent := [key for key in ("indicator", "better", "controllable") if key not in headers]:
        raise UserError(
            "The indicators table needs the columns indicator, better and controllable. It lacks: {absent}",
            absent=absent,
        )
    cells = frame[list(headers.values())].astype("str").fillna("").set_axis(list(headers), axis=1)
    rows = {
        row: {key: re.sub(r"^[-—/]+$|^[≤≥]", "", tidy(text)) for key, text in values.items()}
        | {"indicator": values["indicator"].strip()}
        for row, values in cells.iterrows()
    }
    indicators = [_indicator(row, values) for row, values in rows.items() if values["indicator"]]
    names = [indicator.name for indicator in indicators]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise UserError("These indicators are listed twice: {names}", names=repeated)
    return indicators


def indicators_table(indicators: Iterable[Indicator]) -> pd.DataFrame:
    """The table that `read_indicators` reads. A direction that is only proposed is left blank."""
    rows = [
        indicator.model_dump()
        | {
            "indicator": indicator.name,
            "better": indicator.better if indicator.confirmed else "",
            "controllable": "yes" if indicator.controllable else "no",
            "cuts": "; ".join(f"{cut:.10g}" for cut in indicator.cuts),
            "order": "; ".join(indicator.order),
        }
        for indicator in indicators
    ]
    return pd.DataFrame(rows, columns=list(_HEADERS))


def _indicator(row: object, cells: dict[str, str]) -> Indicator:
    def refuse(column: str, expected: str) -> UserError:
        return UserError(
            "Row {row} of the indicators table has “{value}” under {column}. Write it like this: {expected}",
            row=row,
            value=cells[column],
            column=column,
            expected=expected,
        )

    def numbers(column: str, texts: list[str]) -> list[float]:
        spec = ColumnSpec(column, "number", unit=cells.get("unit", "") if column != "weight" else "")
        values = conform(pd.DataFrame({column: texts}, dtype="str"), [spec], strict=False).frame[column]
        if np.isnan(values).any():
            raise refuse(column, "5; 10" if column == "cuts" else "5")
        return values.tolist()

    better = _DIRECTIONS.get(cells["better"].casefold())
    controllable = find_answer(
        {"可控": "yes", "不可控": "no", "": "no"}.get(cells["controllable"], cells["controllable"]), ["no", "yes"]
    )
    if cells["better"] and not better:
        raise refuse("better", "high / low")
    if controllable is None:
        raise refuse("controllable", "yes / no")
    extra: dict[str, Any] = {
        key: numbers(key, [cells[key]])[0] for key in ("standard", "limit", "weight") if cells.get(key)
    }
    if cells.get("cuts"):
        extra["cuts"] = sorted(set(numbers("cuts", re.split(r"[;,、 ]+", cells["cuts"].strip(";,、")))))
    return Indicator(
        name=cells["indicator"],
        unit=cells.get("unit", ""),
        better=better,
        confirmed=better is not None,
        controllable=controllable == "yes",
        order=answer_parts(cells.get("order", "")),
        **extra,
    )
