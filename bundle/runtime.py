"""A Python for Windows that runs from any folder, with Mingjian and its libraries in it."""

import shutil
import subprocess
from pathlib import Path
from typing import Literal

from bundle import PROJECT
from pipelines.installation import BUNDLE_INSTALLER

PYTHON = "3.12"
LIBRARIES = Path("Lib", "site-packages")
OWN_PACKAGES = ("assets", "dashboard", "pipelines")

# What the standard library's extensions link to. Windows 10 has the C runtime itself, but not always the C++ one.
_LINKED = ("ffi-*.dll", "libbz2.dll", "libcrypto-*.dll", "libexpat.dll", "liblzma.dll", "libssl-*.dll", "sqlite3.dll")
_BESIDE_PYTHON = ("python.exe", "python3*.dll", "zlib.dll", "msvcp140*.dll", "vcomp140.dll", "vcruntime140*.dll")
# torch reads its own source as it runs.
_KEEP_SOURCE = (*OWN_PACKAGES, "torch")


def fetch(prefix: Path, system: Literal["linux", "windows"], *packages: str) -> None:
    """Unpack conda-forge's packages into a new folder."""
    platform = ["--platform", "win-64"] if system == "windows" else []
    _run("micromamba", "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", *platform, *packages)


def copy_interpreter(prefix: Path, python: Path) -> None:
    """Take Python and its standard library from a conda folder, laid out so that it needs no PATH."""
    shutil.copytree(prefix / "Lib", python / "Lib", ignore=shutil.ignore_patterns("site-packages", "__pycache__"))
    shutil.copytree(prefix / "DLLs", python / "DLLs")
    for source, target, patterns in (
        (prefix, python, _BESIDE_PYTHON),
        (prefix / "Library" / "bin", python / "DLLs", _LINKED),
    ):
        for path in (path for pattern in patterns for path in source.glob(pattern)):
            shutil.copy(path, target)
    # With this file Python ignores the registry, its environment variables and the working folder.
    search_path = python / f"python{PYTHON.replace('.', '')}._pth"
    search_path.write_text("DLLs\nLib\nLib\\site-packages\n", encoding="ascii", newline="\r\n")


def install_project(tools: Path, python: Path, extras: list[str]) -> None:
    """Install Mingjian and Windows wheels of what pyproject.toml and constraints.txt ask for."""
    _run(
        *(tools / "bin" / "uv", "pip", "install", "--quiet", "--link-mode", "copy"),
        *("--python", tools / "bin" / "python", "--python-platform", "x86_64-pc-windows-msvc"),
        *("--target", python / LIBRARIES, "--constraint", "constraints.txt"),
        # uv would reuse its last build of the project until pyproject.toml changed.
        *("--refresh-package", "mingjian", f".[{','.join(extras)}]"),
    )
    (record,) = (python / LIBRARIES).glob("mingjian-*.dist-info")
    (record / "INSTALLER").write_text(BUNDLE_INSTALLER, encoding="ascii")


def compile_sources(tools: Path, python: Path) -> None:
    """Replace source with bytecode, so that the first start is quick and nothing is written to the bundle's folder."""
    sources = set(python.rglob("*.py"))
    kept = {path for name in _KEEP_SOURCE for path in (python / LIBRARIES / name).rglob("*.py")}
    # Hashes, because unzipping changes a file's time.
    compiler = (tools / "bin" / "python", "-Wignore", "-m", "compileall", "-q", "--invalidation-mode", "checked-hash")
    for paths, layout in ((kept, []), (sources - kept, ["-b"])):
        _run(*compiler, *layout, "-s", python, "-i", "-", lines=sorted(map(str, paths)))
    for path in sources - kept:
        path.unlink()


def _run(*command: str | Path, lines: list[str] | None = None) -> None:
    subprocess.run(command, input="\n".join(lines or []), text=True, cwd=PROJECT, check=True)
