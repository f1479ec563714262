"""Start the real server, and use it through Chromium as a person would."""

import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

expect.set_options(timeout=30_000)
SERVE = (sys.executable, "-m", "dashboard", "serve", "--no-browser")


_KEYS = {}


@dataclass
class Running:
    url: str
    process: subprocess.Popen
    log_file: Path
    key: str | None = None

    def log(self):
        return self.log_file.read_text(encoding="utf-8")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_server(*options, command=SERVE, port=None, port_option="--port", **popen):
    """A server on loopback, once it has printed its address."""
    port = port or free_port()
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("wb") as log:
        process = subprocess.Popen([*command, port_option, str(port), *options], stdout=log, stderr=log, **popen)
        running = Running("", process, Path(log.name))
        try:
            while not (address := re.search(rf"(https?://[\w.]+:{port})(?:/\?key=(\S+))?\S*\s", running.log())):
                assert process.poll() is None, running.log()
                time.sleep(0.02)
            running.url, running.key = address.groups()
            _KEYS[urlsplit(running.url).netloc] = running.key
            yield running
        finally:
            process.kill()
            process.wait()


class Visitor:
    def __init__(self, browser, url, locale="en-US", **options):
        """Open an address in a new browser, with the server's key."""
        context = browser.new_context(locale=locale, **{"viewport": {"width": 1366, "height": 768}} | options)
        context.set_default_timeout(30_000)
        self.page, self.foreign_requests, self._host = context.new_page(), [], urlsplit(url).netloc
        self.page.on("request", lambda request: self._note(request.url))
        self.page.on("websocket", lambda connection: self._note(connection.url))
        self.main = self.page.get_by_test_id("stMain")
        key = _KEYS.get(self._host)
        self.page.goto(f"{url}?key={key}" if key else url)
        self.page.locator("h1").wait_for()
        self.settle()

    def _note(self, url):
        if urlsplit(url).scheme not in ("data", "blob") and urlsplit(url).netloc != self._host:
            self.foreign_requests.append(url)

    def settle(self):
        """Wait until the script has run and stayed at rest."""
        self.page.evaluate(
            """() => new Promise(done => {
                let quiet = 0;
                const timer = setInterval(() => {
                    const app = document.querySelector('[data-testid="stApp"]');
                    const busy = app && app.dataset.testScriptState !== 'notRunning'
                        || document.querySelector('[data-testid="stSkeleton"], [data-stale="true"]');
                    quiet = busy ? 0 : quiet + 1;
                    if (quiet > 6) { clearInterval(timer); done(); }
                }, 40);
            })"""
        )

    def sees(self, text, seconds=30):
        expect(self.main).to_contain_text(text, timeout=1000 * seconds)
        self.settle()

    def does_not_see(self, text):
        self.settle()
        expect(self.main).not_to_contain_text(text)

    def _button(self, name):
        return self.page.locator("button:visible, summary:visible").filter(has_text=name)

    def click(self, name, nth=0):
        self._button(name).nth(nth).click()
        self.settle()

    def open(self, title):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        self.settle()

    def field(self, label):
        exact = re.compile(rf"^\W*{re.escape(label)}\W*$")
        labelled = self.page.get_by_test_id("stElementContainer").filter(
            has=self.page.get_by_test_id("stWidgetLabel").filter(has_text=exact)
        )
        return labelled.locator("input:visible, textarea:visible").first

    def type(self, label, text):
        field = self.field(label)
        field.fill(text)
        field.blur()
        self.settle()

    def choose(self, label, option):
        field = self.page.get_by_role("combobox", name=label, exact=True).first
        field.click()
        field.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        field.blur()
        self.settle()

    def upload(self, path, nth=0):
        self.page.get_by_test_id("stFileUploaderDropzone").locator("visible=true").nth(nth).locator(
            "input"
        ).set_input_files(path)
        self.settle()

    def tick(self, row, nth=0):
        """Tick a row of a list, which is drawn on a canvas."""
        self.main.get_by_test_id("stDataFrame").nth(nth).click(position={"x": 16, "y": 35 * row + 50})
        self.page.wait_for_timeout(300)
        self.settle()

    def download(self, name):
        with self.page.expect_download() as waiting:
            self._button(name).first.click()
        return Path(waiting.value.path()).read_bytes()
