"""The file: formats, crashes, backups and the password."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.drills.model import DrillModel
from pipelines.errors import UserError
from pipelines.office import actions, files, models, records, safekeeping, settings
from pipelines.office.access import Office
from pipelines.office.store.keys import PasswordNeeded
from pipelines.office.store.workspace import FileWorkspace
from pipelines.risk.model import RiskModel
from tests.helpers import FIXTURES, ROOT
from tests.office.helpers import Model, assess, backup_of, on_disk, restore, titles

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and limits")
FORMAT_1 = FIXTURES / "v1" / "backup.sqlite3"
PASSWORD = "correct horse"
PRELUDE = """
import os, pathlib, sys, time
from pipelines.errors import UserError
from pipelines.office.store.workspace import FileWorkspace
from pipelines.office.access import Office
from tests.office.helpers import assess
folder = pathlib.Path(sys.argv[1])
def stop(*given):
    print("stopped", flush=True)
    time.sleep(60)
"""


def child(folder, code):
    return subprocess.Popen(
        [sys.executable, "-c", PRELUDE + code, str(folder)], stdout=subprocess.PIPE, text=True, cwd=ROOT
    )


def killed_at_its_stop(folder, code):
    with child(folder, code) as process:
        assert process.stdout.readline() == "stopped\n"
        process.kill()


def reopened(folder, password=PASSWORD):
    return Office(FileWorkspace(folder, lambda: password))


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old").mkdir()
    return shutil.copy(FORMAT_1, tmp_path / "old" / "workspace.sqlite3").parent


def assert_is_the_format_1_office(office):
    with closing(sqlite3.connect(f"{FORMAT_1.as_uri()}?mode=ro", uri=True)) as database:
        query = "SELECT id, subject, day, model_version, result, score, override, reason, author, basis FROM records"
        expected = database.execute(f"{query} ORDER BY day").fetchall()
    found = records.select(office)
    reasons = [record.decision.reason if record.decision else "" for record in found]
    assert [
        (r.id, r.title, str(r.day), r.model, r.result, r.score, r.override, reason, r.author, r.basis)
        for r, reason in zip(found, reasons, strict=True)
    ] == expected
    assert [len(records.history(office, record)) for record in found] == [2, 2, 1, 1, 1, 1, 1, 1, 1]
    assert [(a.drill, a.action, a.owner, str(a.deadline), a.status) for a in actions.actions(office)] == [
        ("模拟演练", "增设指示牌", "后勤", "2026-12-01", "doing")
    ]
    assert {frozenset(one.names) for one in models.versions(office)} == set(
        map(frozenset, [["去年", "县局"], [], ["标准"]])
    )
    assert len(models.load(office, RiskModel, models.in_use(office, "risk")).tree.leaves) == 4
    assert models.load(office, RiskModel, found[0].model).version == found[0].model
    assert models.load(office, DrillModel, found[-1].model).version == models.in_use(office, "drills")
    assert "赵某甲" in files.read(office, files.kept_files(office)[0].id).decode()
    assert settings.preference(office, "language") == "zh"


def test_a_format_1_workspace_opens_whole_and_its_people_go_on(old):
    assert_is_the_format_1_office(office := reopened(old))
    assert records.record(office, assess(office, "合成00002", "钱某乙")).final == "medium"


def test_the_first_format_1_fixture_opens_whole(tmp_path):
    shutil.copy(FIXTURES / "v1" / "workspace.sqlite3", tmp_path)
    office = reopened(tmp_path)
    assert sorted((r.title, r.result, r.final) for r in records.select(office)) == [
        ("合成00001", "low", "high"),
        ("模拟演练", "中", "中"),
    ]
    assert [(a.drill, a.action, str(a.deadline)) for a in actions.actions(office)] == [
        ("模拟演练", "措施", "2027-03-01")
    ]
    assert files.read(office, files.kept_files(office)[0].id) == b"a\n1\n"


def test_a_format_1_backup_restores_whole_and_adds_nothing_to_its_own_workspace(office, old):
    assert restore(office, FORMAT_1.read_bytes()) > 0
    assert_is_the_format_1_office(office)
    assert restore(reopened(old), FORMAT_1.read_bytes()) == 0


def test_a_migration_that_is_killed_leaves_the_old_file_usable(old):
    killed_at_its_stop(
        old,
        """
from pipelines.office.store import migrations
def half_way(database):
    database.cache_flush()
    stop()
