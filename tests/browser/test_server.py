"""Who gets in, on servers that these tests start on loopback."""

import http.client
import os
import re
import ssl
import subprocess
import sys
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from pipelines.office import accounts
from pipelines.office.access import Office
from pipelines.office.store.workspace import FileWorkspace
from tests.browser.driving import SERVE, running_server
from tests.helpers import MESSY
from tests.office.helpers import assess

PASSWORD = "correct horse"
SOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
# Each route, and what it answers to someone who is let in.
ROUTES = [
    ("GET", "/", {}, 200),
    ("GET", "/records", {}, 200),
    ("GET", "/favicon.png", {}, 200),
    ("GET", "/_stcore/health", {}, 200),
    ("GET", "/_stcore/host-config", {}, 200),
    ("GET", "/_stcore/stream", SOCKET, 101),
    ("GET", "/media/x.png", {}, 404),
    ("GET", "/download/x", {}, 404),
    ("PUT", "/_stcore/upload_file/x/y", {}, 403),
]


def ask(url, method="GET", path="/", body=None, trusted=None, **headers):
    place = urlsplit(url).netloc
    context = trusted and ssl.create_default_context(cafile=trusted)
    connection = http.client.HTTPSConnection(place, context=context) if trusted else http.client.HTTPConnection(place)
    connection.request(method, path, body, headers)
    response = connection.getresponse()
    response.text = response.read().decode(errors="replace")
    connection.close()
    return response


def answers(url, query="", **headers):
    return [ask(url, method, path + query, **own, **headers).status for method, path, own, _status in ROUTES]


LET_IN = [status for *_route, status in ROUTES]
REFUSED = [403 if own else 401 for _method, _path, own, _status in ROUTES]


def test_without_the_key_no_route_answers(tmp_path):
    with running_server("--workspace", str(tmp_path)) as running:
        url, first = running.url, ask(running.url, path=f"/?key={running.key}")
        cookie = next(one for one in first.headers.get_all("set-cookie") if one.startswith("mingjian"))
        assert "HttpOnly" in cookie
        cookie = cookie.split(";")[0]
        assert answers(url, Cookie=cookie) == LET_IN
        assert answers(url) == answers(url, "?key=wrong") == answers(url, "?key=") == REFUSED
        assert answers(url, Cookie=cookie[:-1]) == answers(url, "?key=%E9%94%99") == REFUSED
        assert set(answers(url, Cookie=cookie, Origin="http://127.0.0.1:1")) == {403}
        assert set(answers(url, Cookie=cookie, Host="elsewhere.invalid")) <= {400, 403}
        assert all(said in ask(url).text for said in ("the window that started Mingjian", "启动明鉴"))
        assert first.getheader("content-security-policy").startswith("default-src 'self'")
        second = subprocess.run([*SERVE, "--workspace", tmp_path], capture_output=True, text=True, check=True)
        assert second.stdout.strip() == f"{url}/?key={running.key}"
    if os.name == "posix":
        assert (tmp_path / "server.json").stat().st_mode & 0o077 == 0


@pytest.fixture
def county(tmp_path):
    """An office with TLS, set up by its one command."""
    command = [sys.executable, "-m", "dashboard", "office", "--workspace", tmp_path, "--host", "127.0.0.1", "--tls"]
    subprocess.run(command, env=os.environ | {"MINGJIAN_ADMIN_PASSWORD": PASSWORD}, check=True, capture_output=True)
    owner = Office(FileWorkspace(tmp_path))
    accounts.add(owner, "county", "supervisor", "", PASSWORD)
    assess(owner, "A1", "东边的人", unit="城东")
    assess(owner, "B1", "西边的人", unit="城西")
    with running_server("--workspace", str(tmp_path)) as running:
        yield running.url, owner, tmp_path / "server.crt"


def sign_in(visitor, name, password=PASSWORD):
    visitor.page.get_by_label("账号 / Account").fill(name)
    visitor.page.get_by_label("密码 / Password").fill(password)
    visitor.page.get_by_role("button", name="Sign in").click()


def test_an_office_from_its_first_account_to_its_audit_log(county, visit):
    url, owner, trusted = county
    assert answers(url, trusted=trusted) == answers(url, "?key=x", trusted=trusted) == REFUSED
    form = urlencode({"name": "county", "password": PASSWORD})
    assert ask(url, "POST", "/sign-in", form, trusted, Origin="https://elsewhere.invalid").status == 403
    cookie = ask(url, "POST", "/sign-in", form, trusted).getheader("set-cookie")
    assert "Secure" in cookie
    cookie = cookie.split(";")[0]
    assert answers(url, trusted=trusted, Cookie=cookie) == LET_IN

    user = visit(url, ignore_https_errors=True)
    sign_in(user, "admin", "wrong horse")
    expect(user.page.get_by_role("alert")).to_contain_text("账号或密码不正确")
    sign_in(user, "admin")
    user.sees("As an administrator")
    expect(user.page.get_by_test_id("stSidebarNav").get_by_role("link")).to_have_count(3)
    user.open("Accounts and log")
    user.choose("Unit", "城东")
    for label, typed in (("Account's name", "东所"), ("A first password", PASSWORD), ("The same again", PASSWORD)):
        user.field(label).fill(typed)
    user.click("Add the account")
    user.sees("东所")
    user.page.get_by_text("Sign out admin").click()

    sign_in(user, "东所")
    user.open("Records")
    user.sees("0 of 1 saved results")
    exported = user.download("Download CSV").decode()
    assert ("东边的人" in exported, "西边的人" in exported) == (True, False)
    address = user.page.locator("a.mj-download").get_attribute("href")
    assert ask(url, path=address, trusted=trusted, Cookie=cookie).status == 404
    accounts.reset_password(owner, "东所", "another one")

    sign_in(user, "county")
    user.open("Accounts and log")
    expect(
        user.main.locator("tr", has_text="东所").filter(has_text="viewed").filter(has_text="东边的人")
    ).to_have_count(1)
    ask(url, "POST", "/sign-out", trusted=trusted, Cookie=cookie)
    assert answers(url, trusted=trusted, Cookie=cookie) == REFUSED


def test_demo_visitors_see_nothing_of_each_other_and_nothing_is_written(visit, tmp_path):
    folders = dict.fromkeys(("HOME", "XDG_DATA_HOME", "TMPDIR"), str(tmp_path))
    with running_server("--demo", env=os.environ | folders) as running:
        changed_at = tmp_path.stat().st_mtime_ns
        first = visit(f"{running.url}/train")
        first.sees("Do not upload real people's data")
        first.upload(MESSY / "clean.csv")
        first.click(re.compile("Train$"))
        first.click("Decision tree")
        first.main.locator(".mj-tree").wait_for()
        first.click("Use this model")
        first.open("4. Check it, set levels")
        first.download("Validation report")
        first.open("Assess one person")
        first.click("Save to records")
        first.open("Records")
        first.download("Download XLSX")
        first.sees("0 of 1 saved results")
        second = visit(f"{running.url}/train")
        second.sees("Bring a roster")
        second.open("Records")
        second.sees("Nothing has been saved here yet")
    # A file that came and went would have changed its folder's time.
    assert (list(tmp_path.iterdir()), tmp_path.stat().st_mtime_ns) == ([], changed_at)
