"""What a planner knows about an indicator: its unit, which way is better, and the standard that it is held to."""

import math
import re
from typing import Literal

from pipelines.i18n import _
from pipelines.storage.model_file import Stored
from pipelines.tables import ColumnSpec
from pipelines.tables.fields import header_words
from pipelines.tables.units import UNITS

Better = Literal["high", "low"]

AWARDED = ("得分", "points")  # the unit of an item whose points the evaluator awards directly
_TIME = re.compile(r"(时间|用时|时长|耗时|\btime|\bmin|\bminutes)$")
_SHARE = re.compile(r"((?<![效频速功倍心])率|成功率|比例|占比|\bshare|\bpercentage)$")
_COUNT = re.compile(r"(人数|次数|个数|\bcasualties|\binjuries|\bdeaths)$")


class Indicator(Stored):
    """One thing that is measured or ticked in a drill.

    ``better`` is ``confirmed`` if the planner or a preset gave it; otherwise the data proposed it. A checklist item's
    direction is along ``order``, and its ``standard`` is a place in it. ``cuts`` are official bins. With no history,
    a value at the ``standard`` earns the full ``weight``, and one at the ``limit`` earns nothing. Missing the standard
    of a ``veto`` gives the worst grade. A timed item may run between two events of the log.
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
    section: str = ""
    veto: bool = False
    guide: str = ""
    from_event: str = ""
    to_event: str = ""

    @property
    def sign(self) -> int:
        """What to multiply values by so that more is better."""
        return -1 if self.better == "low" else 1

    @property
    def can_advise(self) -> bool:
        """Whether targets may be set for it."""
        return self.controllable and self.confirmed and self.better is not None

    @property
    def is_time(self) -> bool:
        """Whether it is how long something took."""
        return self._is("time", _TIME)

    @property
    def is_share(self) -> bool:
        """Whether it is a part of a whole."""
        return self._is("%", _SHARE)

    @property
    def is_count(self) -> bool:
        """Whether it counts people or things."""
        return self.unit in ("次", "处", "个", "项", "起", "times") or self._is("people", _COUNT)

    def _is(self, family: str, name: re.Pattern[str]) -> bool:
        if self.order or self.unit:
            return UNITS.get(self.unit.casefold(), ("",))[0] == family
        return bool(name.search(header_words(self.name)))

    @property
    def full_points(self) -> float:
        """Its weight, which is 1 unless stated."""
        return 1.0 if self.weight is None else self.weight

    @property
    def ends(self) -> tuple[float, float]:
        """The values that earn nothing and everything. By default twice the standard earns nothing, or half of it."""
        if self.order:
            last = len(self.order) - 1.0
            return (0.0, last) if self.sign > 0 else (last, 0.0)
        assert self.standard is not None
        usual = self.standard - self.sign * (abs(self.standard) / (1 if self.sign < 0 else 2) or 1)
        return usual if self.limit is None else self.limit, self.standard

    @property
    def required(self) -> float:
        """The value that meets its standard, NaN if it has none. For a checklist item it is the best, unless stated."""
        if self.standard is not None:
            return self.standard
        return self.ends[1] if self.order else math.nan

    def spec(self) -> ColumnSpec:
        """How to read its cells when no history has shown what they look like."""
        if self.order:
            return ColumnSpec(self.name, "category", categories=self.order, ordered=True)
        seen = None
        if self.is_share and self.unit != "%" and max(self.ends) <= 1:
            seen = (0.0, 1.0)
        elif self.unit == "%" and (self.standard or 0) > 20:  # so 0.98 can only mean 98%
            seen = (5.0, 100.0)
        return ColumnSpec(self.name, "number", unit="" if self.unit in AWARDED else self.unit.casefold(), seen=seen)

    def text(self, value: float) -> str:
        """A number as a planner writes it.

        >>> [Indicator(name="x", unit="min").text(value) for value in (3 + 28 / 60, 0.75, 4, 3.47)]
        ['3 min 28 s', '45 s', '4 min', '3.47 min']
        """
        unit = "" if self.unit in AWARDED else self.unit
        if UNITS.get(unit) == ("time", 1) and value > 0 and abs(value * 60 - round(value * 60)) < 1e-4:
            minutes, seconds = divmod(round(value * 60), 60)
            if seconds:
                return _("{m} min {s} s", m=minutes, s=seconds) if minutes else _("{s} s", s=seconds)
        return f"{round(value, 6) + 0.0:.10g}{' ' if unit.isalpha() and unit.isascii() else ''}{unit}"

    def shortened(self, value: float) -> float:
        """A mean with no short form, rounded the worse way so that it never seems to meet a standard that it missed.

        >>> rate = Indicator(name="x", unit="%", better="high")
        >>> rate.shortened(94.996667), rate.shortened(94.125)
        (94.99, 94.125)
        """
        if not 0.1 <= abs(value) < math.inf or round(value, 3) == value:
            return value
        steps = 60 if UNITS.get(self.unit) == ("time", 1) else 100 if abs(value) >= 1 else 1000
        return self.sign * math.floor(round(self.sign * value * steps, 4)) / steps

    def is_utmost(self, value: float) -> bool:
        """Whether nothing could be better, as with 100% or no casualties."""
        return value == 0 if self.sign < 0 else value == 100 and self.unit == "%"

    def standard_text(self, value: float | None = None) -> str:
        """Its standard, or another reference ``value``, with the sign that says which way is better."""
        value = self.required if value is None else value
        if math.isnan(value):
            return "–"
        if self.order:
            return self.order[int(value)]
        is_plain = not self.confirmed or self.unit in AWARDED or self.is_utmost(value)
        return ("" if is_plain else "≥ " if self.sign > 0 else "≤ ") + self.text(value)
