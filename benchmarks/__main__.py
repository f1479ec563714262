"""Run every benchmark, each in its own process. One benchmark is ``python -m benchmarks.NAME``."""

import os
import platform
import subprocess
import sys

print(
    f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}",
    flush=True,
)
runs = [
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"])
    for name in ("risk", "drills", "charges", "commands", "workbooks", "records", "caseload", "pages", "office")
]
sys.exit(any(run.returncode for run in runs))
