import json
import tomllib

import pytest

from pipelines import installation
from tests.helpers import ROOT

WINDOWS_PYTHON = r"D:\明鉴 程序\python.exe"


@pytest.mark.parametrize(
    ("system", "processor", "python", "installer", "line"),
    [
        ("linux", "x86_64", "/my env/python", "pip", "'/my env/python' -m pip install 'torch>=2.13'"),
        ("darwin", "arm64", "/env/python", "uv", "uv pip install --python /env/python 'torch>=2.13'"),
        ("darwin", "x86_64", "/env/python", "pip", None),
        ("win32", "AMD64", WINDOWS_PYTHON, "pip", f'"{WINDOWS_PYTHON}" -m pip install "torch>=2.13"'),
        ("win32", "AMD64", WINDOWS_PYTHON, installation.BUNDLE_INSTALLER, None),
    ],
)
def test_the_line_that_adds_torch_to_an_installed_wheel(monkeypatch, system, processor, python, installer, line):
    with monkeypatch.context() as patch:
        patch.setattr(installation, "_recorded", {"INSTALLER": installer}.get)
        patch.setattr("platform.machine", lambda: processor)
        patch.setattr("sys.executable", python)
        patch.setattr("sys.platform", system)
        found = installation.neural_command()
    assert found == line


def test_a_clone_gets_the_tested_version_while_it_is_there(monkeypatch, tmp_path):
    constraints = tmp_path / "明鉴 源码" / "constraints.txt"
    origin = json.dumps({"url": constraints.parent.as_uri(), "dir_info": {}})
    monkeypatch.setattr(installation, "_recorded", {"direct_url.json": origin}.get)
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    assert "constraints.txt" not in installation.neural_command()
    constraints.parent.mkdir()
    constraints.touch()
    assert str(constraints) in installation.neural_command()


def test_the_line_asks_for_what_the_extra_holds():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extra = [requirement.partition(";")[0].strip() for requirement in project["optional-dependencies"]["neural"]]
    assert extra == [installation.NEURAL_REQUIREMENT]
