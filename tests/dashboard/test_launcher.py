import logging
import sys

import pytest

from dashboard.server.config import Config
from dashboard.server.launcher import record_without_values, server_settings
from dashboard.widgets.charts import plain
from dashboard.widgets.text import escape
from pipelines.errors import UserError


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
