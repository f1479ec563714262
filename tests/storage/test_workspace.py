import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from pipelines.errors import UserError
from pipelines.storage.workspace import Action, Entry, Workspace

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and limits")
PRELUDE = """
import sys, pathlib
from pipelines.errors import UserError
from pipelines.storage.workspace import Entry, Workspace
workspace = Workspace(pathlib.Path(sys.argv[1]))
def entry(name, size=0):
    return Entry(job="risk", subject=name, model_version="v", result="low", basis="x" * size)
"""


def entry(subject, **more):
    return Entry(**{"job": "risk", "subject": subject, "model_version": "v", "result": "low"} | more)


def child(workspace, code):
    return subprocess.Popen(
        [sys.executable, "-c", PRELUDE + code, str(workspace.path.parent)], stdout=subprocess.PIPE, text=True
    )


def subjects(workspace):
    return [found.subject for found in Workspace(workspace.path.parent).entries()]


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "new" / "folder")


@posix_only
def test_only_its_owner_can_read_it(workspace):
    assert [path.stat().st_mode & 0o077 for path in (workspace.path, workspace.path.parent)] == [0, 0]


def test_search_history_overrides_and_overdue_actions(workspace):
    drill = entry("城东演练", job="drills")
    actions = [
        Action(record=drill.id, action=name, deadline=day)
        for name, day in (("later", "2999-01-01"), ("late", "2000-01-01"))
    ]
    workspace.add(
        [entry("甲"), entry("甲", override="high", direction=1, reason="100% 新线索"), entry("乙'; --"), drill], actions
    )
    assert [len(workspace.entries("risk", text=text)) for text in ("", "%", "'; --", "_")] == [3, 1, 1, 0]
    assert [found.override for found in workspace.entries(subject="甲")] == ["high", None]
    assert workspace.overrides("risk") == {1: 1, -1: 0, 0: 2}
    assert [(action.action, action.is_overdue) for _drill, action in workspace.actions()] == [
        ("late", True),
        ("later", False),
    ]
    workspace.set_status(actions[1].id, "done")
    assert not any(action.is_overdue for _drill, action in workspace.actions())


def test_named_models_keep_every_version_and_the_unnamed_only_the_last(workspace):
    for name, version in (("", "1"), ("office", "1"), ("office", "2"), ("office", "2"), ("", "3")):
        workspace.save_model("risk", name, version.encode(), version)
    assert [(model.name, workspace.data(model.id)) for model in workspace.models("risk")] == [
        ("", b"3"),
        ("office", b"2"),
        ("office", b"1"),
    ]


def test_deleted_data_is_gone_from_the_disk(workspace):
    secret = entry("机密姓名", basis="机密依据" * 3000)
    workspace.add([entry("留下"), secret], [Action(record=secret.id, action="机密措施")])
    workspace.save_file("risk", "机密.csv", "机密名单".encode() * 5000)
    workspace.delete([secret.id, workspace.files()[0].id])
    assert subjects(workspace) == ["留下"]
    assert not any("机密".encode() in path.read_bytes() for path in workspace.path.parent.iterdir())


def test_a_backup_restores_without_replacing_anything(workspace, tmp_path):
    first = entry("甲")
    workspace.add([first], [Action(record=first.id, action="a")])
    workspace.save_model("risk", "m", b"data", "1")
    other = Workspace(tmp_path / "other")
    other.add([entry("乙")])
    assert [other.restore(workspace.backup()) for _ in range(2)] == [3, 0]
    assert (sorted(subjects(other)), len(other.actions()), len(other.models())) == (["乙", "甲"], 1, 1)


def newer(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (newer, "newer Mingjian"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (
            lambda path: path.write_bytes(path.read_bytes()[:4096] + b"\xff" * 4096 + path.read_bytes()[8192:]),
            "damaged",
        ),
        (lambda path: path.write_bytes(b"not a database" * 99), "damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_and_left_untouched(workspace, tmp_path, spoil, cause):
    workspace.add([entry("甲")])
    spoil(workspace.path)
    before = workspace.path.read_bytes()
    with pytest.raises(UserError, match=cause):
        Workspace(workspace.path.parent)
    with pytest.raises(UserError, match=cause):
        Workspace(tmp_path / "other").restore(before)
    assert workspace.path.read_bytes() == before


def test_a_kill_in_the_middle_of_a_write_loses_only_that_write(workspace):
    workspace.add([entry("before")])
    size = workspace.path.stat().st_size
    code = """
def entries():
    yield from (entry("half", 10_000) for _ in range(1000))
    print("writing", flush=True)
    import time; time.sleep(60)
workspace.add(entries())
"""
    with child(workspace, code) as process:
        assert process.stdout.readline() == "writing\n"
        process.kill()
    assert workspace.path.stat().st_size > size, "the half-done write had not reached the file"
    assert subjects(workspace) == ["before"]


@pytest.mark.parametrize("delay", [0.01, 0.04, 0.09])
def test_a_kill_at_any_moment_keeps_every_write_that_was_confirmed(workspace, delay):
    code = "while True:\n    workspace.add([entry('a', 3000), entry('b', 3000)]); print('saved', flush=True)"
    with child(workspace, code) as process:
        process.stdout.readline()
        time.sleep(delay)
        process.kill()
        confirmed = 1 + len(process.stdout.readlines())
    assert len(subjects(workspace)) in (2 * confirmed, 2 * confirmed + 2)


@posix_only
def test_a_full_disk_gives_a_message_and_changes_nothing(workspace):
    workspace.add([entry("before")])
    (workspace.path.parent / "export").write_bytes(b"old")
    code = """
import resource
from pipelines.cli.common import write_bytes
resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
export = workspace.path.parent / "export"
for write in (lambda: workspace.add([entry("big", 500_000)]), lambda: write_bytes(export, bytes(500_000))):
    try:
        write()
    except UserError as error:
        print(error)
workspace.add([entry("after")])
"""
    with child(workspace, code) as process:
        assert ["the disk has room" in line for line in process.stdout] == [True, True]
    assert subjects(workspace) == ["after", "before"]
    assert sorted(path.name for path in workspace.path.parent.iterdir()) == ["export", "workspace.sqlite3"]
    assert (workspace.path.parent / "export").read_bytes() == b"old"


def test_tabs_and_programs_that_write_at_once_lose_nothing(workspace):
    with child(workspace, "for i in range(25): workspace.add([entry(f'p{i}')])"), ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: workspace.add([entry(f"t{i}")]), range(60)))
    assert len(set(subjects(workspace))) == 85
