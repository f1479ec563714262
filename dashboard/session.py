"""One browser tab. The user's work is on their desk, so a tab holds only what is on show in it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from dashboard.deployment import Desks
from pipelines.i18n import Language
from pipelines.office.access import Account, Office
from pipelines.office.desk import Desk

if TYPE_CHECKING:
    from dashboard.server.downloads import Download
    from pipelines.office.work import Work

W = TypeVar("W", bound="Work")
T = TypeVar("T")


@dataclass
class Run:
    """What one run of the page's script has drawn so far."""

    has_editor: bool = False
    choose_column: Callable[[str, list[str]], None] | None = None


@dataclass
class Tab:
    """``views`` are choices that change only what is shown, such as the open part of a page or a search."""

    account: Account
    desks: Desks
    language: Language
    is_practising: bool = False
    page: str = ""
    views: dict[str, Any] = field(default_factory=dict)
    drawn_on: dict[str, tuple[str, str]] = field(default_factory=dict)
    clicked: set[str] = field(default_factory=set)
    download: Download | None = None
    run: Run = field(default_factory=Run)
    _shown: dict[str, tuple[object, Any]] = field(default_factory=dict)

    @property
    def desk(self) -> Desk:
        """The desk that the tab is working at."""
        return self.desks.practice if self.is_practising else self.desks.own

    def cached(self, name: str, make: Callable[[], T], inputs: object = None) -> T:
        """What ``make`` last gave this tab, while the ``inputs`` and the workspace are as they were."""
        inputs = (inputs, self.desk, self.desk.office.revision, self.language)
        if name not in self._shown or self._shown[name][0] != inputs:
            self._shown[name] = (inputs, make())
        return self._shown[name][1]


def tab() -> Tab:
    """The tab whose script is running."""
    return st.session_state["tab"]


def desk() -> Desk:
    """The user's own desk, or the practice one."""
    return tab().desk


def office() -> Office:
    """The workspace, as this user may use it."""
    return desk().office


def work(kind: type[W]) -> W:
    """A job's work in progress."""
    return desk().work(kind)


def practise() -> None:
    """Go to the practice desk, where samples never touch the user's own work."""
    tab().is_practising = True


def leave_practice() -> None:
    """Go back to the user's own desk."""
    tab().is_practising = False
