"""Every role against every operation, with another unit's IDs among them."""

import datetime as dt
import io
import shutil
from dataclasses import replace
from types import SimpleNamespace

import apsw
import pytest

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.office import (
    accounts,
    actions,
    audit,
    files,
    models,
    people,
    records,
    safekeeping,
    search,
    settings,
    units,
)
from pipelines.office.access import Account, Office
from pipelines.office.accounts import SignIns
from pipelines.office.actions import Action
from pipelines.office.decisions import Decision
from pipelines.office.desk import Desk
from pipelines.office.people import Mention, Person
from pipelines.office.store.workspace import FileWorkspace
from pipelines.reports.records import export
from pipelines.tables.write import to_bytes
from tests.office.helpers import Model, assess, backup_of, drill, on_disk, restore, titles

pytestmark = pytest.mark.usefixtures("quick_hashes")
PASSWORD = "correct horse"
ACCOUNTS = {
    "officer": Account("o", "officer", "城东/一所"),
    "officer above": Account("oa", "officer", "城东"),
    "officer elsewhere": Account("oe", "officer", "城东北"),
    "supervisor": Account("s", "supervisor", "城东"),
    "supervisor elsewhere": Account("se", "supervisor", "城东北"),
    "county supervisor": Account("c", "supervisor"),
    "administrator": Account("a", "administrator"),
    "disabled": Account("d", "supervisor", disabled=True),
}
SEEING = {"officer", "supervisor", "county supervisor"}
SUPERVISING = {"supervisor", "supervisor elsewhere", "county supervisor"}
WORKING = set(ACCOUNTS) - {"administrator", "disabled"}
UNIT, SPARE = "城东/一所", Model(b"spare")


def changes(operation):
    """An operation that gives nothing back has worked if the unit's data is then different."""

    def run(office, known):
        def state():
            owner = Office(office.workspace)
            found = records.select(owner, "r.unit = ?", (UNIT,))
            return found, actions.actions(owner), people.find(owner, [known.person]), files.kept_files(known.officer)

        before = state()
        operation(office, known)
        return state() != before

    return run


def moved_record(office, known):
    record = replace(records.record(Office(office.workspace), known.record), unit=office.account.unit, result="x")
    records.save(office, Model(), [record])


OPERATIONS = {
    "search": (SEEING, lambda o, k: titles(o)),
    "search a named unit": (SEEING, lambda o, k: titles(o, unit=UNIT, text="机密")),
    "search reasons": (SEEING, lambda o, k: titles(o, words="理由")),
    "count": (SEEING, lambda o, k: search.totals(o, "risk", UNIT).records),
    "export": (SEEING, lambda o, k: "机密".encode() in to_bytes(export(o, search.Query(), "csv"), "csv")),
    "open a record": (SEEING, lambda o, k: records.open_record(o, k.record)),
    "history": (SEEING, lambda o, k: records.history(o, records.record(k.officer, k.record))),
    "decisions": (SEEING, lambda o, k: records.decisions_of(o, [k.record])),
    "standing decisions": (
        SEEING,
        lambda o, k: records.standing_decisions(o) or records.standing_decisions(o, k.person),
    ),
    "find a person": (SEEING, lambda o, k: people.find(o, [k.person])),
    "identify a person": (
        SEEING,
        lambda o, k: not isinstance(people.identify(o, [Mention("A1", "机密", "", "")])[0], Message),
    ),
    "list units": (SEEING | {"administrator"}, lambda o, k: UNIT in units.units(o)),
    "actions": (SEEING, lambda o, k: actions.actions(o) or actions.actions(o, [k.drill])),
    "add to the unit": (SEEING, changes(lambda o, k: drill(o, "new", unit=UNIT))),
    "take over a record": (SEEING, changes(moved_record)),
    "take over a person": (
        SEEING,
        changes(lambda o, k: people.enrol(o, [Person(k.person, "A1", "x", o.account.unit)])),
    ),
    "correct a person": (SEEING, changes(lambda o, k: people.correct(o, Person(k.person, "A1", "x", o.account.unit)))),
    "decide": (SEEING, changes(lambda o, k: records.decide(o, k.record, Decision("low", None)))),
    "replace actions": (SEEING, changes(lambda o, k: actions.set_actions(o, k.drill, []))),
    "take over an action": (set(), lambda o, k: taken_action(o, k)),
    "finish an action": (SEEING, changes(lambda o, k: actions.set_status(o, [k.action], "done"))),
    "delete a record": (SEEING, changes(lambda o, k: records.delete(o, [k.record]))),
    "delete a person": (SEEING, changes(lambda o, k: people.forget(o, k.person))),
    "list files": ({"officer"}, lambda o, k: files.kept_files(o)),
    "read a file": ({"officer"}, lambda o, k: files.read(o, k.file)),
    "delete a file": ({"officer"}, changes(lambda o, k: files.delete(o, [k.file]))),
    "kept work": ({"officer"}, lambda o, k: Desk(o).is_kept("risk")),
    "save a model": (WORKING, lambda o, k: models.keep(o, Model(b"new")) is None),
    "read a model": (WORKING, lambda o, k: models.model_file(o, SPARE.version)),
    "choose the model": (SUPERVISING, lambda o, k: models.use(o, "risk", SPARE.version) is None),
    "choose the unit's model": (
        SEEING - {"officer"},
        lambda o, k: models.adopt(o, SPARE) or models.in_use(k.officer, "risk"),
    ),
    "delete a model": (SUPERVISING, lambda o, k: models.delete(o, [SPARE.version]) is None),
    "change a setting": (SUPERVISING, lambda o, k: settings.change_setting(o, "interval", "3") is None),
    "read the log": (SUPERVISING, lambda o, k: audit.entries(o) is not None),
    "read the unit's log": (SEEING - {"officer"}, lambda o, k: "机密" in str(audit.entries(o))),
    "list accounts": ({"administrator"}, lambda o, k: accounts.accounts(o)),
    "add an account": ({"administrator"}, lambda o, k: accounts.add(o, "n", "supervisor", "", PASSWORD) is None),
    "promote": ({"administrator"}, lambda o, k: accounts.change(o, Account("o", "supervisor")) is None),
    "reset a password": ({"administrator"}, lambda o, k: accounts.reset_password(o, "o", PASSWORD) is None),
    "back up": ({"administrator"}, lambda o, k: backup_of(o)),
    "restore": ({"administrator"}, lambda o, k: restore(o, k.backup) == 0),
    "protect": ({"administrator"}, lambda o, k: safekeeping.protect(o, PASSWORD)),
}


