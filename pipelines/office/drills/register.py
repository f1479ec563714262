"""The register: drills by unit, plan and year, units compared, problems that recur, and whose next drill is due."""

import datetime as dt
import json
import re
from dataclasses import dataclass

import pandas as pd
from dateutil.relativedelta import relativedelta

from pipelines.drills.learning.history import usual_order
from pipelines.errors import UserError
from pipelines.office import actions
from pipelines.office.access import Office
from pipelines.office.actions import Action
from pipelines.office.settings import change_setting, setting
from pipelines.office.units import lineage, resolve, units

# 生产安全事故应急条例, article 8: how often high-risk or crowded premises, and governments, must drill.
PREMISES_MONTHS, GOVERNMENT_MONTHS = 6, 24
SOON = dt.timedelta(days=30)
_GOVERNMENT = re.compile(r"(政府|街道|街道办|办事处|镇|乡|government)$", re.IGNORECASE)
_INTERVALS, _LISTED = "drills:months", "drills:units"
_COLUMNS = ["id", "day", "unit", "plan", "name", "grade", "score", "weak", "sections"]


@dataclass(frozen=True)
class Due:
    """When a unit must next drill. ``last`` is its latest drill that has a grade; with none, it is due now."""

    unit: str
    last: dt.date | None
    months: int

    @property
    def by(self) -> dt.date | None:
        """The last day for it."""
        return self.last and self.last + relativedelta(months=self.months)

    @property
    def is_overdue(self) -> bool:
        """Whether that day has passed."""
        return self.by is not None and self.by < dt.date.today()

    @property
    def is_soon(self) -> bool:
        """Whether that day has passed or is near."""
        return self.by is None or self.by <= dt.date.today() + SOON


@dataclass(frozen=True, eq=False)
class Register:
    """``drills`` are earliest first, with the grade that counts. ``actions`` are theirs."""

    drills: pd.DataFrame
    actions: list[Action]

    def only(self, *, year: int | None = None, unit: str | None = None, plan: str | None = None) -> "Register":
        """The drills of a year, of a unit and those below it, or of a plan."""
        drills = self.drills
        drills = drills[drills["day"].dt.year == year] if year else drills
        drills = drills[(drills["unit"] == unit) | drills["unit"].str.startswith(f"{unit}/")] if unit else drills
        drills = drills[drills["plan"] == plan] if plan else drills
        ids = set(drills["id"])
        return Register(drills, [action for action in self.actions if action.record in ids])

    @property
    def years(self) -> list[int]:
        """The years with drills, latest first."""
        return sorted(set(self.drills["day"].dt.year), reverse=True)

    @property
    def units(self) -> list[str]:
        """The units with drills, and those above them."""
        return sorted({above for unit in set(self.drills["unit"]) for above in lineage(unit)} - {""})

    @property
    def plans(self) -> list[str]:
        """The plans that were drilled."""
        return sorted(set(self.drills["plan"]) - {""})

    @property
    def overdue(self) -> list[Action]:
        """The actions whose deadlines have passed."""
        return [action for action in self.actions if action.is_overdue]

    def grade_counts(self) -> pd.Series:
        """How many drills got each grade: well-known grades best first, and others in order of their scores."""
        by_grade = self.drills.groupby("grade")["score"].agg(["size", "mean"])
        counts = by_grade.sort_values("mean", ascending=False, kind="stable")["size"]
        usual = [name for name in usual_order(list(counts.index)) or () if name in counts.index]
        return counts[usual] if len(usual) == len(counts) else counts

    def by_unit(self, whole: "Register") -> pd.DataFrame:
        """Each unit's drills, best mean first. The drill before, for ``change``, and the others come from ``whole``."""
        scored = whole.drills.dropna(subset="score")
        drills = self.drills.assign(change=scored.groupby(["unit", "plan"])["score"].diff())
        peers = whole.drills[whole.drills["day"].dt.year.isin(self.years)]
        groups, total = drills.groupby("unit"), peers["score"].agg(["sum", "count"])
        table = drills.drop_duplicates("unit", keep="last").set_index("unit")[["day", "grade", "score", "change"]]
        others = (total["sum"] - groups["score"].sum()) / (total["count"] - groups["score"].count()).where(
            lambda n: n > 0
        )
        table = table.assign(drills=groups.size(), mean=groups["score"].mean(), others=others)
        return table.sort_values("mean", ascending=False, kind="stable")

    def by_plan(self) -> pd.DataFrame:
        """Each plan's drills, units and mean score."""
        return self.drills.groupby("plan").agg(drills=("id", "size"), units=("unit", "nunique"), mean=("score", "mean"))

    def sections(self) -> pd.Series:
        """The mean share of its points that each section earned."""
        return pd.DataFrame(self.drills["sections"].tolist(), dtype=float).mean()

    def recurring(self) -> pd.DataFrame:
        """Indicators that fell short more than once, and the units where they did so more than once."""
        short = self.drills[["unit", "weak"]].explode("weak").dropna()
        again = short[short.duplicated() & (short["unit"] != "")].drop_duplicates().groupby("weak")["unit"].agg(list)
        table = short.groupby("weak").agg(drills=("unit", "size"), units=("unit", "nunique"))
        table["again"] = [again.get(name, []) for name in table.index]
        return table[table["drills"] > 1].sort_values("drills", ascending=False, kind="stable")

    def due(self, office: Office, under: str | None = None) -> list[Due]:
        """The next drill of each unit, or of those ``under`` one, soonest first; then the units that never drilled.

        Those are the listed units, and the known ones that have neither units below them nor people to supervise.
        """
        held = self.drills[self.drills["grade"].notna() & (self.drills["day"] <= pd.Timestamp.today())]
        last, months = held.groupby("unit")["day"].max().dt.date.to_dict(), _intervals(office)
        found = [
            Due(unit, last.get(unit), _months(unit, months))
            for unit in sorted({*self.drills["unit"], *_premises(office)} - {""})
            if (under or "") in lineage(unit)
        ]
        return sorted(found, key=lambda one: one.by or dt.date.max)


