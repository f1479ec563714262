"""A table of indicators: ours, or the evaluation sheet that an office already has."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pipelines.drills.indicators import AWARDED, Better, Indicator
from pipelines.drills.reading.forms import read_forms
from pipelines.drills.reading.presets import is_judgement, preset, usual_answers
from pipelines.drills.reading.wording import quality, read_phrase
from pipelines.errors import UserError
from pipelines.i18n import Message, join
from pipelines.storage.source import Source
from pipelines.tables import ColumnSpec, ReadOptions
from pipelines.tables.categories import find_answer, natural_order
from pipelines.tables.cells import tidy
from pipelines.tables.fields import match_columns
from pipelines.tables.frames import as_text, conform, learn_types
from pipelines.tables.units import header_unit

# Our name for a column, then the others that it goes by, the likeliest first.
HEADERS = {
    "indicator": "指标 item 指标名称 三级指标 二级指标 评估要点 评估指标 评估内容 评价内容 检查内容 "
    "考核内容 评分内容 考评内容 检查项目 检查项 评估项目 评估项 评价项目 考核项目 "
    "评分项目 内容 项目 criterion",
    "section": "环节 部分 类别 分类 阶段 模块 一级指标 大项 评估环节 演练环节 "
    "评估项目 评价项目 考核项目 检查项目 评分项目 项目 category",
    "better": "方向",
    "controllable": "可控",
    "unit": "单位 计量单位",
    "standard": "标准值 目标值 达标值 满分值",
    "limit": "零分值",
    "weight": "权重 分值 满分 标准分 标准分值 分数 points",
    "veto": "一票否决 否决 否决项 是否否决项 是否一票否决",
    "order": "顺序 选项 答案 评价等级 answers options",
    "cuts": "分界点",
    "guide": "评分标准 评估标准 评价标准 考核标准 标准 要求 评分说明 评分细则 说明 requirement",
    "from_event": "起点事件 开始事件",
    "to_event": "终点事件 结束事件",
}
_DIRECTIONS: dict[str, Better] = dict.fromkeys(("high", "higher", "高", "越高越好", "越大越好", "越多越好"), "high")
_DIRECTIONS |= dict.fromkeys(("low", "lower", "低", "越低越好", "越小越好", "越少越好", "越短越好", "越快越好"), "low")
_HEADING = re.compile(r"([一二三四五六七八九十]+[、. ]|\([一二三四五六七八九十]+\)|第.{1,3}部分)")
_NOT_AN_ITEM = re.compile(
    r"([小合总]计|总分|总得分|(sub)?total)(\W.*)?|"
    r"(备注|说明|注|评估人|评估员|日期)?(签[字名])?(:.*)?|(填表|制表|审核).{0,2}:.*",
    re.I,
)
_POINTS_IN_NAME = re.compile(r" ?\(共?[\d.]+ ?分\)$")


def read_checklists(source: Source, options: ReadOptions | None = None) -> dict[str, pd.DataFrame]:
    """The sheets of a file that list items, by name, for `read_indicators`; or else its first, to be refused there."""
    forms = read_forms(source, [*HEADERS, *" ".join(HEADERS.values()).split()], options)
    listing = [form for form in forms if "indicator" in _find_headers(form.cells.columns)]
    return {form.name: form.cells for form in listing or forms[:1]}


def read_checklist(source: Source, options: ReadOptions | None = None) -> list[Indicator]:
    """The indicators of a file that holds one checklist."""
    checklists = read_checklists(source, options)
    if len(checklists) > 1:
        raise UserError("Several sheets hold a checklist: {names}. Choose one with --sheet.", names=list(checklists))
    return read_indicators(*checklists.values())


def _find_headers(columns: Iterable[str]) -> dict[str, str]:
    """Which of a table's columns holds each thing that we know of."""
    free, found = list(columns), {}
    for key, others in HEADERS.items():
        matched = match_columns([key, *others.split()], free, refuse_rivals=False)
        if header := next((matched[name] for name in (key, *others.split()) if name in matched), None):
            found[key] = header
            free.remove(header)
    return found


