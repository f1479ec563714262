"""``python3 -m bundle`` builds both editions into ``dist``."""

import argparse
import shutil
from pathlib import Path

from bundle import PROJECT
from bundle.assembly import EDITIONS, build

parser = argparse.ArgumentParser(prog="python3 -m bundle", description="Build the offline Windows bundle.")
parser.add_argument("--edition", choices=EDITIONS, help="build only this one; neural has torch, light does not")
parser.add_argument("-o", "--output", type=Path, default=PROJECT / "dist", metavar="DIR", help="by default, dist")
options = parser.parse_args()

if not shutil.which("micromamba"):
    parser.error("micromamba is not on PATH. It fetches Python for Windows from conda-forge.")
for edition in [options.edition] if options.edition else EDITIONS:
    archive = build(edition, options.output)
    print(f"{archive} ({archive.stat().st_size / 1e6:.0f} MB)")
