"""A user who speaks Streamlit's protocol directly. Many browsers would crowd out the server being measured."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from ssl import SSLContext

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect


class Client:
    """Widgets are known by their keys and by their labels. ``waits`` has the seconds that each answer took."""

    def __init__(self, socket: ClientConnection) -> None:
        self._socket, self._widgets, self._page = socket, {}, ""
        self.errors: list[str] = []
        self.waits: list[float] = []

    def run(self, page: str | None = None, click: str | None = None, values: dict[str, object] | None = None) -> str:
        """Open a page, click a button or change some widgets, and return all that the server then showed."""
        message, shown, start = BackMsg(), [], time.perf_counter()
        self._page = message.rerun_script.page_name = self._page if page is None else page
        states = message.rerun_script.widget_states.widgets
        if click:
            states.add(id=self._widgets[click], trigger_value=True)
        for name, value in (values or {}).items():
            if isinstance(value, list):
                states.add(id=self._widgets[name]).string_array_value.data.extend(value)
            else:
                states.add(id=self._widgets[name], string_value=value)  # None clears a choice.
        self._socket.send(message.SerializeToString())
        while True:
            answer = ForwardMsg.FromString(self._socket.recv(timeout=120))
            element = answer.delta.new_element
            widget = getattr(element, element.WhichOneof("type") or "empty")
            if getattr(widget, "id", "") and hasattr(widget, "label"):
                self._widgets[widget.label] = self._widgets[widget.id.split("-", 2)[-1]] = widget.id
            if element.HasField("exception") or element.alert.format == element.alert.ERROR:
                self.errors.append(element.alert.body)
            shown.append(element.html.body + element.alert.body + element.markdown.body + element.heading.body)
            if answer.HasField("script_finished") and answer.script_finished != answer.FINISHED_EARLY_FOR_RERUN:
                self.waits.append(time.perf_counter() - start)
                return "".join(shown)

    def expect(self, text: str, shown: str) -> str:
        """Count an error unless a text is shown, at once or when the work in the background has ended."""
        deadline = time.monotonic() + 120
        while text not in shown and ("cancel-training" in self._widgets or "cancel-download" in self._widgets):
            self._widgets = {name: one for name, one in self._widgets.items() if not name.startswith("cancel-")}
            time.sleep(0.5)
            shown = self.run() if time.monotonic() < deadline else shown
        self.errors += [] if text in shown else [f"no {text}"]
        return shown


@contextmanager
def client(url: str, cookie: str = "", tls: SSLContext | None = None) -> Iterator[Client]:
    """A new tab on a server."""
    address, headers = f"{url.replace('http', 'ws')}/_stcore/stream", {"Cookie": cookie}
    options = {"proxy": None, "max_size": None, "ssl": tls, "ping_timeout": None, "open_timeout": 120}
    with connect(address, subprotocols=["streamlit"], additional_headers=headers, **options) as socket:
        yield Client(socket)
