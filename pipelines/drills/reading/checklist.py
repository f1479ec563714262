"""A table of indicators: ours, or the evaluation sheet that an office already has."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

import pandas as pd

from pipelines.drills.indicators import Indicator
from pipelines.drills.reading.forms import read_forms
from pipelines.drills.reading.items import POINTS_IN_NAME, ItemRow, sheet_answers
from pipelines.errors import UserError
from pipelines.i18n import join
from pipelines.storage.source import Source
from pipelines.tables import ReadOptions
from pipelines.tables.cells import tidy
from pipelines.tables.fields import match_columns
from pipelines.tables.frames import as_text

# Our name for a column, then the others that it goes by, the likeliest first.
HEADERS = {
    "indicator": "指标 item 指标名称 三级指标 二级指标 评估要点 评估指标 评估内容 评价内容 检查内容 "
    "考核内容 评分内容 考评内容 检查项目 检查项 评估项目 评估项 评价项目 考核项目 "
    "评分项目 评价指标 考核指标 内容 项目 评估细则 评估要素 criterion",
    "section": "环节 部分 类别 分类 阶段 模块 一级指标 大项 评估环节 演练环节 "
    "评估项目 评价项目 考核项目 检查项目 评分项目 项目 评估要素 category",
    "better": "方向",
    "controllable": "可控",
    "unit": "单位 计量单位",
    "standard": "标准值 目标值 达标值 满分值 指标值",
    "limit": "零分值",
    "weight": "权重 分值 满分 标准分 标准分值 分数 points",
    "veto": "一票否决 否决 否决项 是否否决项 是否一票否决",
    "order": "顺序 选项 答案 评价等级 answers options",
    "cuts": "分界点",
    "guide": "评分标准 评估标准 评价标准 考核标准 标准 要求 评分说明 评分细则 评估细则 "
    "考核要求 达标要求 评估要求 指标要求 标准要求 达标标准 合格标准 扣分标准 评分办法 说明 requirement",
    "from_event": "起点事件 开始事件",
    "to_event": "终点事件 结束事件",
}
_HEADING = re.compile(r"([一二三四五六七八九十]+[、. ]|\([一二三四五六七八九十]+\)|第.{1,3}部分)")
_NOT_AN_ITEM = re.compile(
    r"([小合总]计|总分|总得分|(sub)?total)(\W.*)?|"
    r"(备注|说明|注|评估人|评估员|日期)?(签[字名])?(:.*)?|(填表|制表|审核).{0,2}:.*",
    re.I,
)
_VETO_MARK = re.compile(r"([*★☆▲△※])[^*★☆▲△※,;。]{0,8}(为|是|表示|属)[^,;。非不]{0,4}否决")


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
    answers = None if "better" in headers else sheet_answers(list(frame.columns))
    rows = [ItemRow(row, cells, headers, answers) for row, cells in _item_rows(as_text(frame).fillna(""), headers)]
    if answers is not None:
        _share_points(rows)
    return _named_apart([row.indicator() for row in rows])


def _share_points(rows: list[ItemRow]) -> None:
    """Points that a section has once, by its name or in a merged cell, are shared evenly. No other may be blank."""
    weighed = [row for row in rows if row.cells["weight"] or not row.is_veto]
    for _section, group in groupby(weighed, lambda row: row.cells["section"]):
        first, *others = items = list(group)
        points = (first.cells["weight"] or first.cells["section points"]).removesuffix("分")
        is_once = not any(row.cells["weight"] for row in others) and (first.cells["section"] or not others)
        if is_once and re.fullmatch(r"\d+(\.\d+)?", points):
            for row in items:
                row.cells["weight"] = f"{float(points) / len(items):.12g}"
    blank = [row for row in weighed if not row.cells["weight"]]
    if 0 < len(blank) < len(weighed):
        raise UserError(
            "Row {row} gives no points for {name}, and other items have theirs. Fill them in, or delete the row.",
            row=blank[0].row,
            name=blank[0].cells["indicator"],
        )
    for row in rows if weighed and not blank else ():
        row.cells["weight"] = row.cells["weight"] or "0"


def _item_rows(text: pd.DataFrame, headers: dict[str, str]) -> Iterator[tuple[object, dict[str, str]]]:
    """Each item's cells with its section, which may stand in a heading row or a merged cell. Totals are passed over."""
    is_own_sheet, section, points = "better" not in headers, "", ""
    carries_on = is_own_sheet or _is_merged(text, headers.get("section"))
    veto_mark = _VETO_MARK.search(tidy(" ".join(dict.fromkeys(text.to_numpy().ravel()))))
    for row, typed in zip(text.index, text.to_dict("records"), strict=True):
        cells = {key: re.sub(r"^[-—/]+$", "", tidy(typed[header])) for key, header in headers.items()}
        said = list(dict.fromkeys(filter(None, map(tidy, typed.values()))))
        is_marked = cells.get("better", cells.get("standard")) not in (None, "", *said[:1], cells["indicator"])
        if veto_mark and any(cell != cell.strip(veto_mark[1]) for cell in said):
            cells["veto"] = "是"
        if not said or _VETO_MARK.search(said[0]) or cells["indicator"] == tidy(headers["indicator"]):
            continue
        if not is_marked and any(
            _NOT_AN_ITEM.fullmatch(cell.replace(" ", "")) for cell in (said[0], cells["indicator"]) if cell
        ):
            continue
        is_alone = is_own_sheet and len(said) == 1 and "weight" in headers and not re.search("[:。]", said[0])
        is_alone &= not ("section" in headers and cells["indicator"])  # an item whose other cells are merged
        if is_alone or (_HEADING.match(said[0]) and said[1:] in ([], [cells.get("weight")])):
            (section, points), carries_on = _named_section(said[0]), True
            points = points or "".join(said[1:])
        elif cells["indicator"]:
            if cells.get("section") or not carries_on:
                section, points = _named_section(cells.get("section", ""))
            name = " ".join(typed[headers["indicator"]].split())
            yield row, cells | {"indicator": name, "section": section, "section points": points}


def _named_section(heading: str) -> tuple[str, str]:
    points = POINTS_IN_NAME.search(heading)
    return (heading[: points.start()], points[1]) if points else (heading, "")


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


def _is_merged(text: pd.DataFrame, header: str | None) -> bool:
    """Whether each section is named once, on its first row, as merged cells are saved in a CSV file."""
    named = text[header][text[header] != ""] if header and header != "section" else pd.Series()
    return len(named) > 0 and named.is_unique and named.index[0] == text.index[0]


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
