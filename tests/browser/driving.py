"""Start the real server, and use it through Chromium as a person would."""

import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

expect.set_options(timeout=30_000)
SERVE = (sys.executable, "-m", "dashboard", "serve", "--no-browser")


@dataclass
class Running:
    url: str
    process: subprocess.Popen
    log_file: Path

    def log(self):
        return self.log_file.read_text(encoding="utf-8")


@contextmanager
def running_server(*options, command=SERVE, port_option="--port", **popen):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("wb") as log:
        process = subprocess.Popen([*command, port_option, str(port), *options], stdout=log, stderr=log, **popen)
        running = Running(url, process, Path(log.name))
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            for _ in range(3000):
                assert process.poll() is None, running.log()
                try:
                    direct.open(f"{url}/_stcore/health", timeout=5).close()
                    break
                except OSError:
                    time.sleep(0.02)
            yield running
        finally:
            process.kill()
            process.wait()


class Visitor:
    def __init__(self, browser, url, locale="en-US", **options):
        context = browser.new_context(locale=locale, viewport={"width": 1366, "height": 768}, **options)
        context.set_default_timeout(30_000)
        self.page, self.foreign_requests, self._host = context.new_page(), [], urlsplit(url).netloc
        self.page.on("request", lambda request: self._note(request.url))
        self.page.on("websocket", lambda connection: self._note(connection.url))
        self.main = self.page.get_by_test_id("stMain")
        self.page.goto(url)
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
                    const busy = app?.dataset.testScriptState !== 'notRunning'
                        || document.querySelector('[data-testid="stSkeleton"], [data-stale="true"]');
                    quiet = busy ? 0 : quiet + 1;
                    if (quiet > 6) { clearInterval(timer); done(); }
                }, 40);
            })"""
        )

    def sees(self, text):
        expect(self.main).to_contain_text(text)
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

    def type(self, label, text):
        field = (
            self.page.get_by_test_id("stElementContainer")
            .filter(has_text=label)
            .locator("input:visible, textarea:visible")
            .first
        )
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

    def download(self, name):
        with self.page.expect_download() as waiting:
            self._button(name).first.click()
        return Path(waiting.value.path()).read_bytes()