def read_indicators(frame: pd.DataFrame) -> list[Indicator]:
    """An indicators table, under English or Chinese headers. Its index gives the row numbers for messages.

    A table with no column for the direction is an office's own sheet, so more is worked out from its wording.
    """
    frame = frame.rename(columns=str)
    headers = _find_headers(frame.columns)
    if "indicator" not in headers:
        raise UserError(
            "The table needs a column of items, named indicator, 指标 or 评估内容. Its columns are: {present}",
            present=join(frame.columns, most=20),
        )
    is_own_sheet = "better" not in headers
    text = as_text(frame).fillna("")
    is_merged = is_own_sheet or _is_merged(text, headers.get("section"))
    rows, section, has_headings = {}, "", False
    for row, typed in zip(frame.index, text.to_dict("records"), strict=True):
        cells = {key: re.sub(r"^[-—/]+$", "", tidy(typed[header])) for key, header in headers.items()}
        said = {tidy(cell) for cell in typed.values()} - {""}
        if cells["indicator"] == tidy(headers["indicator"]) or any(map(_NOT_AN_ITEM.fullmatch, _leading(typed))):
            continue  # the header again on a later page, a total or a signature
        is_alone = len(said) == 1 and "weight" in headers and not re.search("[:。]", min(said))
        heading = next((cell for cell in said if is_alone or _HEADING.match(cell)), "")
        if (
            heading
            and all(cell == heading or cell == cells.get("weight") for cell in said)
            and (is_own_sheet or _HEADING.match(heading))
        ):
            section, has_headings = _POINTS_IN_NAME.sub("", heading), True
        elif cells["indicator"] and not _NOT_AN_ITEM.fullmatch(cells["indicator"]):
            own = _POINTS_IN_NAME.sub("", cells.get("section", ""))
            section = own or (section if is_merged or has_headings else "")
            rows[row] = cells | {"indicator": typed[headers["indicator"]].strip(), "section": section}
    answers = _sheet_answers(frame.columns) if is_own_sheet else None
    return _named_apart([_Row(row, cells, headers).indicator(answers) for row, cells in rows.items()])


def indicators_table(indicators: Iterable[Indicator]) -> pd.DataFrame:
    """The table that `read_indicators` reads. A direction that is only proposed is left blank."""

    def number(value: float | None) -> str:
        return "" if value is None else f"{value:.12g}"

    rows = [
        one.model_dump()
        | {
            "indicator": one.name,
            "better": one.better if one.confirmed else "",
            "controllable": "yes" if one.controllable else "no",
            "standard": one.standard_text() if one.order and one.standard is not None else number(one.standard),
            "limit": number(one.limit),
            "weight": number(one.weight),
            "veto": "yes" if one.veto else "no",
            "cuts": "; ".join(map(number, one.cuts)),
            "order": "; ".join(one.order),
        }
        for one in indicators
    ]
    return pd.DataFrame(rows, columns=list(HEADERS))


def _leading(row: dict[str, str]) -> list[str]:
    return [tidy(cell).replace(" ", "") for cell in row.values() if cell][:1]


def _is_merged(text: pd.DataFrame, header: str | None) -> bool:
    """Whether each section is named once, on its first row, as merged cells are saved in a CSV file."""
    named = text[header][text[header] != ""] if header else pd.Series()
    return len(named) > 0 and named.is_unique and named.index[0] == text.index[0]


def _sheet_answers(columns: Iterable[str]) -> tuple[str, ...]:
    """How an office's sheet is filled in: by ticks under its answers, or by awarding points, which is ``()``."""
    if ticks := usual_answers([tidy(name) for name in columns if quality(tidy(name)) is not None]):
        return ticks
    return (
        ()
        if match_columns(["得分", "实得分", "实际得分", "评分", "score"], columns, refuse_rivals=False)
        else ("不符合", "基本符合", "符合")
    )


def _named_apart(indicators: list[Indicator]) -> list[Indicator]:
    """An item that several sections have is named with its section."""
    counts = Counter(indicator.name for indicator in indicators)
    indicators = [
        one.model_copy(update={"name": f"{one.section}·{one.name}"}) if counts[one.name] > 1 and one.section else one
        for one in indicators
    ]
    if repeated := [name for name, count in Counter(one.name for one in indicators).items() if count > 1]:
        raise UserError("These indicators are listed twice: {names}", names=repeated)
    return indicators


