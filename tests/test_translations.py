import ast
import re
from collections import defaultdict
from string import Formatter

from babel.messages.pofile import read_po

from assets import ASSETS
from pipelines.errors import UserError
from pipelines.i18n import in_language, language_of
from tests.helpers import ROOT

# A module's messages go in the first catalogue whose pattern its path matches.
CATALOGUES = {
    "risk": "risk|imputation",
    "drills": "drill",
    "charges": "charge",
    "models": "trees|scorecards|questions",
    "tables": "tables|cli/(reading|roster|common)",
    "office": "",
}


def messages_in_the_code():
    found = defaultdict(set)
    for path in (*(ROOT / "pipelines").rglob("*.py"), *(ROOT / "dashboard").rglob("*.py")):
        place = path.relative_to(ROOT).as_posix()
        catalogue = next(name for name, pattern in CATALOGUES.items() if re.search(pattern, place))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            is_message = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("_", "Message", "UserError")
            if is_message and isinstance(node.args[0], ast.Constant):
                found[catalogue].add(node.args[0].value)
    return found


def placeholders(text):
    return {(name, form) for _text, name, form, _conversion in Formatter().parse(text) if name}


def test_every_message_has_one_translation_with_the_same_placeholders():
    translations = defaultdict(set)
    for name, messages in messages_in_the_code().items():
        with (ASSETS / "locales" / "zh" / f"{name}.po").open("rb") as file:
            chinese = {entry.id: entry.string for entry in read_po(file) if entry.id}
        assert set(chinese) == messages, name
        assert [text for text, zh in chinese.items() if not zh or placeholders(text) != placeholders(zh)] == []
        for text, zh in chinese.items():
            translations[text].add(zh)
    assert {text: found for text, found in translations.items() if len(found) > 1} == {}


def test_a_stored_message_follows_the_language():
    error = UserError("Give a reason for the override.")
    with in_language(language_of("zh-TW")):
        assert str(error) == "请填写调整理由。"
    assert str(error) == "Give a reason for the override."
