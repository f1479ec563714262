"""A page as the menu lists it."""

from dataclasses import dataclass
from importlib import import_module

from pipelines.i18n import Message
from pipelines.office.access import Permission


@dataclass(frozen=True)
class Page:
    """``module`` is under ``dashboard.views``, has a function ``page``, and is imported only when it is opened.

    The menu leaves out a page that ``needs`` what the account lacks. It is the office that refuses the work.
    """

    title: Message
    module: str
    needs: Permission | None = "casework"

    def show(self) -> None:
        """Draw the page."""
        import_module(f"dashboard.views.{self.module}").page()