class _Row:
    """One item's tidied cells."""

    def __init__(self, row: object, cells: dict[str, str], headers: dict[str, str]) -> None:
        self.row, self.headers = row, headers
        self.cells = dict.fromkeys(HEADERS, "") | cells
        self.unit = self.cells["unit"] or header_unit(cells["indicator"])

    def indicator(self, sheet_answers: tuple[str, ...] | None) -> Indicator:
        cells, is_own_sheet = self.cells, sheet_answers is not None
        better = _DIRECTIONS.get(cells["better"].casefold())
        if cells["better"] and not better:
            raise self._refusal("better", "high / low")
        says_veto = is_own_sheet and "否决" in cells["weight"] + cells["guide"] + cells["indicator"]
        found: dict[str, Any] = {key: cells[key] for key in ("section", "guide", "from_event", "to_event")}
        found["veto"] = self._is_yes("veto", False) or says_veto
        if says_veto and not re.search(r"\d", cells["weight"]):
            found["weight"] = 0
        elif cells["weight"]:
            found["weight"] = self._numbers("weight", [cells["weight"].removesuffix("分").removesuffix("%")], "")[0]
        if cells["cuts"]:
            found["cuts"] = sorted(
                set(self._numbers("cuts", re.split(r"[;,、 ]+", cells["cuts"].strip(";,、")), self.unit))
            )
        if is_own_sheet and not cells["standard"] and _is_a_standard(cells["guide"]):
            cells["standard"], found["guide"] = cells["guide"], ""
        parts = re.split(";" if ";" in cells["order"] else "[、|,/□]", cells["order"])
        order = tuple(filter(None, map(str.strip, parts)))
        if not order and cells["standard"] and quality(cells["standard"]) is not None:
            order = ("不符合", "基本符合", "符合") if "符合" in cells["standard"] else ("否", "是")
            better = better or ("low" if quality(cells["standard"]) == 0 else "high")
            cells["standard"] = cells["standard"] if find_answer(cells["standard"], order) else ""
        elif not order and not cells["standard"] and sheet_answers is not None and "weight" in self.headers:
            order = sheet_answers if found.get("weight") else sheet_answers or ("否", "是")
            found |= {} if order else {"standard": found["weight"], "limit": 0, "unit": AWARDED[0], "better": "high"}
        elif not order and not cells["standard"] and sheet_answers:
            order = sheet_answers
        found = (self._checklist_item(order, better) if order else self._measured_item(better)) | found
        known = preset(ColumnSpec(cells["indicator"], "number"))
        if is_own_sheet and not found["better"]:
            found["better"] = known.better or ("low" if Indicator(name=known.name, unit=self.unit).is_time else None)
        controllable = self._is_yes(
            "controllable", "controllable" not in self.headers and (known.controllable or not known.confirmed)
        )
        return Indicator(
            name=cells["indicator"], confirmed=found["better"] is not None, controllable=controllable, **found
        )

    def _checklist_item(self, order: tuple[str, ...], better: Better | None) -> dict[str, Any]:
        rising = usual_answers(order) or tuple(natural_order(order) or ())
        is_verdict = is_judgement(order) or bool({"优", "优秀", "良好", "excellent"} & set(order))
        if better is None and rising == order[::-1] and (is_verdict or "better" not in self.headers):
            order = rising
        elif rising == order[::-1] and is_verdict and better == "high":
            raise self._refusal("order", "; ".join(rising))
        found: dict[str, Any] = {
            "order": order,
            "better": better or ("high" if is_verdict or "weight" in self.headers else None),
        }
        if self.cells["standard"]:
            if not (answer := find_answer(self.cells["standard"], order)):
                raise self._refusal("standard", " / ".join(order))
            found["standard"] = order.index(answer)
        return found

    def _measured_item(self, better: Better | None) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key in filter(self.cells.get, ("standard", "limit")):
            phrase = read_phrase(self.cells[key])
            amount = "0" if phrase.meaning in ("none", "no harm") else phrase.low or phrase.high
            if key == "standard" and phrase.low != phrase.high:
                if phrase.low and phrase.high:
                    raise self._refusal(key, "5")
                better = better or ("high" if phrase.low else "low")
            if not self.unit and not re.fullmatch(r"[-\d.]*", amount):
                self.unit = learn_types(pd.DataFrame({key: [amount]}), [ColumnSpec(key, "number")]).specs[0].unit
            found[key] = self._numbers(key, [amount], self.unit)[0]
        if (
            self.unit == "%"
            and better == "high"
            and 0.3 < found.get("standard", 0) <= 1
            and "%" not in self.cells["standard"]
        ):
            found = {key: round(value * 100, 9) if value <= 1 else value for key, value in found.items()}
        return found | {"unit": self.unit, "better": better}

    def _numbers(self, key: str, texts: list[str], unit: str) -> list[float]:
        if all(re.fullmatch(r"-?\d{1,12}(\.\d+)?", text) for text in texts):
            return list(map(float, texts))
        spec = ColumnSpec(key, "number", unit=unit.casefold())
        values = conform(pd.DataFrame({key: texts}, dtype="str"), [spec], strict=False).frame[key]
        if np.isnan(values).any():
            raise self._refusal(key, "5; 10" if key == "cuts" else "5")
        return values.tolist()

    def _is_yes(self, key: str, default: bool) -> bool:
        text = self.cells[key].casefold()
        text = {"可控": "是", "不可控": "否", "否决": "是", "一票否决": "是", "★": "是", "1": "是", "0": "否"}.get(
            text, text
        )
        if text and quality(text) not in (0, 2):
            raise self._refusal(key, "yes / no")
        return quality(text) == 2 if text else default

    def _refusal(self, key: str, expected: str | Message) -> UserError:
        return UserError(
            "Row {row} of the indicators table has “{value}” under {column}. Write it like this: {expected}",
            row=self.row,
            value=self.cells[key],
            column=self.headers.get(key, key),
            expected=expected,
        )


def _is_a_standard(text: str) -> bool:
    """Whether a requirement is just an amount or a bound, such as 3分钟内, and no sentence."""
    phrase = read_phrase(text)
    if phrase.meaning != "amount":
        return phrase.meaning == "no harm"
    amount = pd.DataFrame({"x": [phrase.low or phrase.high]}, dtype="str")
    is_short = len(amount["x"][0]) <= 12 and bool(re.search(r"\d", text))
    return is_short and conform(amount, [ColumnSpec("x", "number")], strict=False).frame["x"].notna().all()
