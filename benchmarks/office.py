"""Twenty signed-in users at once for ten minutes, on an encrypted workspace behind TLS on loopback.

``python -m benchmarks.office MINUTES`` runs for another time.
"""

import http.client
import os
import random
import re
import ssl
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import psutil

from benchmarks.client import Client, client
from benchmarks.harness import MINGJIAN, print_table, scratch
from benchmarks.records import sample_model
from pipelines.office import accounts, audit, models, records, safekeeping
from pipelines.office.access import Office
from pipelines.office.store.workspace import FileWorkspace
from tests.browser.driving import running_server

_USERS, _UNITS, _PASSWORD = 20, 6, "a synthetic password"
_PAUSE_SECONDS = 1.0


@dataclass
class _Officer:
    """Assesses one person after another with an override, looks them up, and now and then exports the unit."""

    url: str
    tls: ssl.SSLContext
    name: str
    unit: str
    cookie: str = ""
    saved: dict[str, str] = field(default_factory=dict)

    def _ask(self, method: str, path: str, body: str | None = None) -> tuple[str, str]:
        connection = http.client.HTTPSConnection(urlsplit(self.url).netloc, context=self.tls)
        connection.request(method, path, body, {"Cookie": self.cookie})
        answer = connection.getresponse()
        return answer.getheader("set-cookie", ""), answer.read().decode()

    def work(self, until: float) -> Client:
        form = urlencode({"name": self.name, "password": _PASSWORD})
        self.cookie, pause = self._ask("POST", "/sign-in", form)[0].split(";")[0], random.Random(self.name)
        with client(self.url, self.cookie, self.tls) as user:
            user.run("person")
            while time.monotonic() < until:
                number, reason = f"{self.name}N{len(self.saved):04}".upper(), f"理由{self.name}{len(self.saved)}"
                steps = [
                    {"page": "person"},
                    {"click": "Next person"},
                    {"values": {"ID": number, "Full name": "某甲", "Prior conviction": "否", "Age": "60"}},
                    {"values": {"Final level": ["High"]}},
                    {"values": {"Reason for the override": reason}},
                    {"click": "Save to records"},
                ]
                for step in steps:
                    time.sleep(pause.uniform(0, 2 * _PAUSE_SECONDS))
                    shown = user.run(**step)
                user.expect("Saved.", shown)
                self.saved[number] = reason
                user.run("records")
                user.expect(reason, user.run(values={"Name or ID": number}))
                if len(self.saved) % 5 == 0:
                    self._export(user)
        return user

    def _export(self, user: Client) -> None:
        user.run(values={"Name or ID": ""})
        shown = user.expect("/download/", user.run(click="Download CSV"))
        exported = self._ask("GET", re.findall(r'href="(/download/[^"]+)"', shown)[0])[1]
        if not all(reason in exported for reason in self.saved.values()):
            user.errors.append("an export lacks a decision")
        if set(re.findall(r"第\d+所", exported)) != {self.unit}:
            user.errors.append("an export shows another unit")


def _set_up(folder: Path) -> Office:
    command = [*MINGJIAN, "office", "--workspace", folder, "--host", "127.0.0.1", "--tls"]
    subprocess.run(command, env=os.environ | {"MINGJIAN_ADMIN_PASSWORD": _PASSWORD}, check=True, capture_output=True)
    owner = Office(FileWorkspace(folder))
    safekeeping.protect(owner, _PASSWORD)
    models.adopt(owner, sample_model())
    for number in range(_USERS):
        accounts.add(owner, f"u{number:02}", "officer", f"第{number % _UNITS}所", _PASSWORD)
    return owner


def main(minutes: float) -> None:
    """Print the table."""
    with scratch() as name:
        owner = _set_up(folder := Path(name))
        tls, env = (
            ssl.create_default_context(cafile=folder / "server.crt"),
            os.environ | {"MINGJIAN_PASSWORD": _PASSWORD},
        )
        with running_server("--workspace", name, env=env) as running, ThreadPoolExecutor(_USERS) as pool:
            staff = [
                _Officer(running.url, tls, a.name, a.unit) for a in accounts.accounts(owner) if a.role == "officer"
            ]
            until = time.monotonic() + minutes * 60
            users = list(pool.map(lambda officer: officer.work(until), staff))
            megabytes, failures = (
                psutil.Process(running.process.pid).memory_info().rss / 2**20,
                running.log().count("failed"),
            )
        expected = {(n, why, one.name, one.unit) for one in staff for n, why in one.saved.items()}
        kept = {(r.number, r.decision.reason, r.decision.author, r.unit) for r in records.select(owner) if r.decision}
        logged = sum(entry.kind == "decision" for entry in audit.entries(owner, event="changed", most=10**6))
        waits, errors = [wait for user in users for wait in user.waits], [e for user in users for e in user.errors]
        figures = {
            "Clicks": f"{len(waits):,}",
            "Decisions saved": f"{len(expected):,}",
            "Lost or altered": len(expected ^ kept),
            "In the audit log": f"{logged:,}",
            "Errors": len(errors) + failures,
            "Median wait": f"{statistics.median(waits):.2f} s",
            "99th percentile": f"{statistics.quantiles(waits, n=100)[-1]:.2f} s",
            "Server's memory": f"{megabytes:,.0f} MB",
        }
        print_table(f"{_USERS} users for {minutes:g} minutes", list(figures), [list(figures.values())])
        print(*set(errors), sep="\n")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 10)
