import json
import shutil

import pytest
from typer.testing import CliRunner

from pipelines.cli.app import build
from pipelines.errors import UserError
from pipelines.office.store.workspace import exclusive_use
from pipelines.tables import read_table
from tests.helpers import FIXTURES

FORMAT_1 = FIXTURES / "v1" / "backup.sqlite3"


@pytest.fixture
def records(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, workspace="w", password=None, **env):
        given = ["records", *map(str, arguments), "--workspace", workspace]
        return CliRunner().invoke(build(), given, env={"MINGJIAN_PASSWORD": password} | env, catch_exceptions=False)

    run("restore", FORMAT_1)
    return run


def exported(records, tmp_path, **options):
    records("export", "-o", "out.jsonl", **options)
    return [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()]


def test_an_export_has_every_record_in_each_format(records, tmp_path):
    drill = exported(records, tmp_path)[0]
    assert (drill["result"], drill["final"], drill["reason"]) == ("中", "良", "当天暴雨")
    assert drill["actions"] == [
        {"problem": "", "action": "增设指示牌", "owner": "后勤", "deadline": "2026-12-01", "status": "doing"}
    ]
    for name in ("out.csv", "out.xlsx"):
        assert "9 rows" in records("export", "-o", name).stdout
        assert len(read_table(tmp_path / name)) == 9


def test_a_protected_workspace_and_its_backup_take_the_password_or_the_recovery_key(records, tmp_path):
    before = exported(records, tmp_path)
    with exclusive_use(tmp_path / "w"), pytest.raises(UserError, match="is running"):
        records("protect", password="correct horse")
    key = records("protect", password="correct horse").stdout.strip()
    for wrong, cause in ((None, "MINGJIAN_PASSWORD"), ("wrong horse", "neither the password")):
        with pytest.raises(UserError, match=cause):
            records("backup", "-o", "b", password=wrong)
    assert not (tmp_path / "b").exists()
    records("protect", password=key, MINGJIAN_NEW_PASSWORD="another one")
    records("backup", "-o", "b", password="another one")
    assert "赵某甲".encode() not in (tmp_path / "b").read_bytes()
    records("restore", "b", workspace="new", password="another one")
    assert exported(records, tmp_path, workspace="new") == before


def test_mistakes_change_nothing(records, tmp_path):
    with pytest.raises(UserError, match="no workspace in"):
        records("export", "-o", "out.csv", workspace="typo")
    shutil.copy(FIXTURES / "messy" / "clean.csv", tmp_path / "roster.csv")
    for output in ("w/workspace.sqlite3", "roster.csv"):
        before = (tmp_path / output).read_bytes()
        with pytest.raises(UserError, match="is not a backup"):
            records("backup", "-o", output)
        assert (tmp_path / output).read_bytes() == before
    assert [records("backup", "-o", "b").exit_code for _again in range(2)] == [0, 0]
