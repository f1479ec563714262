"""The numbers, letters and tick boxes that a printed scale puts before its items and answers."""

import re

from pipelines.tables.cells import tidy

# Texts that may begin with a mark, for Arrow to find quickly.
MARKED = r"^\s*([①-⑳□☐○◯(（]|[\pL\pN]{1,3}([、)）]|[.．].*\PN))"
# 1.5 is a number and 1、2 a list, but no one is 1.25 years old.
_MARK = re.compile(
    r"^[□☐○◯]? ?(\((\d\d?|[A-Za-z]|[一二三四五六七八九十]+)\)|([A-Za-z]|[一二三四五六七八九十]+)[、)]|"
    r"[A-Za-z]\.(?![A-Za-z]\.)|"
    r"\d\d?\)|\d\d?\.(?=\D|\d\d.*岁)|\d\d?、(?!\d+\D?(、|$)))? ?(?=.)"
)


def unnumbered(text: str) -> str:
    """An item or answer, tidied and without its mark. Tidying alone would make ①25 into 125.

    >>> [unnumbered(text) for text in ("A.务农", "②25-44岁", "1.25岁以下", "1.5以下", "1、2次", "□无")]
    ['务农', '25-44岁', '25岁以下', '1.5以下', '1、2次', '无']
    """
    return _MARK.sub("", tidy(re.sub(r"^\s*[①-⑳](?=\s*\S)", "(1)", text)))
