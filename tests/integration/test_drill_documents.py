import shutil
import subprocess

import pytest

from pipelines.i18n import in_language
from tests.drills.helpers import documents

EXPECTED = {
    "report.docx": (4, ["应急演练评估报告", "演练时间线", "<b>清理楼道</b>", "总指挥签字"]),
    "summary.docx": (3, ["应急演练情况汇总", "反复出现的问题", "已逾期"]),
    "summary.xlsx": (20, ["其他单位平均分", "模拟学校3", "下次演练期限"]),
    "sheet.docx": (1, ["□符合", "一票否决"]),
    "sheet.xlsx": (1, ["应急演练评估表", "伤亡人数"]),
}


@pytest.mark.skipif(not (shutil.which("soffice") and shutil.which("pdftotext")), reason="needs LibreOffice and Poppler")
def test_libreoffice_renders_every_drill_document(tmp_path):
    with in_language("zh"):
        made = documents()
    paths = {name: tmp_path / f"{name.replace('.', '-')}{name[-5:]}" for name in made}
    for name, path in paths.items():
        path.write_bytes(made[name])
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "pdf", *paths.values()], cwd=tmp_path, check=True)
    for name, (most_pages, parts) in EXPECTED.items():
        pdf = paths[name].with_suffix(".pdf")
        text = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, encoding="utf-8", check=True).stdout
        assert text.count("\f") <= most_pages, name
        assert [part for part in parts if part not in "".join(text.split())] == [], name
        assert "###" not in text, name
