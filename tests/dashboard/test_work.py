"""Nothing that an officer types, decides or trains is lost, whatever they do next."""

import shutil
import threading

import pytest

from dashboard.navigation import PAGES
from pipelines.imputation import Strategy
from pipelines.office import actions, files, models, records
from pipelines.office.actions import Action
from pipelines.office.risk.work import RiskWork
from pipelines.progress import Step
from pipelines.risk.sample import sample_roster
from pipelines.tables import read_table
from pipelines.tables.write import to_bytes
from tests.dashboard.driving import Pages
from tests.helpers import word_text
from tests.office.helpers import backup_of, drill, on_disk, restore

PAST = to_bytes(sample_roster(1500, seed=3), "csv")
KEEP = "Keep this work after a restart"


def new_people(seed=9, *, ids=True):
    return to_bytes(sample_roster(30, seed=seed).iloc[:, 0 if ids else 2 : -1], "csv")


def bring(pages, name, data):
    return pages.upload(name, data, nth=-1)


def override(pages, level="low", reason="已稳定就业"):
    return pages.set("button_group", "Final level", level).set("text_area", "Reason for the override", reason)


@pytest.fixture
def officer():
    return bring(Pages().open("train"), "past.csv", PAST).train(RiskWork).click("Use this model")


@pytest.fixture
def decided(officer):
    return override(bring(officer.open("score"), "new.csv", new_people()).open("person")).click("Save to records")


def saved(pages):
    return records.select(pages.tab.desks.own.office)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_empty_page_is_a_dead_end_and_looking_saves_nothing(language):
    pages = Pages(language)
    for name in PAGES.keys() - {"office"}:
        app = pages.open(name).app
        assert app.title, name
        assert len(app.button) > 1 or len(app.get("button_group")) > 1, name
    assert pages.tab.desk.office.revision == 0


def test_samples_and_other_pages_leave_the_model_and_the_work_as_they_were(decided):
    office = decided.tab.desk.office
    before = office.revision, models.in_use(office, "risk")
    for number in range(3):
        decided.open("home").app.button(key=f"try-{('risk', 'drills', 'charges')[number]}").click()
        decided.run()
    decided.open("train").train(RiskWork).click("Use this model")
    assert "Practice with samples" in decided.text
    decided.click("Back to my own work")
    for name in PAGES.keys() - {"office"}:
        decided.open(name)
    assert (office.revision, models.in_use(office, "risk")) == before
    assert [one.version for one in models.versions(office)] == [saved(decided)[0].model]
    assert "past.csv" in decided.open("train").text


def test_training_again_keeps_the_model_in_use_and_the_one_that_a_record_cites(decided):
    office = decided.tab.desk.office
    decided.open("train").set("multiselect", "Also leave out", ["NL"])
    assert "Among people it had not seen" in decided.text
    decided.train(RiskWork, "Train again")
    assert (len(models.versions(office)), models.in_use(office, "risk")) == (2, saved(decided)[0].model)


def test_an_override_outlives_a_name_and_a_corrected_answer_and_must_then_be_confirmed(officer):
    officer.open("person").part("person source", "form").set("selectbox", "Prior conviction", "否")
    override(officer, "medium").set("text_input", "Full name", "张三")
    assert officer.widget("text_area", "Reason for the override").value == "已稳定就业"
    officer.set("selectbox", "Prior conviction", "是").set("selectbox", "Four histories", "吸毒史")
    assert "was Low when this was decided, and is now High" in officer.text
    officer.click("Save to records", error="Confirm the override").click("Confirm the override").click(
        "Save to records"
    )
    assert [(r.name, r.result, r.final, r.decision.reason) for r in saved(officer)] == [
        ("张三", "high", "medium", "已稳定就业")
    ]
    officer.set("text_input", "Full name", "李四").click("Save to records")
    assert sorted(record.name for record in saved(officer)) == ["张三", "李四"]


def test_the_standing_decision_is_on_every_page_sheet_and_export(decided):
    (record,), sheet = saved(decided), word_text(decided.download("Assessment sheet"))
    assert "已稳定就业" in sheet
    decided.open("score").click("Save these 30 to records").click("Save these 30 to records")
    assert [(r.title, r.final) for r in saved(decided) if r.override] == [(record.title, "low")]
    assert len(saved(decided)) == 30
    assert "Low in place of High: 已稳定就业" in decided.text
    exported = read_table(decided.download("Download CSV")).raw.astype("str").set_index("SQJZRYBH").loc[record.number]
    assert (exported["level"], "已稳定就业" in exported["officer's decision"]) == ("low", True)
    assert "已稳定就业" in word_text(decided.download("Sheets for these 30"))
    reprinted = decided.open("records").set("text_input", "Name or ID", record.number).download("Assessment sheet")
    assert word_text(reprinted) == sheet


