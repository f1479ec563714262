"""Build both editions of the Windows bundle, and use them under Wine from Chinese-named folders.

MINGJIAN_BUNDLES names a folder of zip files to test instead of building new ones.
"""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bundle.assembly import EDITIONS, LICENCES, START, archive_name, build
from bundle.runtime import LIBRARIES, OWN_PACKAGES
from pipelines.charges.samples import SAMPLE
from pipelines.drills.sample import sample_drills
from pipelines.i18n import _, in_language
from pipelines.risk.sample import POSITIVE, TARGET, sample_roster
from pipelines.tables import read_table
from pipelines.tables.write import save
from tests.browser.conftest import browser, visit  # noqa: F401
from tests.helpers import FIXTURES, word_text
from tests.integration.wine import Bundle, Computer, wait_for

THEFT = "被告人张某趁被害人熟睡，翻窗入室，窃取现金2600元和一台电脑。"
# Wine has many more DLLs than these, such as the C++ runtime, which a new Windows 10 lacks.
IN_WINDOWS_10 = re.compile(
    "api-ms-win-.*|advapi32|bcrypt|bcryptprimitives|crypt32|dbghelp|dnsapi|dwrite|gdi32|imagehlp|iphlpapi|kernel32|"
    "msimg32|msvcrt|ncrypt|ntdll|ole32|oleaut32|propsys|psapi|rpcrt4|secur32|shell32|shlwapi|user32|userenv|usp10|"
    "version|webservices|winhttp|winmm|wintrust|ws2_32|wsock32"
)
NOT_ON_WINDOWS = {"_typeshed", "fcntl", "grp", "pwd", "resource", "termios"}


@pytest.fixture(scope="module")
def computer(tmp_path_factory):
    computer = Computer(tmp_path_factory.mktemp("windows"))
    yield computer
    computer.switch_off()
    shutil.rmtree(computer.folder)


@pytest.fixture(scope="module")
def bundles(computer):
    built = os.environ.get("MINGJIAN_BUNDLES")
    archives = {name: Path(built, archive_name(name)) if built else build(name, computer.folder) for name in EDITIONS}
    return {name: Bundle(computer, archive, f"办公 软件 ({name})") for name, archive in archives.items()}


@pytest.fixture(params=EDITIONS)
def bundle(bundles, request):
    return bundles[request.param]


@pytest.fixture
def light(bundles):
    return bundles["light"]


def test_a_new_windows_lacks_no_dll(bundle):
    with zipfile.ZipFile(bundle.archive) as archive:
        shipped = {Path(name).stem.lower() for name in archive.namelist() if name.lower().endswith(".dll")}
    programs = [
        path.relative_to(bundle.folder) for path in bundle.as_unzipped if path.suffix in (".dll", ".exe", ".pyd")
    ]
    headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", *programs], cwd=bundle.folder).lower()
    linked = {name.decode() for name in re.findall(rb"dll name: (.+)\.dll", headers)}
    assert "python312" in linked
    assert {name for name in linked - shipped if not IN_WINDOWS_10.fullmatch(name)} == set()


def test_paths_leave_room_for_the_users_folder(bundle):
    with zipfile.ZipFile(bundle.archive) as archive:
        assert max(map(len, archive.namelist())) <= 260 - 100


def test_every_library_has_its_licence(bundle):
    text = (bundle.folder / LICENCES).read_text(encoding="utf-8-sig")
    sections = re.split(r"={100}\n(.*)\n={100}\n", text)[1:]
    titles = [re.sub(r"[-_.]", "_", title.split()[0]).lower() for title in sections[::2]]
    lengths = dict(zip(titles, map(len, sections[1::2]), strict=True))
    wheels = [path.name.split("-")[0].lower() for path in (bundle.folder / "python" / LIBRARIES).glob("*.dist-info")]
    assert {"mingjian", "streamlit", "jieba"} < set(wheels)
    assert [name for name in ("python", "openssl", "vc14_runtime", *wheels) if lengths.get(name, 0) < 150] == []


