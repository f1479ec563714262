"""Start the server with the product's own settings, wherever it is started from."""

import gc
import html
import logging
import socket
import sys
import threading
import time
import tomllib
import traceback
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from dashboard import deployment
from dashboard.server.config import LOOPBACK, Config, is_loopback
from pipelines.cli.common import notify
from pipelines.cli.records import open_office
from pipelines.errors import UserError
from pipelines.i18n import _
from pipelines.office.safekeeping import on_disk
from pipelines.office.store.workspace import InUse, exclusive_use, workspace_folder
from pipelines.storage.atomic import atomic_write

_CONFIG = Path(__file__).parents[2] / ".streamlit" / "config.toml"
_FIRST_PORT = 8501


def server_settings(config: Config, *, demo: bool) -> dict[str, Any]:
    """Streamlit's options, which override every other source of them."""
    host = config.host
    if not (is_loopback(host) or demo or (config.idle_minutes and config.certificate)):
        raise UserError(
            "{host} can be reached from other computers, so it needs accounts and TLS. "
            "Set them up with “mingjian office”, use 127.0.0.1, or add --demo.",
            host=host,
        )
    settings = dict(_flattened(tomllib.loads(_CONFIG.read_text(encoding="utf-8"))))
    own_names = [f"[{name}]" if ":" in name else name for name in (host, config.name or host)]
    settings["server.allowedHosts"] = [*settings["server.allowedHosts"], *own_names] if is_loopback(host) else ["*"]
    settings |= {"server.address": host, "server.port": config.port}
    if config.certificate:
        settings |= {"server.sslCertFile": config.certificate, "server.sslKeyFile": config.private_key}
    small = {"server.maxUploadSize": deployment.DEMO_MEGABYTES, "server.disconnectedSessionTTL": 10}
    return settings | (small if demo else {})


def launch(*, host: str | None, port: int | None, open_browser: bool, workspace: Path | None, demo: bool) -> None:
    """Serve the dashboard until interrupted. If this workspace is being served already, open that."""
    if demo:
        config = _placed(Config(), host, port, demo=True)
        _serve(config, deployment.Deployment(), f"{config.origin}/", open_browser)
        return
    folder = workspace_folder(workspace)
    with ExitStack() as serving:
        try:
            serving.enter_context(exclusive_use(folder))
        except InUse:
            notify([_("Mingjian is already running.")])
            _announce(Config.of(folder).address, folder, open_browser)
            return
        config = _placed(Config.of(folder), host, port, demo=False)
        config.save(folder)
        opened = on_disk(open_office(folder))
        here = deployment.Deployment(opened, config.key)
        if config.idle_minutes:
            from pipelines.office.accounts import SignIns

            here.sign_ins = SignIns(opened, idle_minutes=config.idle_minutes)
        _serve(config, here, config.address, open_browser)


def _placed(config: Config, host: str | None, port: int | None, *, demo: bool) -> Config:
    """The configuration at the asked address: by default on last time's port, or else on the next free one."""
    config = replace(config, host=host or (config.host if config.idle_minutes else LOOPBACK))
    server_settings(config, demo=demo)
    usual = [config.port or _FIRST_PORT, *range(_FIRST_PORT, _FIRST_PORT + 100)]
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    for candidate in [port] if port else usual:
        with suppress(OSError), socket.create_server((config.host, candidate), family=family):
            return replace(config, port=candidate)
    raise UserError(
        "Port {port} of {host} is taken or cannot be used. Choose another with --port.",
        port=port or usual[0],
        host=config.host,
    )


def _serve(config: Config, here: deployment.Deployment, address: str, open_browser: bool) -> None:
    import streamlit as st
    from starlette.formparsers import MultiPartParser
    from starlette.middleware import Middleware
    from starlette.middleware.trustedhost import TrustedHostMiddleware
    from streamlit import net_util

    from dashboard import app
    from dashboard.server import downloads
    from dashboard.server.gate import Gate

    def announce_when_ready() -> None:
        own = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(config.host, config.host)
        while True:
            with suppress(OSError), socket.create_connection((own, config.port or 0), timeout=1):
                break
            time.sleep(0.02)
        _announce(address, here.workspace.folder if here.workspace else None, open_browser)

    deployment.current = here
    settings = server_settings(config, demo=here.workspace is None)
    # Streamlit would ask an outside service for this machine's address.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    # Starlette would spool a large upload to a temporary file.
    MultiPartParser.spool_max_size = 2**40
    logging.setLogRecordFactory(record_without_values)
    middleware = [
        Middleware(TrustedHostMiddleware, allowed_hosts=settings["server.allowedHosts"], www_redirect=False),
        Middleware(Gate, deployment=here),
    ]
    for chore in (announce_when_ready, _free_closed_work):
        threading.Thread(target=chore, daemon=True).start()
    st.App(app.main, routes=[downloads.ROUTE], middleware=middleware).run(config=settings)


def _free_closed_work() -> None:
    """Closed work is few objects that hold much memory, and Python collects by the number of objects."""
    while True:
        time.sleep(30)
        gc.collect()


def _announce(address: str, folder: Path | None, open_browser: bool) -> None:
    notify([_("Mingjian is at this address. Leave this window open while you work.")])
    print(address, flush=True)
    if open_browser and folder and sys.platform == "linux":
        # There every user can read a browser's command line, so the key goes through a private file.
        with atomic_write(page := folder / "server.html") as file:
            file.write(f'<meta http-equiv="refresh" content="0; url={html.escape(address)}">'.encode())
        address = page.resolve().as_uri()
    if open_browser:
        webbrowser.open(address)


def record_without_values(*args: Any, **keywords: Any) -> logging.LogRecord:
    """A log record that says where an exception came from but not its message, which may quote a cell."""
    record = logging.LogRecord(*args, **keywords)
    if isinstance(record.args, tuple):
        record.args = tuple(type(arg).__name__ if isinstance(arg, BaseException) else arg for arg in record.args)
    if isinstance(record.msg, BaseException):
        record.msg = type(record.msg).__name__
    if record.exc_info and record.exc_info[0]:
        kind, _error, trace = record.exc_info
        record.exc_info, record.exc_text = None, "".join([*traceback.format_tb(trace), kind.__name__])
    return record


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
