"""Whole commands on synthetic inputs: beside pandas, and as the input grows."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.harness import MINGJIAN, Cost, in_turns, print_table, process, scratch


def _risk(folder: Path, roster: Path) -> dict[str, Cost]:
    model, out = folder / "risk.mingjian", folder / "out.csv"
    return {
        "inspect": process(*MINGJIAN, "inspect", roster),
        "impute": process(*MINGJIAN, "impute", roster, "-o", out),
        "risk train": process(*MINGJIAN, "risk", "train", roster, "--target", "SFZFZ", "--positive", "是", "-o", model),
        "risk score": process(*MINGJIAN, "risk", "score", model, roster, "-o", out),
    }


def _drills(folder: Path, rows: int) -> dict[str, Cost]:
    drills, model = inputs.drills(folder, rows), folder / "drills.mingjian"
    return {
        "drill train": process(*MINGJIAN, "drill", "train", drills, "--target", "评估等级", "-o", model),
        "drill grade": process(*MINGJIAN, "drill", "grade", model, drills, "-o", folder / "out.csv"),
    }


def _growth(small: dict[str, Cost], middle: dict[str, Cost], large: dict[str, Cost]) -> Iterator[list[str]]:
    for name in small:
        growth = (
            f"{large[name].seconds / middle[name].seconds:.1f}x, {large[name].megabytes / middle[name].megabytes:.1f}x"
        )
        yield [f"`{name}`", *(str(costs[name]) for costs in (small, middle, large)), growth]


def main() -> None:
    """Print the tables."""
    with scratch() as name:
        folder = Path(name)
        rosters = [inputs.roster(folder, rows) for rows in (300, 100_000, 1_000_000)]
        risk = [_risk(folder, roster) for roster in rosters]
        read = f"import pandas; frame = pandas.read_csv({str(rosters[-1])!r})"
        out, model = folder / "out.csv", folder / "risk.mingjian"
        commands = {
            "pandas: `read_csv(...).info()`": (sys.executable, "-c", f"{read}; frame.info()"),
            "`mingjian inspect`": (*MINGJIAN, "inspect", rosters[-1]),
            "`mingjian risk score`": (*MINGJIAN, "risk", "score", model, rosters[-1], "-o", out),
            "`mingjian --help`": (*MINGJIAN, "--help"),
        }
        costs = dict(zip(commands, in_turns(commands.values(), rounds=5), strict=True))
        info = next(iter(costs.values()))
        rewrite = f"{read}; frame.to_csv({str(out)!r}, index=False)"
        costs["pandas: `read_csv(...).to_csv(...)`"] = process(sys.executable, "-c", rewrite)
        rows = ([title, cost, f"{cost.seconds / info.seconds:.2f}x"] for title, cost in costs.items())
        print_table("A million-row roster beside pandas", ["Process", "Cost", "Time against the first"], rows)
        last = "Ten times the rows: time, memory"
        print_table("Rosters as they grow", ["Command", "300 rows", "100,000", "1,000,000", last], _growth(*risk))
        drills = [_drills(folder, rows) for rows in (30, 10_000, 100_000)]
        print_table("Drills as they grow", ["Command", "30 drills", "10,000", "100,000", last], _growth(*drills))
        shapes = {
            "20,000 rows, 500 columns": inputs.roster(folder, 20_000, extra_columns=473),
            "100,000 rows, 10,000 categories": inputs.roster(folder, 100_000, categories=10_000),
        }
        rows = ([title, *map(str, _risk(folder, roster).values())] for title, roster in shapes.items())
        print_table("Awkward rosters", ["Roster", *(f"`{command}`" for command in risk[0])], rows)


if __name__ == "__main__":
    main()
