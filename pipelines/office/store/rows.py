"""How IDs, times and searchable text are written in the workspace."""

import datetime as dt
import hashlib
import json
import unicodedata
import uuid
from collections.abc import Iterable


def new_id() -> str:
    """An ID that nothing else has."""
    return uuid.uuid4().hex


def id_of(*parts: object) -> str:
    """The same ID for the same parts, in every workspace, so that a second save or a restore makes no copy."""
    return hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=12).hexdigest()


def now() -> str:
    """The local time, in a form that sorts."""
    return dt.datetime.now().isoformat(" ", "microseconds")


def folded(text: str) -> str:
    """Text without the differences of spacing, width and case that a typist makes.

    >>> folded("张　三"), folded("ＡＢ 01")
    ('张三', 'ab01')
    """
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def search_key(*texts: str) -> str:
    """What a search looks through. No search holds the space that parts the texts."""
    return " ".join(map(folded, filter(None, texts)))


def as_list(values: Iterable[object]) -> str:
    """Any number of values as one parameter, for ``IN (SELECT value FROM json_each(?))``."""
    return json.dumps(list(values))