def test_pruning_breaks_no_import_in_our_code(bundle):
    libraries, statements = bundle.folder / "python" / LIBRARIES, set()
    has_torch = (libraries / "torch").exists()
    for path in (path for package in OWN_PACKAGES for path in (libraries / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                statement = ast.unparse(node)
                absent = NOT_ON_WINDOWS if has_torch else {*NOT_ON_WINDOWS, "torch", "neural"}
                if absent.isdisjoint(re.findall(r"\w+", statement)):
                    statements.add(statement)
    assert has_torch == ("neural" in bundle.archive.name)
    assert len(statements) > 100
    drawing = "print(pygraphviz.AGraph({'年龄': ['高']}).draw(format='svg', prog='dot').decode())"
    assert ">年龄</text>" in bundle.python("\n".join([*map("exec({!r})".format, sorted(statements)), drawing]))


def test_risk_commands(light, computer):
    save(sample_roster(600), computer.documents / "往年名册.xlsx")
    save(sample_roster(40, seed=9), computer.documents / "今年名册.csv")
    assert json.loads(light.mingjian("inspect 往年名册.xlsx --json")[0])["rows"] == 600
    light.mingjian("impute 往年名册.xlsx -o 补全.xlsx")
    assert len(read_table(computer.documents / "补全.xlsx").frame) == 600
    light.mingjian(
        f"risk train 往年名册.xlsx --target {TARGET} --positive {POSITIVE} -o 风险.mingjian --report 报告.docx"
    )
    assert "风险" in word_text((computer.documents / "报告.docx").read_bytes())

    light.mingjian("risk score 风险.mingjian 今年名册.csv -o 结果.jsonl")
    on_linux = [sys.executable, "-m", "dashboard", "risk", "score"]
    model, roster, expected = (computer.documents / name for name in ("风险.mingjian", "今年名册.csv", "linux.jsonl"))
    subprocess.run([*on_linux, model, roster, "-o", expected], check=True)
    probabilities = [row["probability"] for row in rows(computer.documents / "结果.jsonl")]
    assert len(set(probabilities)) > 3
    assert probabilities == pytest.approx([row["probability"] for row in rows(expected)])


def test_drill_commands(light, computer):
    drills = sample_drills(60)
    save(drills, computer.documents / "演练.xlsx")
    light.mingjian(f"drill train 演练.xlsx --target {drills.columns[-1]} -o 演练.mingjian")
    light.mingjian("drill grade 演练.mingjian 演练.xlsx -o 等级.jsonl")
    grades = [row["grade"] for row in rows(computer.documents / "等级.jsonl")]
    assert (drills.iloc[:, -1] == grades).mean() > 0.6


def test_charge_commands(bundle, computer):
    assert "盗窃罪" in bundle.mingjian(f"charge predict --text {THEFT}")[0]
    shutil.copy(SAMPLE, computer.documents / "案例.csv")
    has_torch = "neural" in bundle.archive.name
    for method in ("mlp", "attention") if has_torch else ("linear",):
        bundle.mingjian(f"charge train 案例.csv --method {method} -o {method}.mingjian")
        assert "盗窃" in bundle.mingjian(f"charge predict --model {method}.mingjian --text {THEFT}")[0]


def test_the_light_edition_points_to_the_other_and_not_to_pip(light, computer):
    shutil.copy(SAMPLE, computer.documents / "案例.csv")
    _output, refusal = light.mingjian("charge train 案例.csv --method mlp -o 没有.mingjian", status=1)
    assert "neural" in refusal
    assert "pip" not in refusal


@pytest.mark.parametrize(("code_page", "encoding"), [(936, "gbk"), (65001, "utf-8")])
def test_a_pipe_is_written_in_the_consoles_code_page_as_powershell_reads_it(light, computer, code_page, encoding):
    (computer.documents / "生僻字.csv").write_text("𠮷祥,年龄\n甲,30\n乙,41\n", encoding="utf-8")

    def piped(*words):
        in_a_console = f"import ctypes, runpy; ctypes.windll.kernel32.SetConsoleOutputCP({code_page}); "
        program = in_a_console + "runpy.run_module('dashboard')"
        reader = (
            "import subprocess, sys\n"
            f"command = [sys.executable, '-c', {program!r}, *{words!r}]\n"
            "print(subprocess.check_output(command, creationflags=subprocess.CREATE_NO_WINDOW).hex())"
        )
        return bytes.fromhex(light.python(reader))

    assert "年龄" in piped("inspect", "生僻字.csv").decode(encoding)
    columns = json.loads(piped("inspect", "生僻字.csv", "--json").decode("ascii"))["columns"]
    assert [column["name"] for column in columns] == ["𠮷祥", "年龄"]


def test_starting_from_inside_the_zip_file_says_to_unzip_it(light, computer):
    alone = shutil.copy(light.folder / START, computer.documents)
    script = computer.windows_path(Path(alone))
    output, _errors = computer.run("cmd", "/c", "call", script, status=1, stdin=subprocess.DEVNULL)
    assert "解压" in output
    assert "Unzip" in output


def test_a_double_click_opens_each_jobs_sample_and_its_downloads(light, visit, tmp_path):  # noqa: F811
    with light.serving(tmp_path / "log") as address, in_language("zh"):
        visitor = visit(address, "zh-CN")
        expect(visitor.page.locator("h1")).to_contain_text("明鉴")
        pages = visitor.page.get_by_test_id("stSidebarNav").get_by_role("link")
        for job in range(3):
            visitor.click(_("Try the sample"), job)
            expect(visitor.page.locator("h1")).not_to_have_text("明鉴")
            expect(visitor.page.get_by_test_id("stException")).to_have_count(0)
            pages.first.click()
            visitor.settle()

        downloads, icon = [], visitor.page.get_by_text("download", exact=True)
        for page in pages.all():
            page.click()
            visitor.settle()
            expect(visitor.page.get_by_test_id("stException")).to_have_count(0)
            for button in visitor.main.locator(".stButton button:visible:enabled").filter(has=icon).all()[:1]:
                with visitor.page.expect_download() as download:
                    button.click()
                downloads.append(Path(download.value.path()).read_bytes())
                visitor.settle()
        assert downloads
        assert all(downloads)


def test_a_second_double_click_opens_the_running_copy(light, computer, tmp_path):
    with light.serving(tmp_path / "first"):
        opened = computer.opened_addresses()
        assert light.double_click(tmp_path / "second").wait(timeout=60) == 0
        wait_for(lambda: computer.opened_addresses() == [*opened, opened[-1]], computer.opened_addresses, seconds=30)


def test_another_bundle_keeps_the_workspace_and_its_key(bundles, computer, visit, tmp_path):  # noqa: F811
    shutil.rmtree(computer.workspace, ignore_errors=True)
    computer.workspace.mkdir()
    shutil.copy(FIXTURES / "v1" / "workspace.sqlite3", computer.workspace)
    keys = set()
    for name, bundle in bundles.items():
        with bundle.serving(tmp_path / name) as address:
            visit(address)
        keys.add(address.split("key=")[1])
        bundle.mingjian(f"records export -o {name}.jsonl")
    assert len(keys) == 1
    assert rows(computer.documents / "light.jsonl") == rows(computer.documents / "neural.jsonl") != []


def test_a_workspace_is_protected_backed_up_and_restored(light, computer, monkeypatch):
    monkeypatch.setitem(computer.environment, "MINGJIAN_PASSWORD", "一个很长的密码 123")
    (computer.documents / "旧的").mkdir()
    workspace = Path(shutil.copy(FIXTURES / "v1" / "workspace.sqlite3", computer.documents / "旧的"))
    light.mingjian("records export -o 之前.jsonl --workspace 旧的")
    light.mingjian("records protect --workspace 旧的")
    light.mingjian("records backup -o 备份 --workspace 旧的")
    assert all(b"CREATE TABLE" not in path.read_bytes() for path in (workspace, computer.documents / "备份"))
    light.mingjian("records restore 备份 --workspace 新的")
    light.mingjian("records export -o 之后.jsonl --workspace 新的")
    assert rows(computer.documents / "之后.jsonl") == rows(computer.documents / "之前.jsonl") != []


def test_nothing_was_written_to_the_bundles_folder(bundle):
    bundle.mingjian("--help")
    assert bundle.contents() == bundle.as_unzipped


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
