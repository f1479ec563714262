import ast
from string import Formatter

from babel.messages.pofile import read_po

from assets import ASSETS
from pipelines.errors import UserError
from pipelines.i18n import in_language, language_of
from tests.helpers import ROOT


def messages_in_the_code():
    for path in (*(ROOT / "pipelines").rglob("*.py"), *(ROOT / "dashboard").rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            is_message = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("_", "Message", "UserError")
            if is_message and isinstance(node.args[0], ast.Constant):
                yield node.args[0].value


def placeholders(text):
    return {(name, form) for _text, name, form, _conversion in Formatter().parse(text) if name}


def test_every_message_has_one_translation_with_the_same_placeholders():
    with (ASSETS / "locales" / "zh" / "mingjian.po").open("rb") as file:
        chinese = {entry.id: entry.string for entry in read_po(file) if entry.id}
    assert set(chinese) == set(messages_in_the_code())
    assert [text for text, zh in chinese.items() if not zh or placeholders(text) != placeholders(zh)] == []


def test_a_stored_message_follows_the_language():
    error = UserError("Give a reason for the override.")
    with in_language(language_of("zh-TW")):
        assert str(error) == "请填写调整理由。"
    assert str(error) == "Give a reason for the override."
