"""Units: township offices, schools and plants. Each is known by its path, such as 城东镇/中心小学."""

from collections.abc import Iterable
from itertools import accumulate

from pipelines.office.access import Office
from pipelines.office.store.rows import folded


def tidy_path(typed: str) -> str:
    """A path as it is stored.

    >>> tidy_path(" 城东镇 ／ 中心  小学/")
    '城东镇/中心 小学'
    """
    return "/".join(filter(None, (" ".join(part.split()) for part in typed.replace("／", "/").split("/"))))


def lineage(unit: str) -> list[str]:
    """The whole office, and then each unit down to this one.

    >>> lineage("甲/乙")
    ['', '甲', '甲/乙']
    """
    return ["", *accumulate(unit.split("/"), "{}/{}".format)] if unit else [""]


def units(office: Office) -> list[str]:
    """The units that the account sees, or for an administrator all of them."""
    scope = "1" if office.may("administer") else office.scope("path")
    with office.workspace.transaction() as database:
        return [path for (path,) in database.execute(f"SELECT path FROM units WHERE {scope} ORDER BY path")]


def resolve(office: Office, names: Iterable[str]) -> dict[str, str]:
    """The unit that each typed name means: a known one, or else a new one under the account's own.

    A blank is the account's own unit. The result may be a unit that the account does not see.
    """
    with office.reading() as database:
        known = [path for (path,) in database.execute("SELECT path FROM units")]
    own, by_path = office.account.unit, {folded(path): path for path in known}
    by_name: dict[str, list[str]] = {}
    for path in known:
        # Far away, the same name is another school or plant. Beside the account's own unit, it is a neighbour.
        if office.sees(path) or path.rpartition("/")[0] in lineage(own):
            by_name.setdefault(_short_name(path.rpartition("/")[2]), []).append(path)

    def meaning(typed: str) -> str:
        path = tidy_path(typed)
        under_own = path if own in lineage(path) else tidy_path(f"{own}/{path}")
        namesakes = by_name.get(_short_name(path), [])
        namesakes = list(filter(office.sees, namesakes)) or namesakes
        found = by_path.get(folded(under_own)) or (namesakes[0] if len(namesakes) == 1 else by_path.get(folded(path)))
        if not found and path:
            by_name.setdefault(_short_name(path), []).append(under_own)
        return found or under_own

    return {name: meaning(name) for name in dict.fromkeys(names)}


def _short_name(name: str) -> str:
    """城东司法所 and 城东所 are one office."""
    return folded(name).replace("司法所", "所")


def register(office: Office, paths: Iterable[str]) -> None:
    """Make units and their parents known. An administrator may add any; others, those that they see."""
    with office.writing("administer" if office.may("administer") else "casework") as database:
        for path in set(paths):
            if not office.may("administer"):
                office.require_unit(path)
            database.executemany("INSERT OR IGNORE INTO units VALUES (?)", [(one,) for one in lineage(path)[1:]])
