"""The builder's rules, on made-up libraries. tests/integration/test_windows.py builds and runs the real bundle."""

from importlib.metadata import PathDistribution

import pytest

from bundle.licences import wheel_component
from bundle.pruning import prune
from bundle.runtime import LIBRARIES


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("source", "file", "is_kept"),
    [
        ("", "scipy/stats/tests/test_fit.py", False),
        ("", "torch/include/ATen.h", False),
        ("", "numpy/testing/__init__.py", True),
        ("", "assets/tests/template.h", True),
        ("", "babel/locale-data/zh_Hans_CN.dat", True),
        ("", "babel/locale-data/fr.dat", False),
        ("", "newcomer/data.bin", True),
        ("st.plotly_chart(figure)", "altair/__init__.py", False),
        ("column.bar_chart(counts)", "altair/__init__.py", True),
        ("import jieba", "jieba/posseg/__init__.py", False),
        ("from jieba import posseg", "jieba/posseg/__init__.py", True),
    ],
)
def test_a_part_is_pruned_only_while_our_code_has_no_use_for_it(tmp_path, source, file, is_kept):
    write(tmp_path / LIBRARIES, {"dashboard/page.py": source, file: ""})
    prune(tmp_path)
    assert (tmp_path / LIBRARIES / file).exists() == is_kept


def wheel(folder, licence, files):
    fields = f"Name: thing\nVersion: 1\nAuthor: Someone\nLicense: {licence}\n"
    write(folder, {**files, "thing-1.dist-info/METADATA": fields, "thing-1.dist-info/RECORD": "\n".join(files)})
    return PathDistribution(folder / "thing-1.dist-info")


def test_a_wheels_own_and_vendored_licences_are_all_gathered(tmp_path):
    files = {
        "thing-1.dist-info/licenses/TERMS": "own",
        "thing/zlib/COPYING.txt": "vendored",
        "thing/license.py": "code",
    }
    assert wheel_component(wheel(tmp_path, "MIT", files)).texts == ["own", "vendored"]


def test_a_wheel_with_no_licence_file_gets_the_standard_text_or_stops_the_build(tmp_path):
    (text,) = wheel_component(wheel(tmp_path, "MIT", {})).texts
    assert text.startswith("MIT License\n\nCopyright (c) Someone\n\nPermission is hereby granted")
    with pytest.raises(LookupError, match="thing has no licence file"):
        wheel_component(wheel(tmp_path, "Ask first", {}))
