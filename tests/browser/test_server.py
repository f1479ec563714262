import http.client
import os
import re
from urllib.parse import urlsplit

from tests.browser.driving import running_server
from tests.helpers import MESSY

TRAIN = re.compile("Train$")


def test_a_foreign_host_is_refused_on_every_route(server):
    def answer(path, host):
        connection = http.client.HTTPConnection(urlsplit(server).netloc)
        connection.request("GET", path, headers={"Host": host})
        response = connection.getresponse()
        connection.close()
        return response

    assert [answer(path, "elsewhere.invalid").status for path in ("/", "/_stcore/health", "/media/x")] == [400] * 3
    assert answer("/", "localhost").getheader("content-security-policy").startswith("default-src 'self'")


def test_work_survives_a_refresh_and_a_restart(visit, tmp_path):
    with running_server("--workspace", str(tmp_path)) as running:
        officer = visit(running.url)
        officer.click("Try the sample")
        officer.open("3. Train a model")
        officer.click(TRAIN)
        officer.open("5. Score a roster")
        officer.click("Use the sample")
        answer = officer.main.locator(".mj-answer").inner_text()
        officer.click("to records")
        officer.page.reload()
        officer.click("Continue where you left off")
        officer.sees(answer)
        assert "合成0" not in running.log()
    with running_server("--workspace", str(tmp_path)) as running:
        officer = visit(running.url)
        officer.click("Continue where you left off")
        officer.click("Use the sample")
        officer.sees(answer)
        officer.open("Records")
        officer.sees("0 of 340 saved results were overridden")


def test_demo_visitors_see_nothing_of_each_other_and_nothing_is_written(visit, tmp_path):
    folders = dict.fromkeys(("HOME", "XDG_DATA_HOME", "TMPDIR"), str(tmp_path))
    with running_server("--demo", env=os.environ | folders, cwd=tmp_path) as running:
        first = visit(f"{running.url}/roster")
        first.sees("Do not upload real people's data")
        first.upload(MESSY / "clean.csv")
        first.sees("赵某甲")
        first.open("3. Train a model")
        first.click(TRAIN)
        second = visit(f"{running.url}/roster")
        second.sees("Bring a roster")
        for text in ("clean.csv", "Continue where"):
            second.does_not_see(text)
        second.open("5. Score a roster")
        second.sees("Train a model first")
        second.open("Records")
        second.sees("A demo keeps no records")
        first.open("1. Inspect a roster")
        first.sees("赵某甲")
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