def taken_action(office, known):
    actions.set_actions(office, drill(office, "own", unit=office.account.unit), [Action(id=known.action, action="x")])
    return [one.action for one in actions.actions(known.officer, [known.drill])] != ["机密措施"]


@pytest.fixture(scope="module")
def county(tmp_path_factory):
    owner = Office(FileWorkspace(tmp_path_factory.mktemp("county")))
    accounts.add(owner, "a", "administrator", "", PASSWORD)
    accounts.add(owner, "o", "officer", UNIT, PASSWORD)
    officer, action = Office(owner.workspace, ACCOUNTS["officer"]), Action(action="机密措施")
    record = assess(officer, "A1", "机密", override="high")
    actions.set_actions(officer, exercise := drill(officer, "机密演练", unit=UNIT), [action])
    files.keep(officer, "risk", "机密.csv", "digest", b"data")
    Desk(officer).keep("risk")
    models.keep(owner, SPARE)
    person, file = records.record(owner, record).person, files.kept_files(officer)[0].id
    known = {"record": record, "person": person, "drill": exercise, "action": action.id, "file": file}
    return owner.workspace.folder, known | {"backup": backup_of(owner)}


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_works_for_exactly_the_accounts_that_it_should(county, tmp_path, name):
    (expected, operation), worked = OPERATIONS[name], set()
    for role, account in ACCOUNTS.items():
        workspace = FileWorkspace(shutil.copytree(county[0], tmp_path / role))
        known = SimpleNamespace(**county[1], officer=Office(workspace, ACCOUNTS["officer"]))
        try:
            worked |= {role} if operation(Office(workspace, account), known) else set()
        except UserError as refusal:
            assert "机密" not in str(refusal)
    assert worked == expected


def test_the_author_of_a_decision_is_the_account_and_the_log_tells_of_everything(office):
    officer, supervisor = (Office(office.workspace, ACCOUNTS[role]) for role in ("officer", "supervisor"))
    record = assess(officer, "A1", "机密")
    records.decide(officer, record, Decision("low", "high", "理由", 1, author="someone else"))
    assert records.open_record(supervisor, record).decision.author == "o"
    list(search.every_match(supervisor, search.Query("risk")))
    assert "A1 机密" in [entry.target for entry in audit.entries(supervisor, event="viewed")]
    records.delete(officer, [record])
    assert [(e.account, e.event, e.kind) for e in audit.entries(supervisor)][::-1] == [
        ("o", "changed", "model"),
        ("o", "changed", "risk"),
        ("o", "changed", "decision"),
        ("s", "viewed", "risk"),
        ("s", "exported", "risk"),
        ("o", "deleted", "risk"),
    ]
    assert audit.entries(supervisor, until=dt.date(2000, 1, 1)) == []
    assert "机密".encode() not in on_disk(office.workspace.folder)
    for edit in ("DELETE FROM audit", "UPDATE audit SET account = 'x'"):
        with pytest.raises(apsw.ConstraintError), office.writing() as database:
            database.execute(edit)


