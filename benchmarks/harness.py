"""Timing of functions and of whole processes, and Markdown tables of the results."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

DATA = Path(os.environ.get("MINGJIAN_DATA", Path(__file__).parents[2] / "shared" / "data"))
MINGJIAN = (sys.executable, "-m", "dashboard")

# An installed copy has bytecode, as the peers do, even where Python is told to write none.
for _package in ("pipelines", "dashboard"):
    compileall.compile_dir(Path(__file__).parents[1] / _package, quiet=1)

# A small parent reports its child's peak: a child of this process would inherit this one's.
_METER = (
    "import os, subprocess, sys, time; start = time.perf_counter();"
    "child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL); _, status, usage = os.wait4(child.pid, 0);"
    "print(time.perf_counter() - start, usage.ru_maxrss, usage.ru_utime + usage.ru_stime);"
    "sys.exit(status > 0)"
)


@dataclass(frozen=True)
class Cost:
    """Wall-clock time, peak memory, and the time spent on all cores, which other programs disturb less."""

    seconds: float
    megabytes: float
    cpu_seconds: float = 0

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def seconds(work: Callable[[], object], *, repeats: int = 1) -> float:
    """The shortest of a few runs."""
    times = []
    for _run in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process(*command: object, repeats: int = 1) -> Cost:
    """The cost of a whole process, in the shortest of a few runs."""
    costs = []
    for _run in range(repeats):
        done = subprocess.run([sys.executable, "-S", "-c", _METER, *map(str, command)], capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{command} failed: {done.stderr}")
        elapsed, peak, cpu = map(float, done.stdout.split())
        costs.append(Cost(elapsed, peak / (2**20 if sys.platform == "darwin" else 2**10), cpu))
    return min(costs, key=lambda cost: cost.seconds)


def in_turns(commands: Iterable[Sequence[object]], *, rounds: int) -> list[Cost]:
    """Each command's shortest run. Taking turns lets a slow spell of the machine fall on all alike."""
    commands = list(commands)
    runs = [[process(*command) for command in commands] for _round in range(rounds)]
    return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*runs, strict=True)]


def scratch() -> tempfile.TemporaryDirectory[str]:
    """A folder that is removed afterwards."""
    return tempfile.TemporaryDirectory(prefix="mingjian-benchmark-")


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table under a heading, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