migrations.settle = half_way
FileWorkspace(folder)""",
    )
    assert (old / "workspace.sqlite3").read_bytes() != FORMAT_1.read_bytes(), "nothing had reached the file"
    with closing(sqlite3.connect(old / "workspace.sqlite3")) as database:
        assert database.execute("SELECT count(subject), user_version FROM records, pragma_user_version").fetchone() == (
            9,
            1,
        )
    assert_is_the_format_1_office(reopened(old))


@posix_only
def test_only_its_owner_can_read_it(office):
    assess(office, "A1")
    folder = office.workspace.folder
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


def newer(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("spoil", "of_workspace", "of_backup"),
    [
        (newer, "newer Mingjian", "newer Mingjian"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged", "backup is cut short"),
        (
            lambda path: path.write_bytes(path.read_bytes()[:4096] + b"\xff" * 4096 + path.read_bytes()[8192:]),
            "damaged",
            "not a Mingjian backup",
        ),
        (lambda path: path.write_bytes(b"not a database" * 99), "damaged", "not a Mingjian backup"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_and_left_untouched(old, other, spoil, of_workspace, of_backup):
    spoil(path := old / "workspace.sqlite3")
    before = path.read_bytes()
    with pytest.raises(UserError, match=of_workspace):
        FileWorkspace(old)
    with pytest.raises(UserError, match=of_backup) as refusal:
        restore(other, before)
    assert "--workspace" not in str(refusal.value)
    assert path.read_bytes() == before


@pytest.fixture(scope="module")
def backups(tmp_path_factory):
    office = Office(FileWorkspace(tmp_path_factory.mktemp("source")))
    assess(office, "A1", "甲")
    return [backup_of(office), FORMAT_1.read_bytes()], Office(FileWorkspace(tmp_path_factory.mktemp("empty")))


@given(st.integers(0, 1), st.one_of(st.integers(1, 5), st.floats(0.001, 0.97)))
def test_a_backup_that_is_cut_short_anywhere_is_refused_with_its_cause(backups, which, cut):
    data, empty = backups[0][which], backups[1]
    with pytest.raises(UserError, match="cut short"):
        restore(empty, data[: -cut if isinstance(cut, int) else -1 - int(cut * len(data))])
    assert titles(empty) == []
    assert not list(empty.workspace.folder.glob("draft*"))


def test_a_backup_with_a_changed_byte_is_refused(backups):
    data, empty = bytearray(backups[0][0]), backups[1]
    data[len(data) // 2] ^= 1
    with pytest.raises(UserError, match="damaged"):
        restore(empty, bytes(data))


def test_restoring_replaces_nothing_and_the_model_in_use_stays(office, other):
    models.adopt(office, Model(b"older"))
    record = assess(office, "A1", "甲", override="high")
    assess(other, "A1", "甲", result="medium")
    models.adopt(other, Model(b"newer"))
    assert [restore(other, backup_of(office)) for _again in range(2)] == [2, 0]
    assert models.in_use(other, "risk") == Model(b"newer").version
    assert (records.record(other, record).result, records.record(other, record).final) == ("medium", "high")


def test_a_kill_in_the_middle_of_a_write_loses_only_that_write(office):
    assess(office, "before")
    size = office.workspace.path.stat().st_size
    code = """
office = Office(FileWorkspace(folder))
with office.writing() as database:
    assess(office, "half", basis="x" * 500_000)
    database.cache_flush()
    stop()"""
    killed_at_its_stop(office.workspace.folder, code)
    assert office.workspace.path.stat().st_size > size, "the half-done write had not reached the file"
    assert titles(reopened(office.workspace.folder)) == ["BEFORE"]


@pytest.mark.parametrize("delay", [0.01, 0.09])
def test_a_kill_at_any_moment_keeps_every_write_that_was_confirmed(office, delay):
    code = """
office = Office(FileWorkspace(folder))
for number in range(10**6):
    print(assess(office, f"A{number}", override="high"), flush=True)"""
    with child(office.workspace.folder, code) as process:
        process.stdout.readline()
        time.sleep(delay)
        process.kill()
        confirmed = 1 + len(process.stdout.readlines())
    office = reopened(office.workspace.folder)
    assert len(titles(office)) == len(titles(office, final="high")) in (confirmed, confirmed + 1)


@posix_only
def test_a_full_disk_gives_a_message_and_changes_nothing(office):
    assess(office, "before")
    code = """
import resource
office = Office(FileWorkspace(folder))
resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))
try:
    assess(office, "big", basis="x" * 900_000)
except UserError as error:
    print(error)
