"""Who the suspects of a normalised text are, and what it says that each of them did."""

import re

from pipelines.charges.text import SURNAMES

_SURNAME = f"[{''.join(sorted(SURNAMES - set('甲乙丙戊')))}黄周马林高于余叶程任钟金石方白江毛万钱严]"
_MASKED = r"[\u4e00-\u9fff](?<![某人在于市县区])[某×*]+(?:[甲乙丙丁]|\d(?![\d年月]))?(?![市县区镇村路省]|公司)"
_MASKED += f"|[小老]{_SURNAME}|{_SURNAME}[三四五六]"
_ACCUSED = re.compile(rf"(?:被告人|嫌疑人)((?:(?:{_MASKED}|{_SURNAME}\w\w?(?=、))、?)+|{_SURNAME}\w\w)")
_BYSTANDER = re.compile(rf"(?:被害人|民警|证人|失主)({_MASKED})")
_NAME = re.compile(_MASKED)
_CLAUSE = re.compile(r"[^,。;:!?\n]+")
_LEAD_IN = r"(?:[\d年月日时分许]|其间|期间|随?后来?|事后|次日|同时|当[天晚日]|另外?|案发后|而|由|\s)*"
_ROLE = r"(?:被告人|犯罪嫌疑人|嫌疑人)"
_MOST_PEOPLE = 12
_OPENING = re.compile(f"{_LEAD_IN}({_ROLE})?")
_AND = re.compile(f"(?:、|和|与|及|伙同|纠集){_ROLE}?")


def accounts(text: str) -> dict[str, str]:
    """For each suspect, the clauses of which they are the subject. A clause with no subject continues the last.

    >>> accounts("曹某、严某潜入工地,窃取电缆。华某明知是赃物仍收购。")
    {'曹某': '曹某、严某潜入工地,窃取电缆', '严某': '曹某、严某潜入工地,窃取电缆', '华某': '华某明知是赃物仍收购'}
    """
    names = _suspects(text)
    if not 2 <= len(names) <= _MOST_PEOPLE:
        return {}
    clauses: dict[str, list[str]] = {}
    subjects: list[str] = []
    for clause in _CLAUSE.findall(text):
        named, has_subject = _subjects(clause, names)
        subjects = named if has_subject else subjects
        for name in subjects:
            clauses.setdefault(name, []).append(clause)
    return {name: ",".join(parts) for name, parts in clauses.items()}


def _suspects(text: str) -> list[str]:
    """The people called accused, or else all who are named and are not victims or witnesses. Longest first."""
    names = set()
    for written in (name for found in _ACCUSED.findall(text) for name in found.split("、") if name):
        # An unmasked name has no clear end, so it counts only as far as the text repeats it.
        repeated = (name for name in (written, written[:2]) if text.count(name) > 1)
        names.add(written if _NAME.fullmatch(written) or f"{written}、" in text else next(repeated, ""))
    if not names:
        names = set(_NAME.findall(text)) - set(_BYSTANDER.findall(text))
    return sorted(names - {""}, key=lambda name: (-len(name), name))


def _subjects(clause: str, names: list[str]) -> tuple[list[str], bool]:
    found: list[str] = []
    link = opening = _OPENING.match(clause)
    while link and (name := next((name for name in names if clause.startswith(name, link.end())), None)):
        found.append(name)
        end = link.end() + len(name)
        if clause.startswith(("的", "被", "案发"), end):
            return [], False
        link = _AND.match(clause, end)
    return found, bool(found or (opening and opening[1]))
