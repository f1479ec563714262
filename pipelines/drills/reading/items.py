"""One row of a checklist as an indicator."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from pipelines.drills.indicators import AWARDED, Better, Indicator
from pipelines.drills.reading.failures import counts_harm
from pipelines.drills.reading.presets import asks_about_harm, is_judgement, preset, usual_answers
from pipelines.drills.reading.wording import HARM, quality, read_phrase
from pipelines.errors import UserError
from pipelines.tables import ColumnSpec
from pipelines.tables.categories import find_answer, natural_order
from pipelines.tables.cells import Floats, tidy
from pipelines.tables.fields import match_columns
from pipelines.tables.frames import conform, learn_types
from pipelines.tables.units import header_unit

_DIRECTIONS: dict[str, Better] = dict.fromkeys(("high", "higher", "高", "越高越好", "越大越好", "越多越好"), "high")
_DIRECTIONS |= dict.fromkeys(("low", "lower", "低", "越低越好", "越小越好", "越少越好", "越短越好", "越快越好"), "low")
_TICKS = {"可控": "是", "不可控": "否", "否决": "是", "一票否决": "是", "★": "是", "1": "是", "0": "否"}
_ASIDE = re.compile(r"^(应|须|必须|要求)当?|\([^()]*\)|(完成)?(得满分|得[\d.]+分|为?(合格|达标)|不扣分)$")
_DEDUCTION = re.compile(r"每(?:超过?|多|增加|低于?|降低?|少|减少|延迟)(.+?),?扣([\d.]+)分")
_NO_POINTS = re.compile(r"(?:^|[,;])([^,;]+?),?(?:不得分|[得计记为][0零]分)")
_VETO = "(?<![非不])否决"
_BONUS = re.compile(r"(.{1,3}[、.])?([加扣减]分项目?|附加分)")
_COUNTED = re.compile(r"(\d+) ?([具套台辆支把条块顶艘部])")
POINTS_IN_NAME = re.compile(r" ?\(共?([\d.]+) ?分\)$")
POINTS = ("得分", "实得分", "实际得分", "考评分", "考评得分", "评估得分", "评分", "score")
_YES_NO, _SCALE, _ENGLISH_SCALE = ("否", "是"), ("不符合", "基本符合", "符合"), ("not met", "partly met", "met")


def sheet_answers(columns: list[str]) -> tuple[str, ...]:
    """How an office's own sheet is filled in: by ticks under its answers, or by awarding points, which is ``()``."""
    if ticks := usual_answers([tidy(name) for name in columns if quality(tidy(name)) is not None]):
        return ticks
    if match_columns(POINTS, columns, refuse_rivals=False):
        return ()
    return _ENGLISH_SCALE if "".join(columns).isascii() else _SCALE