assess(office, "after")"""
    with child(office.workspace.folder, code) as process:
        assert "the disk has room" in process.stdout.read()
    assert titles(office) == ["AFTER", "BEFORE"]


def test_tabs_and_programs_that_write_at_once_lose_nothing(office):
    code = "office = Office(FileWorkspace(folder))\nfor i in range(25): assess(office, f'p{i}')"
    with child(office.workspace.folder, code), ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: assess(office, f"t{i}"), range(60)))
    assert len(titles(office)) == 85


def names_in(data):
    return [name for name in ("赵某甲", "合成0000", "新线索", "机密") if name.encode() in data]


def test_a_format_1_workspace_can_be_protected_and_then_shows_no_name_anywhere(old):
    office = reopened(old)
    with office.workspace.path.open("rb") as plain_file:
        assert names_in(on_disk(old))
        recovery_key = safekeeping.protect(office, PASSWORD)
        assert plain_file.read() == b""
    assert_is_the_format_1_office(reopened(old))
    with office.writing() as database:
        assess(office, "A1", "机密", override="high")
        database.cache_flush()
        assert (old / "workspace.sqlite3-journal").stat().st_size > 4096
        assert names_in(on_disk(old)) == []
    assert names_in(on_disk(old) + backup_of(office, encrypted=True)) == []
    for wrong in ("wrong horse", recovery_key[:-1], recovery_key[::-1].replace("-", "")):
        with pytest.raises(PasswordNeeded):
            reopened(old, wrong)
    (old / "workspace.key").unlink()
    assert "A1 机密" in titles(reopened(old, recovery_key.lower()))


def test_changing_the_password_keeps_the_recovery_key(office):
    recovery_key = safekeeping.protect(office, PASSWORD)
    with pytest.raises(PasswordNeeded):
        safekeeping.change_password(office, "wrong horse", "another one")
    with pytest.raises(UserError, match="at least 8"):
        safekeeping.change_password(office, PASSWORD, "short")
    safekeeping.change_password(office, recovery_key, "新的密码 ｘｙｚ")
    with pytest.raises(PasswordNeeded):
        reopened(office.workspace.folder)
    assert safekeeping.recovery_key(reopened(office.workspace.folder, "新的密码 xyz"), "新的密码 xyz") == recovery_key


@pytest.mark.parametrize(
    "step",
    [
        "FileWorkspace.copy_into",
        "FileWorkspace._wipe_journal",
        "pathlib.Path.replace",
        "FileWorkspace._drop_plain_copy",
    ],
)
def test_a_kill_while_the_password_is_turned_on_loses_nothing(old, step):
    code = f"""
from pipelines.office import safekeeping
office, real = Office(FileWorkspace(folder)), {step}
{step} = lambda *given: real(*given) if str(given[-1]).endswith(".key") else stop()
safekeeping.protect(office, {PASSWORD!r})"""
    killed_at_its_stop(old, code)
    assert_is_the_format_1_office(office := reopened(old))
    if not office.workspace.key:
        safekeeping.protect(office, PASSWORD)
    assert_is_the_format_1_office(reopened(old))
    assert names_in(on_disk(old)) == []


def test_a_kill_while_the_password_is_changed_leaves_the_old_one(old):
    safekeeping.protect(reopened(old), PASSWORD)
    code = f"""
workspace = FileWorkspace(folder, lambda: {PASSWORD!r})
os.fsync = stop
workspace.change_password({PASSWORD!r}, "another one")"""
    killed_at_its_stop(old, code)
    assert_is_the_format_1_office(reopened(old))


def test_an_encrypted_backup_needs_its_password_or_the_recovery_key(office, other):
    assess(office, "A1", "机密")
    own = backup_of(office, encrypted=True, password="for the stick")
    assert names_in(own) == []
    for password in ((), ("wrong horse",)):
        with pytest.raises(PasswordNeeded):
            restore(other, own, *password)
    with pytest.raises(UserError, match="cut short"):
        restore(other, own[:-100], "for the stick")
    assert restore(other, own, "for the stick") == 2
    recovery_key = safekeeping.protect(office, PASSWORD)
    assess(office, "A2")
    assert [restore(other, backup_of(office, encrypted=True), given) for given in (recovery_key, PASSWORD)] == [1, 0]
    assert restore(office, backup_of(office, encrypted=True)) == restore(office, backup_of(other)) == 0


def test_the_plain_copy_that_a_killed_restore_leaves_is_wiped_at_the_next_opening(office):
    safekeeping.protect(office, PASSWORD)
    code = f"""
from pipelines.office.store import backups
backups.migrate = stop
backups.restore_backup(FileWorkspace(folder, lambda: {PASSWORD!r}), open({str(FORMAT_1)!r}, "rb"))"""
    with child(folder := office.workspace.folder, code) as process:
        process.stdout.readline()
        assert names_in(on_disk(reopened(folder).workspace.folder)), "a restore that is running keeps its copy"
        process.kill()
    assert names_in(on_disk(reopened(folder).workspace.folder)) == []