@pytest.fixture
def door(office):
    accounts.add(office, "a", "administrator", "", PASSWORD)
    accounts.add(office, "张三", "officer", "城东", PASSWORD)
    clock = SimpleNamespace(minutes=0)
    return SignIns(office.workspace, clock=lambda: 10**6 + clock.minutes * 60), clock


def test_attempts_are_limited_for_known_and_unknown_names_alike(office, door):
    sign_ins, clock = door
    for name in ("张三", "no one"):
        for _attempt in range(5):
            with pytest.raises(UserError, match="name or the password is wrong"):
                sign_ins.sign_in(name, "wrong horse")
        with pytest.raises(UserError, match="Too many"):
            sign_ins.sign_in(name, PASSWORD)
    clock.minutes = 16
    assert sign_ins.account(sign_ins.sign_in(" 张三", PASSWORD)) == Account("张三", "officer", "城东")
    assert [entry.event for entry in audit.entries(office, account="张三")] == ["signed in", *["refused"] * 5]
    stored = on_disk(office.workspace.folder)
    assert (b"$argon2id$" in stored, PASSWORD.encode() in stored, b"no one" in stored) == (True, False, False)


def test_only_activity_puts_off_the_idle_timeout(door):
    sign_ins, clock = door
    token = sign_ins.sign_in("张三", PASSWORD)
    for clock.minutes, is_active, expected in ((20, True, True), (45, False, True), (51, True, False)):
        assert bool(sign_ins.account(token, is_active=is_active)) == expected


@pytest.mark.parametrize(
    "change",
    [
        lambda office: accounts.change(office, Account("张三", "officer", "城东", disabled=True)),
        lambda office: accounts.change(office, Account("张三", "officer", "城西")),
        lambda office: accounts.reset_password(office, "张三", "another one"),
    ],
)
def test_a_change_to_an_account_ends_its_sign_in(office, door, change):
    token = door[0].sign_in("张三", PASSWORD)
    change(office)
    assert door[0].account(token) is None


@pytest.mark.usefixtures("door")
def test_the_last_administrator_stays_and_a_restore_lets_no_one_into_an_office(office, other):
    with pytest.raises(UserError, match="at least one administrator"):
        accounts.change(office, Account("a", "officer"))
    accounts.add(other, "stranger", "supervisor", "", PASSWORD)
    safekeeping.restore(office, io.BytesIO(backup_of(other)))
    assert {one.name: one.disabled for one in accounts.accounts(office)} == {
        "a": False,
        "张三": False,
        "stranger": True,
    }


def test_once_a_person_has_moved_only_the_new_unit_changes_their_result(office):
    old, new = (Office(office.workspace, Account(unit, "officer", unit)) for unit in ("城东所", "城西所"))
    earlier, today = assess(old, "A1", "甲", day=dt.date(2026, 1, 1), override="high"), assess(old, "A1", "甲")
    people.correct(office, Person(records.record(old, today).person, "A1", "甲", "城西所"))
    assert records.record(new, assess(new, "A1", "甲", unit="城西司法所")).final == "high"
    for change in (lambda: records.decide(old, earlier, Decision("low", None)), lambda: records.delete(old, [earlier])):
        with pytest.raises(UserError, match="another unit"):
            change()
    assert records.record(old, earlier).final == "high"


def test_a_neighbouring_unit_is_refused_and_not_invented_anew(office):
    units.register(office, ["某县/城东所", "某县/城西所"])
    supervisor = Office(office.workspace, Account("s", "supervisor", "某县/城东所"))
    assert "does not cover the unit 城西所" in str(people.identify(supervisor, [Mention("A1", "甲", "城西所", "")])[0])


def test_work_kept_before_there_were_accounts_goes_to_the_countys_supervisor(office):
    Desk(office).keep("risk")
    kept = [Desk(Office(office.workspace, ACCOUNTS[role])).is_kept("risk") for role in ("officer", "county supervisor")]
    assert kept == [False, True]
