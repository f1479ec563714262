"""What the bundle leaves out: files that never run, and parts of libraries that Mingjian's code does not name."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from bundle.runtime import LIBRARIES, OWN_PACKAGES

_STANDARD_TOOLS = (
    "DLLs/*test*.pyd DLLs/xx*.pyd DLLs/_tkinter.pyd DLLs/_msi.pyd DLLs/*.ico Lib/ensurepip Lib/idlelib Lib/lib2to3 "
    "Lib/msilib Lib/pydoc_data Lib/test Lib/tkinter Lib/turtle.py Lib/turtledemo Lib/venv"
)
# These files serve compilers, debuggers and type checkers.
_BUILD_SUFFIXES = ".a .c .cc .cmake .cpp .cuh .f .f90 .h .hpp .lib .pdb .pxd .pxi .pyi .pyx .tp"
_NEVER_RUN = (
    "bin etc share *.pth **/tests **/meson.build **/py.typed */labextension */nbextension */.agents "
    "**/*.exe "
    # The licences are gathered in one file, and direct_url.json names a folder on the builder's computer.
    "*.dist-info/licenses *.dist-info/sboms *.dist-info/RECORD *.dist-info/direct_url.json *.dist-info/uv_*.json"
)
# A part is left out only while nothing in Mingjian's source matches its expression.
_OPTIONAL_PARTS = {
    r"pydeck|st\.map\b": "pydeck pydeck-* streamlit/static/static/js/DeckGlJsonChart.*",
    r"altair|\b(area|bar|line|scatter|vega_lite)_chart\b": "altair altair-*",
    r"watchdog": "watchdog watchdog-*",
    r"pyarrow.*flight": "pyarrow/*flight*",
    r"substrait": "pyarrow/*substrait*",
    r"S3FileSystem": "pyarrow/*s3*",
    r"sqlite_extra": "apsw/sqlite_extra_binaries",
    r"jieba.*(analyse|posseg|paddle)": "jieba/analyse jieba/posseg jieba/lac_small",
    r"(?i)\bavif\b": "PIL/_avif.*",
    r"FigureWidget": "plotly/package_data/widgetbundle.js",
    # Streamlit brings its own plotly.js. This copy goes only into exported pages.
    r"plotlyjs|(write|to)_(html|image)|plotly.*offline": "plotly/package_data/plotly.min.js",
    r"sklearn.*datasets": "sklearn/datasets/data sklearn/datasets/images",
}
_LOCALES = re.compile(r"(root|en|en_US|en_US_POSIX|zh.*)\.dat")


def prune(python: Path) -> None:
    """Remove all that from a bundle's Python."""
    libraries = python / LIBRARIES
    own = [libraries / name for name in OWN_PACKAGES]
    source = "\n".join(path.read_text(encoding="utf-8") for package in own for path in package.rglob("*.py"))
    patterns = " ".join([_NEVER_RUN, *_unused_parts(source)]).split()
    suffixes = set(_BUILD_SUFFIXES.split())
    unneeded = [
        *(path for pattern in _STANDARD_TOOLS.split() for path in python.glob(pattern)),
        *(path for pattern in patterns for path in libraries.glob(pattern)),
        *(path for path in libraries.rglob("*") if path.suffix in suffixes and path.is_file()),
        *(path for path in libraries.glob("babel/locale-data/*.dat") if not _LOCALES.fullmatch(path.name)),
    ]
    _remove(path for path in unneeded if set(own).isdisjoint(path.parents))


def _unused_parts(source: str) -> list[str]:
    """Patterns for the optional parts that this source code does not name."""
    return [patterns for expression, patterns in _OPTIONAL_PARTS.items() if not re.search(expression, source)]


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
