"""Find records by person, unit, level or grade, and date."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pipelines.office import records
from pipelines.office.access import Office, within
from pipelines.office.records import Record
from pipelines.office.store.rows import as_list, folded
from pipelines.storage.jobs import Job

_BATCH = 5000
_FEW_NAMES = 200
_NEWEST_FIRST = "r.day DESC, r.saved_at DESC, r.search_key DESC"


@dataclass(frozen=True)
class Query:
    """``text`` is part of an ID, a name or a plan. ``words`` is in a decision, or is an author or a model's version.

    ``unit`` takes in the units below it, and ``final`` is the level or grade that counts.
    """

    job: Job | None = None
    text: str = ""
    unit: str = ""
    final: str | None = None
    since: dt.date | None = None
    until: dt.date | None = None
    words: str = ""

    def condition(self) -> tuple[str, list[Any]]:
        """The query as SQL on the records ``r``, with its values."""
        worded = """WITH wanted (words) AS (VALUES (lower(?)))
            SELECT records.rowid FROM wanted, decisions d CROSS JOIN records ON decision = d.id
            WHERE instr(lower(reason || char(10) || d.author), words)
            UNION SELECT rowid FROM records WHERE model = (SELECT words FROM wanted)
            UNION SELECT rowid FROM records WHERE author != '' AND author = (SELECT words FROM wanted) COLLATE NOCASE"""
        parts = {
            "r.job = ?": self.job,
            "instr(r.search_key, ?)": folded(self.text),
            "r.final = ?": self.final,
            "r.day >= ?": self.since,
            "r.day <= ?": self.until,
            f"r.rowid IN ({worded})": self.words.strip(),
        }
        used = {sql: str(value) for sql, value in parts.items() if value}
        return " AND ".join([within(self.unit, "+r.unit"), *used]), list(used.values())


@dataclass(frozen=True)
class RecordCounts:
    """How many records there are, and how many were overridden. ``finals`` are the results that occur."""

    records: int
    overridden: int
    raised: int
    lowered: int
    finals: list[str]


def totals(office: Office, job: Job, unit: str = "") -> RecordCounts:
    """The counts for one job, in the units that the account sees."""
    with office.reading() as database:
        rows = database.execute(
            f"""SELECT final, direction, overridden, sum(count) FROM totals
            WHERE job = ? AND count > 0 AND {office.scope()} AND {within(unit)} GROUP BY 1, 2, 3 ORDER BY 4 DESC""",
            (job,),
        )
        counts = [(final, direction, overridden, count) for final, direction, overridden, count in rows]
    return RecordCounts(
        records=sum(count for *_kind, count in counts),
        overridden=sum(count for _final, _direction, overridden, count in counts if overridden),
        raised=sum(count for _final, direction, _overridden, count in counts if direction > 0),
        lowered=sum(count for _final, direction, _overridden, count in counts if direction < 0),
        finals=list(dict.fromkeys(final for final, *_rest in counts if final)),
    )


def _matches(office: Office, query: Query, column: str, limit: str = "") -> list[Any]:
    condition, values = query.condition()
    with office.reading() as database:
        source = "records r"
        if query.text.strip():
            named = "SELECT search_key FROM search_keys WHERE instr(search_key, ?) LIMIT ?"
            keys = [key for (key,) in database.execute(named, (folded(query.text), _FEW_NAMES + 1))]
            if len(keys) <= _FEW_NAMES:  # Otherwise matches are so common that the newest records soon fill a page.
                source = "json_each(?) CROSS JOIN records r INDEXED BY records_by_search_key ON r.search_key = value"
                values = [as_list(keys), *values]
        sql = f"SELECT r.{column} FROM {source} WHERE {office.scope('+r.unit')} AND {condition}"
        return [key for (key,) in database.execute(f"{sql} ORDER BY {_NEWEST_FIRST} {limit}", values)]


def _with(office: Office, column: str, keys: list[Any]) -> list[Record]:
    condition = f"r.{column} IN (SELECT value FROM json_each(?))"
    return records.select(office, condition, (as_list(keys),), order=_NEWEST_FIRST)


def search(office: Office, query: Query, *, most: int = 50, skip: int = 0) -> list[Record]:
    """Some of the records that match, newest first."""
    with office.reading():  # The index holds the rowid, so only the records that are shown are read.
        found = _with(office, "rowid", _matches(office, query, "rowid", f"LIMIT {most:d} OFFSET {skip:d}"))
    office.log("viewed", query.job or "records")
    return found


def every_match(office: Office, query: Query) -> Iterator[tuple[list[Record], float]]:
    """All that match, a batch at a time so that others can save meanwhile, with the share that is done."""
    ids = _matches(office, query, "id")
    office.log("exported", query.job or "records", count=len(ids))
    for start in range(0, len(ids), _BATCH):
        yield _with(office, "id", ids[start : start + _BATCH]), min(1, (start + _BATCH) / len(ids))