def test_people_from_two_rosters_with_no_id_stay_apart(officer):
    for seed in (1, 2):
        bring(officer.open("score"), "new.csv", new_people(seed, ids=False)).click("Save these 30 to records")
        override(officer.open("person"), reason=f"名单{seed}").click("Save to records")
    found = saved(officer)
    assert (len({record.person for record in found}), sum(record.name == "row 2" for record in found)) == (60, 2)
    assert sorted(record.decision.reason for record in found if record.decision) == ["名单1", "名单2"]


def test_a_second_tab_shares_the_work_and_never_undoes_it(officer):
    second = Pages().open("train")
    assert "Among people it had not seen" in second.text
    officer.open("train").set("multiselect", "Also leave out", ["NL"])
    second.set("checkbox", "Plain CART", True)
    settings = officer.run().work(RiskWork).settings()
    assert (settings.ignore, settings.options.guided) == (["NL"], False)


def test_choices_that_still_apply_outlive_a_corrected_column_and_another_reading(officer):
    officer.open("blanks").part("blanks", "column").set("selectbox", "Column", "NL")
    officer.set("selectbox", "Treatment", Strategy.MEAN).open("train").set("multiselect", "Also leave out", ["XB"])
    officer.open("roster").part("roster", "correct").set("selectbox", "Column", "WHCD")
    officer.widget("text_input", "Codes that mean missing, with spaces between").set_value("文盲")
    officer.click("Apply").widget("selectbox", "Encoding").set_value("utf-8")
    work = officer.click("Read again").work(RiskWork)
    assert (work.roster.options.encoding, work.roster.table.columns["WHCD"].spec.missing_codes) == ("utf-8", ("文盲",))
    assert (work.plan()["NL"].strategy, work.settings().ignore) == (Strategy.MEAN, ["XB"])


def test_work_reaches_the_disk_only_if_kept_and_then_all_of_it_is_back_after_a_restart(officer, restart, tmp_path):
    override(bring(officer.open("score"), "new.csv", new_people()).open("person"))
    assert "合成0".encode() not in on_disk(tmp_path)
    officer.set("toggle", KEEP, True).set("text_area", "Reason for the override", "刚写到一半")
    restart()
    again = Pages().click(f"Continue where you left off: {PAGES['person'].title}")
    assert again.widget("text_area", "Reason for the override").value == "刚写到一半"
    assert "the model that you last trained" in again.open("train").text
    assert len(files.kept_files(again.tab.desk.office)) == 2
    again.set("toggle", KEEP, False)
    assert "合成0".encode() not in on_disk(tmp_path)
    assert "past.csv" in again.text


def test_a_training_shows_progress_and_can_be_cancelled_and_the_last_results_stay(officer):
    started = threading.Event()

    def endless(watch):
        while True:
            watch(Step(0.5))
            started.set()

    officer.tab.desk.train(work := officer.work(RiskWork), endless)
    started.wait()
    assert officer.open("train").app.get("progress")[0].value == 50
    officer.click("Cancel")
    work.training.wait()
    assert all(said in officer.run().text for said in ("cancelled", "Among people it had not seen"))


def test_deleting_a_drill_names_its_actions():
    pages = Pages()
    office = pages.tab.desk.office
    actions.set_actions(office, drill(office, "城东演练"), [Action(action="增设<b>指示牌")])
    assert "Its action: 增设" in pages.open("records").part("records", "drills").text
    pages.click("Delete for good")
    assert (records.select(office), actions.actions(office)) == ([], [])


def test_a_password_is_offered_once_peoples_data_is_kept(officer, tmp_path):
    assert "A password protects it" not in officer.text
    officer.set("toggle", KEEP, True).run().click("Set a password")
    for label in ("The new password", "The same again"):
        [one for one in officer.app.text_input if one.label == label][-1].set_value("correct horse")
    key = officer.click("Protect the workspace").tab.desk.office.workspace.key.recovery_key
    assert key in word_text(officer.download("Print version"))
    assert "合成0".encode() not in on_disk(tmp_path) + officer.download("Download a backup")


def test_a_backup_from_the_page_is_encrypted_unless_declined():
    pages = Pages().open("records").part("records", "backup")
    pages.click("Download a backup", error="at least 8 characters")
    assert pages.set("checkbox", "Encrypt the backup", False).download("Download a backup").startswith(b"PK")


def test_kept_work_from_a_backup_is_not_overwritten_by_an_open_page(officer, restart, tmp_path):
    backup = backup_of(officer.set("toggle", KEEP, True).tab.desk.office)
    shutil.rmtree(tmp_path / "workspace")
    restart()
    pages = Pages().open("train")
    restore(pages.tab.desk.office, backup)
    pages.run()
    restart()
    assert "past.csv" in Pages().open("train").text