def _premises(office: Office) -> set[str]:
    known = set(filter(office.sees, units(office)))
    with office.reading() as database:
        with_people = {unit for (unit,) in database.execute("SELECT DISTINCT unit FROM people")}
    listed = resolve(office, listed_units(office).splitlines()).values()
    return known - with_people - {unit.rpartition("/")[0] for unit in known} | set(filter(office.sees, listed))


def listed_units(office: Office) -> str:
    """The units that a supervisor has said must drill, one a line."""
    return setting(office, _LISTED) or ""


def list_units(office: Office, lines: str) -> None:
    """Say which units must drill, so that those that never have are due too."""
    change_setting(office, _LISTED, lines)


def register(office: Office) -> Register:
    """Every saved drill that the account sees."""
    with office.reading() as database:
        rows = database.execute(
            f"""SELECT id, day, unit, plan, name, final, score, coalesce(details -> 'weak', '[]'),
                coalesce(details -> 'sections', '{{}}')
            FROM records WHERE job = 'drills' AND {office.scope("+unit")} ORDER BY day, saved_at"""
        ).fetchall()
    drills = pd.DataFrame(
        [(*row[:-2], *(json.loads(str(cell)) for cell in row[-2:])) for row in rows], columns=_COLUMNS
    )
    types = {"day": "datetime64[s]", "score": float, "unit": "str", "plan": "str", "grade": "str"}
    return Register(drills.astype(types), actions.actions(office))


def set_interval(office: Office, unit: str, months: int) -> None:
    """Set the longest gap between drills for a unit, or with ``""`` for all premises that have none of their own."""
    if not 1 <= months <= 120:
        raise UserError("Give an interval from 1 to 120 months.")
    change_setting(office, _INTERVALS, json.dumps(_intervals(office) | {unit: months}, ensure_ascii=False))


def interval(office: Office, unit: str = "") -> int:
    """The longest gap between a unit's drills, in months."""
    return _months(unit, _intervals(office))


def _intervals(office: Office) -> dict[str, int]:
    return json.loads(setting(office, _INTERVALS) or "{}")


def _months(unit: str, intervals: dict[str, int]) -> int:
    usual = GOVERNMENT_MONTHS if _GOVERNMENT.search(unit) else intervals.get("", PREMISES_MONTHS)
    return intervals.get(unit, usual)
