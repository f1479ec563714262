"""One text with the name, version and licence of everything that the bundle is made from."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from bundle import PROJECT

_NOTICE = re.compile(r"(?i)(.*[-_.])?(licen[cs]es?|copying|notices?)([-_.].*)?")
_NOT_TEXT = {".py", ".pyi", ".docx", ".rtf"}
_STANDARD_TEXTS = Path("/usr/share/common-licenses")
# conda installs these beside Python, and the bundle takes nothing from them.
_NOT_SHIPPED = {"ca-certificates", "packaging", "pip", "setuptools", "tk", "tzdata", "ucrt", "vc", "wheel"}
_GRAPHVIZ_NOTE = """\
pygraphviz's wheel carries Graphviz and the libraries that Graphviz uses, as unchanged DLLs that you may replace, in
python\\Lib\\site-packages\\pygraphviz.libs. Among them GLib, Pango, cairo, FriBidi, GTS, libiconv and libintl are under
the GNU Lesser (or Library) General Public License, whose text follows. Graphviz's source is at https://graphviz.org."""


@dataclass(frozen=True)
class Component:
    """A program or library, and the licence texts that come with it."""

    title: str
    texts: list[str]


def collect(conda_prefix: Path, libraries: Path) -> str:
    """The licences of Python and its DLLs, from their conda folder, and of the installed libraries."""
    wheels = sorted(metadata.distributions(path=[str(libraries)]), key=lambda wheel: wheel.name.lower())
    components = [*_conda_components(conda_prefix), *map(wheel_component, wheels)]
    components.append(Component("Libraries used by Graphviz", [_GRAPHVIZ_NOTE, _read(_STANDARD_TEXTS / "LGPL-2.1")]))
    parts = ["本安装包含有以下软件，各自的许可证附后。\nThis bundle is made from the following. Each licence follows."]
    parts.append("\n".join(component.title for component in components))
    for component in components:
        parts += [f"{'=' * 100}\n{component.title}\n{'=' * 100}", *dict.fromkeys(component.texts)]
    return "\n\n".join(parts) + "\n"


def wheel_component(wheel: metadata.Distribution) -> Component:
    """Every licence file in a wheel or, if it has none, the standard text of the licence that it declares."""
    title = f"{wheel.name} {wheel.version} (https://pypi.org/project/{wheel.name}/)"
    if wheel.name == "mingjian":
        card = _read(PROJECT / "assets" / "charges" / "model-card.md")
        return Component(f"Mingjian {wheel.version}", [_read(PROJECT / "LICENSE"), card])
    files = [file for file in wheel.files or [] if file.suffix.lower() not in _NOT_TEXT]
    declared = [file for file in files if file.parts[0].endswith(".dist-info") and any(map(_is_notice, file.parts))]
    vendored = [file for file in files if _is_notice(file.name)]
    texts = [_read(Path(file.locate())) for file in (*declared, *vendored)]
    return Component(title, texts if declared else [_standard_text(wheel), *texts])


def _standard_text(wheel: metadata.Distribution) -> str:
    def fields(*names: str) -> list[str]:
        return [value for name in names for value in wheel.metadata.get_all(name, [])]

    declared = " ".join(fields("License-Expression", "License", "Classifier"))
    authors = [*fields("Author", "Author-email"), f"the authors of {wheel.name}"]
    if re.search(r"\bMIT\b", declared):
        terms = _read(PROJECT / "LICENSE")
        return f"MIT License\n\nCopyright (c) {authors[0]}\n\n{terms[terms.index('Permission') :]}"
    if "Apache" in declared:
        return f"Copyright (c) {authors[0]}\n\n{_read(_STANDARD_TEXTS / 'Apache-2.0')}"
    raise LookupError(f"{wheel.name} has no licence file, and no standard text is known for what it declares.")


def _conda_components(prefix: Path) -> Iterator[Component]:
    for path in sorted((prefix / "conda-meta").glob("*.json")):
        package = json.loads(path.read_text(encoding="utf-8"))
        if package["name"] not in _NOT_SHIPPED:
            files = sorted(Path(package["extracted_package_dir"], "info", "licenses").rglob("*"))
            texts = [_read(file) for file in files if file.is_file() and file.suffix.lower() not in _NOT_TEXT]
            yield Component(f"{package['name']} {package['version']}", [f"Licence: {package['license']}", *texts])


def _is_notice(name: str) -> bool:
    return bool(_NOTICE.fullmatch(name))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace").strip("\n")
