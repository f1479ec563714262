"""The route that hands a finished download to the account that asked for it."""

import mimetypes
import re
import secrets
from dataclasses import dataclass, field
from urllib.parse import quote
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pipelines.office.access import Account
from pipelines.office.background import Task

# A download lives only as long as its tab holds it.
_offered: "WeakValueDictionary[str, Download]" = WeakValueDictionary()


@dataclass(eq=False)
class Download:
    """A file that is being made, or is ready."""

    account: Account
    file_name: str
    task: Task[bytes]
    is_over: bool = False
    token: str = field(default_factory=secrets.token_urlsafe)

    def __post_init__(self) -> None:
        self.file_name = re.sub(r'[\x00-\x1f\\/:*?"<>|]', "_", self.file_name)[-150:]
        _offered[self.token] = self

    @property
    def address(self) -> str:
        """Where the browser fetches it."""
        return f"/download/{self.token}"


async def _hand_over(request: Request) -> Response:
    download = _offered.get(request.path_params["token"])
    if download is None or download.task.result is None or download.account != request.scope["account"]:
        return Response(status_code=404)
    download.is_over = True
    headers = {
        "content-disposition": f"attachment; filename*=UTF-8''{quote(download.file_name)}",
        "cache-control": "no-store",
    }
    return Response(download.task.result, 200, headers, mimetypes.guess_type(download.file_name)[0])


ROUTE = Route("/download/{token}", _hand_over)
