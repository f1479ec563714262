"""One edition of the bundle, from an empty folder to a zip file."""

import shutil
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

from bundle import PROJECT, licences, pruning, runtime

EDITIONS = ("light", "neural")
START = "启动明鉴 Start.cmd"
COMMAND = "mingjian.cmd"
LICENCES = "许可证 Licences.txt"

_FILES = Path(__file__).parent / "files"


def archive_name(edition: str) -> str:
    """The name of an edition's zip file."""
    version = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    return f"mingjian-{version}-windows-{edition}.zip"


def build(edition: str, output: Path) -> Path:
    """Build an edition from the project as it stands, and return its zip file."""
    archive = output / archive_name(edition)
    with tempfile.TemporaryDirectory() as scratch:
        tools, windows = Path(scratch, "tools"), Path(scratch, "windows")
        # Each version and edition has its own folder, so unzipping one never mixes it with another.
        folder = Path(scratch, archive.stem.replace("mingjian-", "明鉴 ").replace("-windows-", " "))
        python = folder / "python"

        _report(edition, "fetching Python and the libraries")
        runtime.fetch(tools, "linux", f"python={runtime.PYTHON}", "uv")
        runtime.fetch(windows, "windows", f"python={runtime.PYTHON}")
        runtime.copy_interpreter(windows, python)
        runtime.install_project(tools, python, extras=[] if edition == "light" else ["neural"])

        _report(edition, "pruning and compiling")
        _write_text(folder / LICENCES, licences.collect(windows, python / runtime.LIBRARIES), "utf-8-sig")
        pruning.prune(python)
        runtime.compile_sources(tools, python)
        # Command Prompt on Chinese Windows reads a script as GBK.
        _write_text(folder / START, (_FILES / "start.cmd").read_text(encoding="utf-8"), "gb2312")
        _write_text(folder / COMMAND, (_FILES / "mingjian.cmd").read_text(encoding="utf-8"), "ascii")
        _write_text(folder / "使用说明 Read me.txt", (_FILES / "read-me.txt").read_text(encoding="utf-8"), "utf-8-sig")

        _report(edition, "compressing")
        output.mkdir(parents=True, exist_ok=True)
        shutil.move(_compress(folder, Path(scratch, archive.name)), archive)
    return archive


def _write_text(path: Path, text: str, encoding: str) -> None:
    path.write_text(text, encoding=encoding, newline="\r\n")


def _compress(folder: Path, archive: Path) -> Path:
    # File Explorer on Windows 10 opens no method stronger than Deflate.
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=9, strict_timestamps=False) as target:
        for path in sorted(folder.rglob("*")):
            if path.is_file():
                target.write(path, path.relative_to(folder.parent))
    return archive


def _report(edition: str, step: str) -> None:
    print(f"{edition}: {step}", file=sys.stderr)
