"""The numbers, letters and tick boxes that a printed scale puts before its items and answers."""

import re
import unicodedata

_CIRCLED = re.compile("[①-⑳]")
# 1.5 is a number and 1、2 a list, but no one is 1.25 years old.
_MARK = re.compile(
    r"^[□☐○◯]? ?(\((\d\d?|[A-Za-z]|[一二三四五六七八九十]+)\)|([A-Za-z]|[一二三四五六七八九十]+)[、)]|"
    r"[A-Za-z]\.(?![A-Za-z]\.)|"
    r"\d\d?\)|\d\d?\.(?=\D|\d\d.*岁)|\d\d?、(?!\d+\D?(、|$)))? ?(?=.)"
)


def uncircled(text: str) -> str:
    """① as (1). Tidying would make it a digit of the number after it."""
    return _CIRCLED.sub(lambda found: f"({unicodedata.numeric(found[0]):g})", text)


def unnumbered(text: str) -> str:
    """A tidied item or answer without its mark.

    >>> [unnumbered(text) for text in ("A.务农", "(2)25-44岁", "1.25岁以下", "1.5以下", "1、2次", "□无")]
    ['务农', '25-44岁', '25岁以下', '1.5以下', '1、2次', '无']
    """
    return _MARK.sub("", text)
