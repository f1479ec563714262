"""The caseload of a small and a very large county after two years, and its documents."""

import datetime as dt
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

from dateutil.relativedelta import relativedelta
from playwright.sync_api import Browser, sync_playwright

from benchmarks.harness import print_table, scratch, seconds
from pipelines.office import models
from pipelines.office.access import Office
from pipelines.office.desk import Desk
from pipelines.office.risk import caseload, monthly
from pipelines.office.risk.practice import sample_month
from pipelines.office.risk.roster import Roster
from pipelines.office.store.workspace import FileWorkspace
from pipelines.office.work import Upload
from pipelines.reports.risk_caseload import MonthlySummary
from pipelines.risk.scale import example_scale
from pipelines.risk.scoring import score
from pipelines.tables.write import to_bytes
from tests.browser.driving import Visitor, running_server

SIZES, MONTHS = (500, 50_000), 24
_UNITS = tuple(f"第{number}司法所" for number in range(1, 21))


def build(folder: Path, people: int) -> float:
    """A workspace with two years of rosters. The result is the time that the last one took."""
    office, model = Office(FileWorkspace(folder)), example_scale()
    models.adopt(office, model)
    for month in range(MONTHS):
        upload = Upload.of("roster.csv", to_bytes(sample_month(month, people, units=_UNITS), "csv"))
        day, start = dt.date.today() + relativedelta(months=month + 1 - MONTHS, day=1), perf_counter()
        monthly.bring(office, Roster.of(upload), score(model, upload.table.raw), day)
    return perf_counter() - start


def _shown(visitor: Visitor, title: str, text: str, *, in_menu: bool = False) -> float:
    """From a click until a text is on the page, in milliseconds."""
    menu = visitor.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title)
    target = menu if in_menu else visitor.main.get_by_test_id("stButtonGroup").locator("button", has_text=title)
    elapsed = target.evaluate(
        """(element, text) => new Promise(done => {
            const start = performance.now();
            new MutationObserver((_, observer) => {
                if (!document.querySelector('[data-testid="stMain"]').textContent.includes(text)) return;
                observer.disconnect();
                done(performance.now() - start);
            }).observe(document.body, {childList: true, subtree: true, characterData: true});
            element.click();
        })""",
        text,
    )
    visitor.settle()
    return elapsed


def opening(browser: Browser, folders: list[Path]) -> Iterator[list[str]]:
    """Each time in a new tab, which has nothing cached, and the two counties in turns."""
    steps = {"Level changed": "Because", "Due for": "Last assessed", "Lacking answers": "Missing answers"}
    times: dict[str, list[list[float]]] = {step: [[], []] for step in ("Open the caseload", *steps)}
    with (
        running_server("--workspace", str(folders[0])) as small,
        running_server("--workspace", str(folders[1])) as large,
    ):
        for _turn in range(5):
            for place, server in enumerate((small, large)):
                visitor = Visitor(browser, server.url)
                times["Open the caseload"][place].append(_shown(visitor, "Caseload", _UNITS[0], in_menu=True))
                for step, text in steps.items():
                    times[step][place].append(_shown(visitor, step, text))
                visitor.page.context.close()
    for step, (few, many) in times.items():
        yield [step, f"{median(few):.0f} ms", f"{median(many):.0f} ms", f"{median(many) / median(few):.1f}x"]


def documents(folder: Path) -> Iterator[list[str]]:
    """On the large county."""
    office = Office(FileWorkspace(folder))
    summary = MonthlySummary(Desk(office), caseload.caseload(office, caseload.months(office)[0]))
    works = {
        "5,000 assessment sheets": partial(summary.sheets, "everyone", most=5000),
        "Monthly summary in Word": summary.to_word,
        "Monthly summary in Excel, with everyone": summary.to_excel,
    }
    for title, work in works.items():
        yield [title, f"{seconds(work):.1f} s"]


def main() -> None:
    """Print the tables."""
    with scratch() as name, sync_playwright() as playwright:
        folders = [Path(name) / str(people) for people in SIZES]
        header = [f"{people:,} people" for people in SIZES]
        print_table("Caseload: adding the 24th roster", header, [[f"{s:.1f} s" for s in map(build, folders, SIZES)]])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print_table("Caseload: in Chromium, after 24 months", ["Click", *header, "Ratio"], opening(browser, folders))
        print_table("Caseload: documents", ["Document", "Time"], documents(folders[1]))


if __name__ == "__main__":
    main()
