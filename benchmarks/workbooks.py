"""Workbooks in and out, as whole processes, beside pandas with Calamine and XlsxWriter.

``python -m benchmarks.workbooks 60000 600000`` sets the sizes. pandas needs minutes to write the larger.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.harness import MINGJIAN, in_turns, print_table, process, scratch

_MOST_DRILLS = 100_000


def _pandas(workbook: Path, then: str) -> tuple[str, ...]:
    return sys.executable, "-c", f"import pandas; pandas.read_excel({str(workbook)!r}, engine='calamine').{then}"


def _rows(folder: Path, rows: int) -> Iterator[list[object]]:
    out, risk, drill = folder / "out.xlsx", folder / "risk.mingjian", folder / "drills.mingjian"
    roster = inputs.as_workbook(inputs.roster(folder, rows))
    rewrite = f"to_excel({str(out)!r}, index=False, engine='xlsxwriter')"
    pairs = {
        "`inspect`": ((*MINGJIAN, "inspect", roster), _pandas(roster, "info()")),
        "`risk score`": ((*MINGJIAN, "risk", "score", risk, roster, "-o", out), _pandas(roster, rewrite)),
    }
    if rows <= _MOST_DRILLS:
        drills = inputs.as_workbook(inputs.drills(folder, rows))
        pairs["`drill grade`"] = (*MINGJIAN, "drill", "grade", drill, drills, "-o", out), _pandas(drills, rewrite)
    for title, commands in pairs.items():
        ours, peer = in_turns(commands, rounds=3 if rows <= _MOST_DRILLS and title == "`inspect`" else 1)
        ratios = f"{peer.seconds / ours.seconds:.1f}x", f"{peer.cpu_seconds / ours.cpu_seconds:.1f}x"
        yield [title, f"{rows:,}", *(f"{cost} (CPU {cost.cpu_seconds:.1f} s)" for cost in (ours, peer)), *ratios]


def main() -> None:
    """Print the table."""
    with scratch() as name:
        folder = Path(name)
        roster, drills = inputs.roster(folder, 3000), inputs.drills(folder, 300)
        process(
            *MINGJIAN, "risk", "train", roster, "--target", "SFZFZ", "--positive", "是", "-o", folder / "risk.mingjian"
        )
        process(*MINGJIAN, "drill", "train", drills, "--target", "评估等级", "-o", folder / "drills.mingjian")
        sizes = [int(size) for size in sys.argv[1:]] or [60_000]
        rows = (row for size in sizes for row in _rows(folder, size))
        print_table("Workbooks beside pandas", ["Command", "Rows", "Mingjian", "pandas", "Faster", "By CPU"], rows)


if __name__ == "__main__":
    main()
