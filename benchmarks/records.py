"""The Records page with 200 and with 200,000 assessments, and the commands on the larger workspace."""

import datetime as dt
import statistics
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.client import Client, client
from benchmarks.harness import MINGJIAN, print_table, process, scratch, seconds
from dashboard.deployment import Deployment
from pipelines.office import files, records
from pipelines.office.access import Office
from pipelines.office.decisions import Decision
from pipelines.office.risk import assessments
from pipelines.office.risk.roster import Roster
from pipelines.office.store.workspace import FileWorkspace
from pipelines.office.work import Upload
from pipelines.risk.model import RiskModel
from pipelines.risk.sample import POSITIVE, TARGET, sample_roster
from pipelines.risk.scoring import score
from pipelines.risk.training import Settings, Study
from pipelines.tables import read_table
from pipelines.tables.write import to_bytes
from tests.browser.driving import running_server

_MONTHS, _UNITS, _ROUNDS = 4, 20, 9


def sample_model() -> RiskModel:
    """A points card from the synthetic roster."""
    return Study(read_table(to_bytes(sample_roster(), "csv")), Settings(TARGET, [POSITIVE])).result("scorecard").model


def _fill(folder: Path, count: int, model: RiskModel) -> Office:
    """Synthetic people in 20 units, assessed in four months. One in fifty has an override."""
    office, people = Office(FileWorkspace(folder)), count // _MONTHS
    frame = sample_roster(people, seed=2).assign(司法所=[f"第{n % _UNITS}所" for n in range(people)])
    roster = Roster.of(Upload.of("roster.csv", to_bytes(frame, "csv")))
    scored = score(model, roster.upload.table.raw)
    for month in range(1, _MONTHS + 1):
        assessments.save_roster(office, roster, scored, np.arange(people), day=dt.date(2026, month, 1))
    with office.writing():
        for record in records.select(office, "r.day = '2026-02-01' AND r.rowid % 50 = 1"):
            records.decide(office, record.id, Decision(record.result, "medium", "家访发现新情况"))
    return office


def _clicks(user: Client, turn: int) -> Iterator[str]:
    """Each turn asks for something else, so that no answer is remembered."""
    searches = {
        "Search for an ID, and open the record": ("Name or ID", f"合成{turn + 11:05}", ""),
        "Search for a name that no one has": ("Name or ID", f"欧阳{turn}", ""),
        "Choose a unit": ("Unit", f"第{turn}所", None),
        "Choose a level": ("Final result", ("High", "Low", "Medium")[turn % 3], None),
        "Choose a last day": ("To", [f"2026-01-{turn + 1:02}"], []),
        "Search the reasons": ("Reason, author or model", "家访发现新情况"[turn % 5 :][:2], ""),
    }
    user.run("")
    user.expect("saved results were overridden", user.run("records"))
    yield "Open the page"
    user.run(click="Older")
    yield "Show older ones"
    for name, (label, value, cleared) in searches.items():
        user.run(values={label: value})
        yield name
        user.run(values={label: cleared})


def _compare(folders: list[Path]) -> Iterator[list[str]]:
    waits: dict[str, list[list[float]]] = {}
    with ExitStack() as stack:
        servers = [stack.enter_context(running_server("--workspace", str(folder))) for folder in folders]
        users = [stack.enter_context(client(s.url, f"{Deployment(key=s.key).cookie}={s.key}")) for s in servers]
        for turn in range(_ROUNDS):
            for place, user in enumerate(users):
                for name in _clicks(user, turn):
                    waits.setdefault(name, [[], []])[place].append(user.waits[-1])
        assert not any(user.errors for user in users), [user.errors for user in users]
    for name, both in waits.items():
        few, many = (statistics.median(times) * 1000 for times in both)
        yield [name, f"{few:.0f} ms", f"{many:.0f} ms", f"{many / few:.2f}x"]


def _commands(folder: Path, office: Office) -> Iterator[list[object]]:
    workspace, backup = ("--workspace", office.workspace.folder), folder / "backup"
    yield ["`records export` to CSV", process(*MINGJIAN, "records", "export", "-o", folder / "out.csv", *workspace)]
    yield ["`records backup`", process(*MINGJIAN, "records", "backup", "-o", backup, *workspace)]
    yield ["`records restore`", process(*MINGJIAN, "records", "restore", backup, "--workspace", folder / "restored")]
    gone = [records.select(office, "r.rowid = 7")[0].id]
    yield ["Deleting a record, which rewrites the file", f"{seconds(lambda: records.delete(office, gone)):.2f} s"]


def _large_backup(folder: Path) -> Iterator[list[object]]:
    """Random bytes do not shrink, so the backup is as large as the workspace."""
    office, backup, restored = Office(FileWorkspace(folder / "large")), folder / "large-backup", folder / "large-again"
    for number in range(12):
        files.keep(office, "risk", f"{number}.xlsx", str(number), np.random.default_rng(number).bytes(100 * 2**20))
    yield ["`records backup`", process(*MINGJIAN, "records", "backup", "-o", backup, "--workspace", folder / "large")]
    yield ["`records restore`", process(*MINGJIAN, "records", "restore", backup, "--workspace", restored)]
    again = Office(FileWorkspace(restored))
    assert all(files.read(again, kept.id) == files.read(office, kept.id) for kept in files.kept_files(office))


def main() -> None:
    """Print the tables."""
    with scratch() as name:
        folder, model = Path(name), sample_model()
        offices = [_fill(folder / str(count), count, model) for count in (200, 200_000)]
        clicks = _compare([office.workspace.folder for office in offices])
        print_table("A click on Records", ["Click", "200 assessments", "200,000", "Ratio"], clicks)
        megabytes = offices[1].workspace.path.stat().st_size / 2**20
        print_table(f"200,000 assessments, {megabytes:.0f} MB", ["Task", "Cost"], _commands(folder, offices[1]))
        print_table("1,200 MB of kept files", ["Task", "Cost"], _large_backup(folder))


if __name__ == "__main__":
    main()
