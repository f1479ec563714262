import logging
import sys
from dataclasses import replace

import pytest

from dashboard.server import certificate
from dashboard.server.config import Config
from dashboard.server.launcher import record_without_values, server_settings
from dashboard.server.setup import set_up
from dashboard.widgets.charts import plain
from dashboard.widgets.text import escape
from pipelines.errors import UserError
from pipelines.office.access import Office
from pipelines.office.store.workspace import FileWorkspace


def test_the_defaults_are_safe():
    settings = server_settings(Config(), demo=False)
    assert settings["server.address"] == "127.0.0.1"
    assert set(settings["server.allowedHosts"]) == {"localhost", "127.0.0.1", "[::1]"}
    assert (settings["browser.gatherUsageStats"], settings["client.showErrorDetails"]) == (False, "none")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "office.invalid"])
def test_an_open_address_needs_the_demo_or_accounts_with_tls(host):
    for config in (Config(host=host), Config(host=host, idle_minutes=30), Config(host=host, certificate="a.pem")):
        with pytest.raises(UserError, match="needs accounts and TLS"):
            server_settings(config, demo=False)
    assert server_settings(Config(host=host), demo=True)["server.maxUploadSize"] == 2
    office = Config(host=host, idle_minutes=30, certificate="a.pem", private_key="b.pem")
    assert server_settings(office, demo=False)["server.sslCertFile"] == "a.pem"


def test_a_logged_exception_does_not_quote_a_cell():
    cell = "赵某甲"
    try:
        float(cell)
    except ValueError as error:
        record = record_without_values("x", logging.ERROR, "", 0, "failed: %s", (error,), sys.exc_info())
    logged = logging.Formatter().format(record)
    assert "ValueError" in logged
    assert cell not in logged


def test_markup_is_escaped():
    assert escape("![x](y) *a* $b$") == r"\!\[x\]\(y\) \*a\* \$b\$"
    assert plain("<a href='x'>$y$") == "&lt;a href='x'&gt;&#36;y&#36;"


def test_setting_up_an_office_again_changes_only_what_is_given(tmp_path):
    office, own = Office(FileWorkspace(tmp_path / "w")), certificate.make(tmp_path, ["office.invalid"])

    def again(**given):
        unset = dict.fromkeys(("host", "port", "own_files", "idle_minutes")) | {"names": (), "tls": False}
        set_up(office, administrator="admin", ask_password=lambda: "correct horse", **unset | given)
        return Config.of(tmp_path / "w")

    with pytest.raises(UserError, match="neither a computer's name"):
        again(host="127.0.0.1", names=["a..b"], tls=True)
    with pytest.raises(UserError, match="its private key"):
        again(host="127.0.0.1", own_files=own[::-1])
    first = again(host="127.0.0.1", names=["office.invalid"], own_files=own, idle_minutes=5)
    assert (first.address, first.certificate) == ("https://office.invalid:8501/", str(own[0]))
    assert (again(), again(port=9000)) == (first, replace(first, port=9000))
