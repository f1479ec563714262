"""What only a browser shows: the last text typed, a refresh, a restart, and a phone."""

import re

from playwright.sync_api import expect

from pipelines.risk.sample import sample_roster
from pipelines.tables.write import save
from tests.browser.driving import free_port, running_server
from tests.helpers import word_text


def test_typed_text_and_decisions_outlive_clicks_a_refresh_and_a_restart(visit, tmp_path):
    save(sample_roster(1500), tmp_path / "past.csv")
    options, port = ("--workspace", str(tmp_path / "workspace")), free_port()
    with running_server(*options, port=port) as running:
        officer = visit(f"{running.url}/train")
        officer.upload(tmp_path / "past.csv")
        officer.click(re.compile("Train$"))
        officer.click("Use this model")
        officer.open("Assess one person")
        officer.click("Low")
        officer.click("Assessment sheet")
        expect(officer.page.get_by_text("Give a reason for the override.")).to_be_visible()
        officer.field("Reason for the override").press_sequentially("has work")
        assert "has work" in word_text(officer.download("Assessment sheet"))

        officer.page.reload()
        officer.type("Officer", "王")
        expect(officer.field("Reason for the override")).to_have_value("has work")
        officer.main.get_by_role("button", name="Save to records").dblclick()
        officer.sees("Saved.")
        officer.page.get_by_text("Keep this work after a restart").click()
        officer.click("中文")
        assert "合成0" not in running.log()
    banner = "getComputedStyle(document.querySelector('[data-testid=stApp]'), '::after').content"
    officer.page.wait_for_function(f"{banner}.includes('重新启动')")
    with running_server(*options, port=port):
        officer.page.wait_for_function(f"{banner} === 'none'")
        officer.page.wait_for_timeout(500)
        officer.settle()
        expect(officer.page.get_by_role("dialog")).to_have_count(0)
        expect(officer.field("调整理由")).to_have_value("has work")
        officer.click("English")
        officer.open("Records")
        officer.sees("1 of 1 saved results were overridden")


def test_on_a_phone_the_menu_has_a_name_and_a_refused_upload_is_explained_in_chinese(demo, visit, tmp_path):
    visitor = visit(demo, "zh-CN", viewport={"width": 390, "height": 760})
    menu = visitor.page.get_by_test_id("stExpandSidebarButton")
    assert menu.evaluate("button => getComputedStyle(button, '::after').content") == '"菜单"'
    menu.click()
    visitor.open("训练模型")
    (tmp_path / "large.csv").write_bytes(b"a,b\n" * 800_000)
    visitor.upload(tmp_path / "large.csv")
    uploader = visitor.page.get_by_test_id("stFileUploader")
    assert "大小限制" in uploader.evaluate("box => getComputedStyle(box, '::after').content")
