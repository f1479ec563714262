"""The pages without a browser."""

import html
import re
from types import SimpleNamespace

import streamlit as st
from streamlit.testing.v1 import AppTest

from dashboard import navigation


def script():
    from dashboard import app

    app.main()


def current_page():
    name = st.session_state["open"]
    return name, SimpleNamespace(run=navigation.PAGES[name].show)


def go(name):
    st.session_state["open"] = name
    st.rerun()


class Pages:
    """One tab. ``run`` fails on any error on the page, unless it is told to expect one."""

    def __init__(self, language="en"):
        self.app = AppTest.from_function(script, default_timeout=120)
        self.open("home").tab.language = language

    @property
    def tab(self):
        return self.app.session_state["tab"]

    def work(self, kind):
        return self.tab.desk.work(kind)

    def run(self, error=None):
        self.app.run()
        assert not self.app.exception, self.app.exception[0].value
        errors = " ".join(one.value for one in self.app.error).replace("\\", "").replace("\u2060", "")
        assert error in errors if error else not errors, errors
        return self

    def open(self, name):
        self.app.session_state["open"] = name
        return self.run()

    def widget(self, kind, label):
        found = [one for one in self.app.get(kind) if re.sub(r"[\\\u2060]", "", one.label) == label]
        assert found, [one.label for one in self.app.get(kind)]
        return found[0]

    def click(self, label, error=None):
        self.widget("button", label).click()
        return self.run(error)

    def set(self, kind, label, value, error=None):
        self.widget(kind, label).set_value(value)
        return self.run(error)

    def part(self, name, value):
        """Choose in a `fields.switch` or another `fields.view`."""
        self.tab.views[name] = value
        return self.run()

    def upload(self, name, data, nth=0, error=None):
        uploader, file = self.app.get("file_uploader")[nth], (name, data, "application/octet-stream")
        uploader.set_value([file] if uploader.proto.multiple_files else file)
        return self.run(error)

    def train(self, kind, label="Train"):
        self.widget("button", label).click().run()
        self.work(kind).training.wait()
        return self.run()

    def download(self, label):
        download = self.click(label).tab.download
        download.task.wait()
        assert download.task.problem is None
        return download.task.result

    @property
    def text(self):
        kinds = ("html", "markdown", "caption", "subheader", "info", "warning", "success")
        shown = " ".join(one.proto.body for kind in kinds for one in self.app.get(kind))
        return html.unescape(re.sub(r"(?s)<(style|script)>.*?</\1>|<[^>]+>|[\\\u2060]", "", shown))
