"""Start the server with the product's own settings, wherever it is started from."""

import ipaddress
import logging
import tomllib
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipelines.errors import UserError

_CONFIG = Path(__file__).parents[1] / ".streamlit" / "config.toml"
# The browser itself refuses to load anything from elsewhere, whatever a page might hold.
_CONTENT_POLICY = (
    b"default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'self'; frame-ancestors 'self'"
)


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach an address."""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def server_settings(*, host: str, port: int | None, open_browser: bool, demo: bool) -> dict[str, Any]:
    """Streamlit's options, which override every other source of them."""
    from dashboard.deployment import DEMO_MEGABYTES

    if not is_loopback(host) and not demo:
        raise UserError(
            "{host} can be reached from other computers, and there is no login. Use 127.0.0.1, or add --demo.",
            host=host,
        )
    settings = dict(_flattened(tomllib.loads(_CONFIG.read_text(encoding="utf-8"))))
    own_name = f"[{host}]" if ":" in host else host
    settings["server.allowedHosts"] = [*settings["server.allowedHosts"], own_name] if is_loopback(host) else ["*"]
    settings |= {"server.address": host, "server.headless": not open_browser}
    settings |= {"server.port": port} if port else {}
    return settings | ({"server.maxUploadSize": DEMO_MEGABYTES, "server.disconnectedSessionTTL": 10} if demo else {})


def launch(*, host: str, port: int | None, open_browser: bool, workspace: Path | None, demo: bool) -> None:
    """Serve the dashboard until interrupted."""
    settings = server_settings(host=host, port=port, open_browser=open_browser, demo=demo)

    import streamlit as st
    from starlette.formparsers import MultiPartParser
    from starlette.middleware import Middleware
    from starlette.middleware.trustedhost import TrustedHostMiddleware
    from streamlit import net_util

    from dashboard import app, deployment

    deployment.configure(workspace=workspace, demo=demo)
    # Streamlit would ask an outside service for this machine's address.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    # Starlette would spool a large upload to a temporary file.
    MultiPartParser.spool_max_size = 2**40
    logging.setLogRecordFactory(record_without_values)
    middleware = [
        Middleware(TrustedHostMiddleware, allowed_hosts=settings["server.allowedHosts"], www_redirect=False),
        Middleware(_ContentPolicy),
    ]
    st.App(app.main, middleware=middleware).run(config=settings)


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


class _ContentPolicy:
    def __init__(self, app: Any) -> None:
        self.app = app

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        async def send_with_policy(message: Any) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [
                    *message.get("headers", ()),
                    (b"content-security-policy", _CONTENT_POLICY),
                ]
            await send(message)

        await self.app(scope, receive, send_with_policy)


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
