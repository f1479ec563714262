"""A Chinese Windows computer, as far as Wine 8 can be one, with the bundle unzipped on it."""

import os
import pty
import re
import shutil
import subprocess
import time
import zipfile
from contextlib import contextmanager

from bundle import runtime
from bundle.assembly import COMMAND, START

PROGRAMS = ("wine", "x86_64-w64-mingw32-gcc", "localedef", "micromamba", "chromium")
# Extensions written in Rust import this function, which Wine 8 lacks.
PROCESS_PRNG = """
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return SystemFunction036(data, size); }
"""


def wait_for(find, explain, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.2)
    return found


class Computer:
    def __init__(self, folder):
        missing = [program for program in PROGRAMS if not shutil.which(program)]
        assert not missing, "docs/install.md lists what this test needs"
        self.folder, self.drive = folder, folder / "wine" / "drive_c"
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "WINEPREFIX": str(folder / "wine"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe=",
            # torch's OpenMP would ask about NUMA nodes, which Wine 8 cannot answer.
            "KMP_AFFINITY": "disabled",
            # Its idle threads spin, which makes the test many times slower on a busy machine.
            "OMP_NUM_THREADS": "1",
            # Wine takes its language and code page 936 from these.
            "LOCPATH": str(folder),
            "LC_ALL": "zh_CN.UTF-8",
        }
        # A program whose input is a terminal gets a console, as it does from a double-click.
        self._keyboard, self._terminal = pty.openpty()
        subprocess.run(["localedef", "-i", "zh_CN", "-f", "UTF-8", folder / "zh_CN.UTF-8"], check=True)
        self.drive.parent.mkdir()
        self.switch_on()
        library = self.drive / "windows" / "system32" / "bcryptprimitives.dll"
        compiler = ["x86_64-w64-mingw32-gcc", "-shared", "-xc", "-", "-o", library, "-ladvapi32"]
        subprocess.run(compiler, input=PROCESS_PRNG, text=True, check=True)
        runtime.fetch(folder / "ucrt", "windows", "ucrt")

        # The default browser only notes the addresses that it is given.
        browser, self._history = folder / "browser", folder / "history"
        self._history.touch()
        browser.write_text(f'#!/bin/sh\necho "$1" >> "{self._history}"\n')
        browser.chmod(0o755)
        self.run("reg", "add", r"HKCU\Software\Wine\WineBrowser", "/v", "Browsers", "/d", browser, "/f")

        self.documents = self.drive / "司法所 文档"
        self.documents.mkdir()
        (local_app_data,) = self.drive.glob("users/*/AppData/Local")
        self.workspace = local_app_data / "mingjian"

    def start(self, *command, **options):
        # Under Wine 8, Python starts only if its output goes to pipes.
        options = {"stdin": self._terminal, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen(["wine", *command], env=self.environment, **options)

    def run(self, *command, status=0, **options):
        """What a program wrote to its output and error streams."""
        process = self.start(*command, **options)
        printed = [data.decode("gbk", "replace") for data in process.communicate(timeout=900)]
        assert process.returncode == status, "\n".join(printed)
        assert "Traceback" not in printed[1]
        return printed

    def opened_addresses(self):
        return self._history.read_text().split()

    def switch_on(self):
        """Start Wine's services now, or they would hold the first program's pipes open."""
        silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(["wineserver", "--persistent"], env=self.environment, check=True, **silent)
        assert self.start("winecfg", "-v", "win10", **silent).wait() == 0

    def switch_off(self):
        """End every program in this Wine prefix, and in no other."""
        for option in ("--kill", "--wait"):
            subprocess.run(["wineserver", option], env=self.environment, check=False)

    def windows_path(self, path):
        return "C:\\" + "\\".join(path.relative_to(self.drive).parts)


class Bundle:
    def __init__(self, computer, archive, place):
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(computer.drive / place)
        (self.folder,) = (computer.drive / place).iterdir()
        self.computer, self.archive = computer, archive
        # Two more repairs for Wine 8, whose C runtime and WMI are incomplete.
        shutil.copy(computer.folder / "ucrt" / "ucrtbase.dll", self.folder / "python")
        (self.folder / "python" / "DLLs" / "_wmi.pyd").unlink()
        self.as_unzipped = self.contents()

    def contents(self):
        return {path: path.stat().st_mtime_ns for path in self.folder.rglob("*") if path.is_file()}

    def _script(self, name):
        return "cmd", "/c", "call", self.computer.windows_path(self.folder / name)

    def mingjian(self, line, status=0):
        return self.computer.run(*self._script(COMMAND), *line.split(), cwd=self.computer.documents, status=status)

    def python(self, code):
        script = self.computer.documents / "script.py"
        script.write_text(code, encoding="utf-8")
        program = self.computer.windows_path(self.folder / "python" / "python.exe")
        return self.computer.run(program, script.name, cwd=script.parent)[0]

    def double_click(self, log):
        process = self.computer.start(*self._script(START), stderr=subprocess.STDOUT, cwd=self.folder)
        with log.open("wb") as output, process.stdout:
            subprocess.Popen(["cat"], stdin=process.stdout, stdout=output)
        return process

    @contextmanager
    def serving(self, log):
        """Double-click, and give the address that is printed once the browser has been sent to it."""

        def printed():
            return log.read_text(encoding="gbk", errors="replace")

        def address():
            assert process.poll() is None, printed()
            return next((url for url in re.findall(r"http://[!-~]+", printed()) if url.rstrip("/") in opened()), None)

        def opened():
            return [url.rstrip("/") for url in self.computer.opened_addresses()[earlier:]]

        earlier = len(self.computer.opened_addresses())
        process = self.double_click(log)
        try:
            yield wait_for(address, lambda: (printed(), opened()))
        finally:
            self.computer.switch_off()
            process.wait()
            self.computer.switch_on()
        assert "Traceback" not in printed()
        assert 'File "' not in printed()
