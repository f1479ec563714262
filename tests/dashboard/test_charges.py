import threading

import pytest
from streamlit.testing.v1 import AppTest

from dashboard import deployment
from dashboard.views.charges import train
from pipelines.charges.samples import SAMPLE, examples

FEW = b"".join(SAMPLE.read_bytes().splitlines(keepends=True)[:41])


def script():
    from importlib import import_module

    import streamlit as st

    from dashboard.widgets.text import problems

    with problems():
        import_module(f"dashboard.views.charges.{st.session_state['view']}").page()


@pytest.fixture(autouse=True)
def demo(monkeypatch):
    monkeypatch.setattr(deployment, "_demo", True)
    monkeypatch.setattr(deployment, "_workspace", None)


def opened(view):
    app = AppTest.from_function(script, default_timeout=60)
    app.session_state["view"], app.session_state["language"] = view, "en"
    return app.run()


def shown(app):
    assert not app.exception
    parts = [e.proto.body for kind in ("html", "markdown", "info", "warning", "error") for e in app.get(kind)]
    return " ".join(parts).replace("\\", "")


def upload(app, data):
    app.file_uploader[-1].set_value(("cases.csv", data, "text/csv")).run()


def finish_training(app):
    app.button(key="train-charges").click().run()
    app.session_state["charges.job"].join()
    app.run()


@pytest.fixture
def training(monkeypatch):
    monkeypatch.setattr(train, "has_networks", lambda: False)
    app = opened("train")
    upload(app, FEW)
    return app


def test_the_answer_follows_the_text_and_markup_stays_text():
    app = opened("predict")
    app.text_area[0].set_value("<img src=x>" + examples()[0][1]).run()
    assert all(part in shown(app) for part in ("盗窃罪", "Article 264", "<mark", "&lt;img src=x&gt;"))
    assert "<img" not in shown(app)
    app.button(key="example-4").click().run()
    assert "does not seem to describe an offence" in shown(app)
    assert "盗窃" not in shown(app)


def test_a_long_text_is_not_sent_back_whole_and_a_longer_one_is_refused():
    app = opened("predict")
    app.text_area[0].set_value("本案现已审理终结。" * 4000 + examples()[1][1]).run()
    assert "故意伤害罪" in shown(app)
    assert len(shown(app)) < 8000
    app.text_area[0].set_value("字" * 50_001).run()
    assert "limit of 50,000" in shown(app)


def test_a_file_is_answered_checked_and_replaced():
    app = opened("predict")
    app.button_group(key="charges.mode").set_value("file").run()
    upload(app, FEW)
    assert "of 40 cases" in shown(app)
    app.button_group[-1].set_value("check").run()
    assert "Macro F1" in shown(app)
    upload(app, f"案情\n{examples()[4][1]}\n".encode())
    assert "0 of 1 cases" in shown(app)


def test_training_without_torch_says_how_to_add_it_and_still_works(training):
    assert "neural" in shown(training)
    finish_training(training)
    assert "of 2 test cases" in shown(training)
    assert "not measured" in shown(training)
    for view in ("one", "mistakes", "loss"):
        training.button_group[-1].set_value(view).run()
        assert "AUPR" not in shown(training)
    training.button_group(key="charges.training_view").set_value("steps").run()
    assert "line-through" in shown(training)


def test_results_go_when_a_setting_or_the_file_changes(training):
    finish_training(training)
    training.number_input(key="charges.seed").set_value(1).run()
    assert "test cases" not in shown(training)
    training.number_input(key="charges.seed").set_value(0).run()
    assert "test cases" in shown(training)
    upload(training, FEW + FEW.splitlines()[-1])
    assert "test cases" not in shown(training)


def test_training_waits_its_turn_and_can_be_cancelled(training, monkeypatch):
    monkeypatch.setattr(train, "_turn", threading.Semaphore(0))
    training.button(key="train-charges").click().run()
    training.button(key="cancel-training").click().run()
    training.session_state["charges.job"].join()
    assert "cancelled" in shown(training.run())


def test_the_demo_caps_training(monkeypatch):
    monkeypatch.setattr(train, "DEMO_CASES", 30)
    app = opened("train")
    upload(app, FEW)
    assert "at most 30 cases" in shown(app)