class ItemRow:
    """Tidied ``cells`` by our names for the columns, and the table's own ``headers`` for messages.

    ``answers`` are those of an office's own sheet, in which more is worked out from the wording; None in our table.
    """

    def __init__(
        self, row: object, cells: dict[str, str], headers: dict[str, str], answers: tuple[str, ...] | None
    ) -> None:
        self.row, self.headers, self.answers = row, headers, answers
        self.cells = cells = defaultdict(str, cells)
        self.unit = cells["unit"] or header_unit(cells["indicator"])
        if answers is None:
            return
        if not cells["weight"] and (points := POINTS_IN_NAME.search(tidy(cells["indicator"]))):
            cells["weight"] = points[1]
        wanted, *more = re.split(r",(?!\d{3})|[;。]", (cells["standard"] or cells["guide"]).rstrip("。"))
        wanted = _ASIDE.sub("", wanted.removeprefix(tidy(cells["indicator"])))
        if counts_harm(cells["indicator"]) and re.fullmatch(f"无|不得?(有|发生|出现)(人员?)?({HARM})(事故)?", wanted):
            wanted = "0"
        if _is_a_standard(wanted):
            said = cells["standard"] or cells["guide"]
            if re.search(_VETO, said):
                cells["veto"] = "是"
            if cells["guide"] in ("", said):
                cells["guide"] = said if more else ""
            cells["standard"] = wanted

    def indicator(self) -> Indicator:
        """The indicator, or an error that names the cell."""
        cells, known = self.cells, preset(ColumnSpec(self.cells["indicator"], "number"))
        better = _DIRECTIONS.get(cells["better"].casefold().rstrip(".。"))
        if cells["better"] and not better:
            raise self._refusal("better", "high / low")
        found: dict[str, Any] = self._veto_and_weight()
        found |= self._marking(better, found.get("weight"))
        if self.answers is not None and not found["better"]:
            found["better"] = known.better or ("low" if Indicator(name=known.name, unit=self.unit).is_time else None)
        if self.answers is not None and (found.get("weight", 0) < 0 or _BONUS.fullmatch(cells["section"])):
            raise UserError(
                "Row {row}, {name}: points that are added to or taken off the total cannot be marked. "
                "Delete the row, or give it a share of the total.",
                row=self.row,
                name=cells["indicator"],
            )
        if cells["cuts"]:
            cuts = self._numbers("cuts", re.split(r"[;,、 ]+", cells["cuts"].strip(";,、")), self.unit)
            found["cuts"] = sorted(set(cuts))
        is_usually_controllable = "controllable" not in self.headers and (known.controllable or not known.confirmed)
        return Indicator(
            name=cells["indicator"],
            confirmed=found["better"] is not None,
            controllable=self._is_yes("controllable", is_usually_controllable),
            **found | {key: cells[key] for key in ("section", "guide", "from_event", "to_event")},
        )

    @property
    def _says_veto(self) -> bool:
        words = " ".join(self.cells[key] for key in ("weight", "guide", "indicator", "section"))
        return self.answers is not None and bool(re.search(_VETO, words))

    @property
    def is_veto(self) -> bool:
        """Whether it is ticked as a veto, or its wording says so."""
        return self._is_yes("veto", False) or self._says_veto

    def _veto_and_weight(self) -> dict[str, Any]:
        cells = self.cells
        found: dict[str, Any] = {"veto": self.is_veto}
        if self._says_veto and not re.search(r"\d", cells["weight"]):
            found["weight"] = 0
        elif cells["weight"]:
            found["weight"] = self._numbers("weight", [re.sub("[分%]$", "", cells["weight"])], "")[0]
        return found

    def _marking(self, better: Better | None, weight: float | None) -> dict[str, Any]:
        """Whether it is ticked, measured or awarded points, and how."""
        cells, standard = self.cells, self.cells["standard"]
        parts = re.split(";" if ";" in cells["order"] else "[、|,/□]", cells["order"])
        if order := tuple(filter(None, map(str.strip, parts))):
            return self._checklist_item(order, better)
        if (level := quality(standard)) is not None:
            cells["standard"] = standard if level == 1 else ""
            order = _SCALE if "符合" in standard or level == 1 else _YES_NO
            return self._checklist_item(order, better or ("high" if level else "low"))
        if standard or self.answers is None:
            return self._measured_item(better)
        if weight and not self.answers:
            return {"standard": weight, "limit": 0, "unit": AWARDED[0], "better": "high"}
        return self._checklist_item(_YES_NO if asks_about_harm(cells["indicator"]) else self.answers or _YES_NO, None)

    def _checklist_item(self, order: tuple[str, ...], better: Better | None) -> dict[str, Any]:
        rising = usual_answers(order) or tuple(natural_order(order) or ())
        is_verdict = is_judgement(order) or bool({"优", "优秀", "良好", "excellent"} & set(order))
        if rising == order[::-1] and better is None and (is_verdict or self.answers is not None):
            order = rising
        elif rising == order[::-1] and better == "high" and is_verdict:
            raise self._refusal("order", "; ".join(rising))
        if better is None and (is_verdict or self.answers is not None or "weight" in self.headers):
            better = (
                "low" if order == rising and not is_verdict and asks_about_harm(self.cells["indicator"]) else "high"
            )
        if not self.cells["standard"]:
            return {"order": order, "better": better}
        if not (answer := find_answer(self.cells["standard"], order)):
            raise self._refusal("standard", " / ".join(order))
        return {"order": order, "better": better, "standard": order.index(answer)}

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
            if counted := _COUNTED.fullmatch(amount):
                amount, self.unit = counted[1], self.unit or counted[2]
            found[key] = self._numbers(key, [amount], self.unit)[0]
        if "standard" in found and "limit" not in found and better:
            found |= self._limit_in_guide(found["standard"], 1 if better == "high" else -1)
        if (
            self.unit == "%"
            and better == "high"
            and 0.3 < found.get("standard", 0) <= 1
            and "%" not in self.cells["standard"]
        ):
            found = {key: round(value * 100, 9) if value <= 1 else value for key, value in found.items()}
        return found | {"unit": self.unit, "better": better}

    def _limit_in_guide(self, standard: float, sign: int) -> dict[str, float]:
        """Where the points run out under a rule such as 每超30秒扣2分 or 超过5分钟不得分."""
        guide, limit = self.cells["guide"], np.nan
        if (rule := _DEDUCTION.search(guide)) and float(rule[2]) and self.cells["weight"]:
            step = _read([re.sub("个百分点", "%", rule[1])], self.unit)[0]
            limit = standard - sign * step * self._veto_and_weight().get("weight", 0) / float(rule[2])
        elif rule := _NO_POINTS.search(guide):
            phrase = read_phrase(rule[1])
            limit = _read([phrase.low or phrase.high], self.unit)[0]
        return {"limit": round(limit, 9)} if (standard - limit) * sign > 0 and limit >= 0 else {}

    def _numbers(self, key: str, texts: list[str], unit: str) -> list[float]:
        if all(re.fullmatch(r"-?\d{1,12}(\.\d+)?", text) for text in texts):
            return list(map(float, texts))
        values = _read(texts, unit)
        if np.isnan(values).any():
            raise self._refusal(key, "5; 10" if key == "cuts" else "5")
        return values.tolist()

    def _is_yes(self, key: str, default: bool) -> bool:
        text = self.cells[key].casefold()
        text = _TICKS.get(text, text)
        if text and quality(text) not in (0, 2):
            raise self._refusal(key, "yes / no")
        return quality(text) == 2 if text else default

    def _refusal(self, key: str, expected: str) -> UserError:
        return UserError(
            "Row {row} of the indicators table has “{value}” under {column}. Write it like this: {expected}",
            row=self.row,
            value=self.cells[key],
            column=self.headers.get(key, key),
            expected=expected,
        )


def _read(texts: list[str], unit: str) -> Floats:
    spec = ColumnSpec("x", "number", unit=unit.casefold())
    return conform(pd.DataFrame({"x": texts}, dtype="str"), [spec], strict=False).frame["x"].to_numpy(float)


def _is_a_standard(text: str) -> bool:
    """Whether a requirement is just an amount or a bound, such as 3分钟内, and no sentence."""
    phrase = read_phrase(text)
    if phrase.meaning != "amount":
        return phrase.meaning == "no harm"
    amount = phrase.low or phrase.high
    if phrase.low and phrase.high and phrase.low != phrase.high:
        return False
    is_short = len(amount) <= 12 and (bool(re.search(r"\d", text)) or phrase.low != phrase.high)
    return is_short and bool(_COUNTED.fullmatch(amount) or not np.isnan(_read([amount], "")[0]))
