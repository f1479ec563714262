"""Settings, which a supervisor makes for a unit and those below it, and each account's own preferences."""

from pipelines.office.access import Office
from pipelines.office.store.rows import as_list
from pipelines.office.units import lineage


def setting(office: Office, key: str) -> str | None:
    """The value that was set for the account's unit, or for the nearest unit above it."""
    with office.reading() as database:
        return database.execute(
            """SELECT value FROM settings WHERE key = ? AND unit IN (SELECT value FROM json_each(?))
            ORDER BY length(unit) DESC LIMIT 1""",
            (key, as_list(lineage(office.account.unit))),
        ).get


def change_setting(office: Office, key: str, value: str) -> None:
    """Set a value for the supervisor's unit."""
    with office.writing("supervise") as database:
        database.execute("INSERT OR REPLACE INTO settings VALUES (?, ?, ?)", (office.account.unit, key, value))
        office.log("changed", "setting", f"{key} = {value}")


def preference(office: Office, key: str) -> str | None:
    """Something that the account chose for itself, such as the language."""
    with office.workspace.transaction() as database:
        query = "SELECT value FROM preferences WHERE account = ? AND key = ?"
        return database.execute(query, (office.account.name, key)).get


def prefer(office: Office, key: str, value: str) -> None:
    """Remember a preference."""
    if preference(office, key) != value:
        with office.workspace.transaction(writing=True) as database:
            database.execute("INSERT OR REPLACE INTO preferences VALUES (?, ?, ?)", (office.account.name, key, value))
