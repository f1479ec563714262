"""The dashboard in Chromium: the first page, clicks on small and large rosters, and a crowded demo.

Every request goes to a server that this script starts on loopback and stops.
"""

import re
import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Locator, sync_playwright

from benchmarks import inputs
from benchmarks.client import client
from benchmarks.harness import print_table, scratch, seconds
from benchmarks.records import sample_model
from pipelines.office import models
from pipelines.office.access import Office
from pipelines.office.store.workspace import FileWorkspace
from tests.browser.driving import SERVE, Visitor, running_server

_TRAIN = re.compile("Train$")
_VISITORS, _WAVES = 10, 5
# The page to open, or the button to click, and what must then be shown.
_VISIT = [
    ("", None, ""),
    (None, "try-risk", ""),
    ("roster", None, "3,300 people"),
    ("train", None, ""),
    (None, "Train", "Among people it had not seen"),
    (None, "Use this model", ""),
    ("score", None, ""),
    (None, "Use the sample", "of 340 people"),
    ("", None, ""),
    (None, "try-drills", "Grade:"),
    ("", None, ""),
    (None, "try-charges", "The facts point to"),
]
_EMPTY_APP = (sys.executable, "-m", "streamlit", "run", "--logger.hideWelcomeMessage=false")
# Notes when the server last sent anything.
_WATCH = """const Socket = WebSocket;
window.WebSocket = class extends Socket {
    constructor(...given) {
        super(...given);
        this.addEventListener('message', () => { window.answered = performance.now(); });
    }
};
document.addEventListener('click', () => { window.clicked = performance.now(); }, true);"""


def _first_page(browser: Browser, *options: str, **server: object) -> float:
    """From the command to the first heading on screen."""
    page, start = browser.new_page(), time.perf_counter()
    with running_server(*options, **server) as running:
        page.goto(f"{running.url}/?key={running.key}")
        page.wait_for_function("document.querySelector('h1')")  # A locator would poll only twice a second.
        elapsed = time.perf_counter() - start
    page.close()
    return elapsed


def _home(browser: Browser, folder: Path) -> list[list[str]]:
    (folder / "empty.py").write_text("import streamlit as st\nst.title('Empty')\n")
    # The empty app is started from the project's folder, so that the project's safe settings apply to it too.
    empty = {"command": _EMPTY_APP, "port_option": "--server.port", "cwd": Path(__file__).parents[1]}
    turns = [
        (
            _first_page(browser, str(folder / "empty.py"), **empty),
            _first_page(browser, "--workspace", str(folder), command=SERVE),
        )
        for _turn in range(5)
    ]
    theirs, ours = map(min, zip(*turns, strict=True))
    return [[f"{theirs:.2f} s", f"{ours:.2f} s", f"{ours / theirs:.2f}x"]]


def _timed(visitor: Visitor, target: Locator) -> float:
    """From a click to the server's last message about it."""
    target.click()
    visitor.page.wait_for_function("window.answered > window.clicked")
    visitor.settle()
    return visitor.page.evaluate("window.answered - window.clicked")


def _clicks(browser: Browser, folder: Path, rows: int) -> dict[str, tuple[float, float]]:
    """For each page, the slowest first click among its parts, and the median of later ones, in milliseconds."""
    roster, found = inputs.roster(folder, rows), {}
    tours = {
        "1. Inspect a roster": ["Where the blanks are", "Rows", "Columns"],
        "2. Treat the blanks": ["Change and compare", "Filled roster", "Every column"],
        "3. Train a model": ["Decision tree", "Rules", "Candidate splits", "Pruned tree", "Points card"],
        "4. Check it, set levels": ["Accuracy", "Fairness across groups", "Levels"],
        "Score a roster": ["Lowest first", "Medium", "Everyone", "Highest first"],
        "Assess one person": ["Fill in a form", "From the roster"],
    }
    with running_server("--workspace", str(folder / f"workspace-{rows}")) as running:
        officer = Visitor(browser, f"{running.url}/roster")
        officer.page.add_init_script(_WATCH)
        officer.page.reload()
        officer.page.set_default_timeout(90_000)
        for title, parts in tours.items():
            officer.open(title)
            if title[0] in "1S":
                officer.upload(roster)
                officer.main.locator(".mj-answer").wait_for()
            elif title[0] == "3":
                officer.click(_TRAIN)
                officer.sees("Among people it had not seen")
            officer.settle()
            buttons = [
                officer.main.get_by_test_id("stButtonGroup").locator("button", has_text=part).first for part in parts
            ]
            times = [_timed(officer, button) for _round in range(4) for button in buttons]
            found[title] = (max(times[: len(parts)]), statistics.median(times[len(parts) :]))
            if title[0] == "3":
                officer.click("Use this model")
        officer.page.context.close()
    return found


def _workbook(browser: Browser, folder: Path, rows: int) -> list[list[str]]:
    """From choosing a workbook to its scores on screen, and from a click to the scored workbook on disk."""
    workbook, workspace = inputs.as_workbook(inputs.roster(folder, rows)), folder / "workbooks"
    models.adopt(Office(FileWorkspace(workspace)), sample_model())
    with running_server("--workspace", str(workspace)) as running:
        officer = Visitor(browser, f"{running.url}/score")
        upload = seconds(lambda: (officer.upload(workbook), officer.sees(f"of {rows:,} people")))
        download = seconds(lambda: officer.download("Download XLSX"))
        officer.page.context.close()
    return [[f"{rows:,}", f"{upload:.1f} s", f"{download:.1f} s"]]


def _visit(url: str) -> tuple[int, float]:
    """All three jobs on their samples. Gives the errors, and the longest wait."""
    with client(url) as guest:
        waits = []
        for page, button, expected in _VISIT:
            start = time.perf_counter()
            guest.expect(expected, guest.run(page, button))
            waits.append(time.perf_counter() - start)
    return len(guest.errors), max(waits)


def _demo() -> Iterator[list[object]]:
    with running_server("--demo") as running, ThreadPoolExecutor(_VISITORS) as pool:
        for wave in range(1, _WAVES + 1):
            errors, waits = zip(*pool.map(_visit, [running.url] * _VISITORS), strict=True)
            memory = psutil.Process(running.process.pid).memory_info().rss / 2**20
            yield [
                wave * _VISITORS,
                sum(errors) + running.log().count("failed"),
                f"{max(waits):.1f} s",
                f"{memory:,.0f} MB",
            ]


def main() -> None:
    """Print the tables."""
    with scratch() as name, sync_playwright() as playwright:
        browser, folder = playwright.chromium.launch(executable_path=shutil.which("chromium")), Path(name)
        print_table(
            "From the command to the home page", ["Empty Streamlit app", "Mingjian", "Ratio"], _home(browser, folder)
        )
        small, large = (_clicks(browser, folder, rows) for rows in (1000, 1_000_000))
        rows = (
            [
                title,
                *(
                    f"{small[title][i]:.0f} ms, {large[title][i]:.0f} ms ({large[title][i] / small[title][i]:.1f}x)"
                    for i in (0, 1)
                ),
            ]
            for title in small
        )
        print_table("Clicks on 1,000 and on 1,000,000 rows", ["Page", "Slowest first click", "Later clicks"], rows)
        print_table(
            "A workbook on a page", ["Rows", "Upload and score", "Download"], _workbook(browser, folder, 60_000)
        )
        print_table(
            "A demo with ten visitors at a time",
            ["Visitors so far", "Errors", "Longest wait", "Server's memory"],
            _demo(),
        )


if __name__ == "__main__":
    main()
