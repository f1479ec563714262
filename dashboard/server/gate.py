"""Who gets in. Without the key, or a sign-in, no page, socket, upload or download answers."""

import html
from pathlib import Path
from string import Template
from urllib.parse import parse_qs, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from dashboard.deployment import Deployment
from pipelines.errors import UserError
from pipelines.i18n import Message, in_language
from pipelines.office.access import Account

_PAGE = Template(Path(__file__).with_name("gate.html").read_text(encoding="utf-8"))
_FORM = Template(
    """<form method="post" action="/sign-in"><p role="alert">$problem</p>
    <label>$account<input name="name" autocomplete="username" required autofocus></label>
    <label>$password<input name="password" type="password" required></label><button>$sign_in</button></form>"""
)
_HEADERS = {
    # The browser itself refuses to load anything from elsewhere, whatever a page might hold.
    "content-security-policy": (
        "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'self'; frame-ancestors 'self'"
    ),
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_KEY_SECONDS = 400 * 86400  # the longest that browsers keep a cookie
_LONGEST_FORM = 4096
_POLICY_VIOLATION = 1008


class Gate:
    """Middleware before every route."""

    def __init__(self, app: ASGIApp, deployment: Deployment) -> None:
        self.app, self.deployment = app, deployment

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._socket(HTTPConnection(scope), receive, send)
        else:
            await self._request(Request(scope, receive), send)

    async def _account(self, connection: HTTPConnection) -> Account | None:
        if not self.deployment.sign_ins:
            return self.deployment.account(connection.cookies)
        return await run_in_threadpool(self.deployment.account, connection.cookies)  # It reads the workspace.

    async def _socket(self, connection: HTTPConnection, receive: Receive, send: Send) -> None:
        async def receive_while_signed_in() -> Event:
            message = await receive()
            if message["type"] != "websocket.receive" or await self._account(connection):
                return message
            await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
            return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}

        if _is_same_origin(connection) and await self._account(connection):
            await self.app(connection.scope, receive_while_signed_in, send)
        else:
            await send({"type": "websocket.close", "code": _POLICY_VIOLATION})

    async def _request(self, request: Request, send: Send) -> None:
        deployment, headers = self.deployment, Response(headers=_HEADERS)
        del headers.headers["content-length"]

        async def send_with_headers(message: Event) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).raw.extend(headers.raw_headers)
            await send(message)

        account, answer = await self._account(request), self.app
        brings_key = deployment.is_key(request.query_params.get("key", ""))
        is_page = request.headers.get("sec-fetch-dest") == "document"
        if deployment.workspace and not deployment.sign_ins and (brings_key or (account and is_page)):
            headers.set_cookie(deployment.cookie, deployment.key, _KEY_SECONDS, httponly=True)
            account = deployment.account({deployment.cookie: deployment.key})
        if not _is_same_origin(request):
            answer = Response(status_code=403)
        elif deployment.sign_ins and request.method == "POST" and request.url.path in ("/sign-in", "/sign-out"):
            answer = await self._sign_in(request)
        elif account is None:
            answer = self._refusal()
        request.scope["account"] = account
        await answer(request.scope, request.receive, send_with_headers)

    async def _sign_in(self, request: Request) -> Response:
        sign_ins, cookie = self.deployment.sign_ins, self.deployment.cookie
        assert sign_ins
        await run_in_threadpool(sign_ins.sign_out, request.cookies.get(cookie, ""))
        response = RedirectResponse("/", 303)
        if request.url.path == "/sign-out":
            response.delete_cookie(cookie)
            return response
        if not 0 < int(request.headers.get("content-length", 0)) <= _LONGEST_FORM:
            return self._refusal()
        form = {name: values[0] for name, values in parse_qs((await request.body()).decode("latin-1")).items()}
        try:
            token = await run_in_threadpool(sign_ins.sign_in, form.get("name", ""), form.get("password", ""))
        except UserError as error:
            return self._refusal(error.message)
        response.set_cookie(cookie, token, httponly=True, secure=request.url.scheme == "https")
        return response

    def _refusal(self, problem: Message | None = None) -> Response:
        """In both languages, since nothing is known about the visitor."""
        if self.deployment.sign_ins:
            body = _FORM.substitute(
                problem=_both(problem) if problem else "",
                account=_both(Message("Account"), " / "),
                password=_both(Message("Password"), " / "),
                sign_in=_both(Message("Sign in"), " / "),
            )
        else:
            where = Message(
                "This address lacks your key. The whole address is in the window that started Mingjian. "
                "You can also start Mingjian again (double-click it, or run “mingjian serve”), and it opens the page."
            )
            body = f"<p>{_both(where, '</p><p>')}</p>"
        return HTMLResponse(_PAGE.substitute(body=body), 401, {"cache-control": "no-store"})


def _is_same_origin(connection: HTTPConnection) -> bool:
    """A page on another port of this computer is sent the cookie too, so the cookie alone proves too little."""
    origin = connection.headers.get("origin")
    return origin is None or urlsplit(origin).netloc == connection.headers.get("host")


def _both(text: Message, between: str = "<br>") -> str:
    shown = []
    for language in ("zh", "en"):
        with in_language(language):
            shown.append(html.escape(str(text)))
    return between.join(shown)
