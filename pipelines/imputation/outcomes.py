"""Columns that record what happened to a person, or what an officer decided. A guess there would be a false record."""

import re

from pipelines.tables.fields import header_words

_BEFORE = re.compile(r"曾|既往|此前|历史|以往|入矫前|捕前|\b(priors?|previous|past|before|history)\b")
_OUTCOME = re.compile(
    r"再犯(?!罪?(风险|危险|可能))|重新(犯罪|违法)(?!风险|危险|可能)|(再次|二次|又)犯罪|再次?被捕|(重新|再次)入狱|"
    r"recid|re ?offen|re ?arrest|re ?convict|re ?incarcerat|return(ed)? to prison|^(outcome|label|target|结局|结果)$"
)
_RATING = re.compile(
    r"(危[险險]性?|[风風][险險])(评估|評估|评定|评级|等[级級]|级别)(结果|结论|等级|得分|总分|分数)?$|"
    r"(管理|处遇|监管|管控|矫正|评估|评定|最终)(等[级級]|级别)|"
    r"分级管理|分类管理|(管理|监管)类别|^(再犯罪?)?(危险|风险)程度$|^评估(总分|得分|结论)$|"
    r"^(officer )?(risk (rating|level|assessment)|(management|supervision|final) (level|tier))$"
)


def _forms(name: str) -> str:
    """A header's words, with no spaces between Chinese characters."""
    return re.sub(r"(?<=[^\x00-\x7f]) (?=[^\x00-\x7f])", "", header_words(name))


def names_the_past(name: str) -> bool:
    """Whether a header says that its column is about the time before the assessment."""
    return bool(_BEFORE.search(_forms(name)))


def names_outcome(name: str) -> bool:
    """Whether a header says that its column records reoffending.

    >>> [names_outcome(name) for name in ("SFZFZ", "two_year_recid", "Prior_Rearrests", "再犯罪风险")]
    [True, True, False, False]
    """
    return bool(_OUTCOME.search(_forms(name))) and not names_the_past(name)


def names_rating(name: str) -> bool:
    """Whether a header says that its column is an officer's rating or supervision level."""
    return bool(_RATING.search(_forms(name)))


def is_record(name: str) -> bool:
    """Whether a column is an outcome or a rating."""
    return names_outcome(name) or names_rating(name)
