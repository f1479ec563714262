"""Which columns a model may use: not identities, not protected traits, and nothing that leaks the outcome."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from pipelines.errors import UserError
from pipelines.i18n import Message, _, join
from pipelines.imputation.outcomes import names_outcome
from pipelines.questions import Question, quantile_cuts
from pipelines.risk.checking.metrics import OutcomeCounts
from pipelines.risk.checking.traits import is_protected, is_sensitive
from pipelines.risk.preparing.wording import holds_names, holds_region_codes, is_known_afterwards, is_rating
from pipelines.storage.model_file import Stored
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Integers
from pipelines.tables.fields import header_words, label, require_columns
from pipelines.tables.frames import as_numbers, spread_rows

Reason = Literal[
    "ignored",
    "dropped",
    "identifier",
    "text",
    "empty",
    "constant",
    "date",
    "protected",
    "afterwards",
    "rating",
    "outcome",
    "values",
    "blanks",
]
REASONS: dict[Reason, Message] = {
    "ignored": Message("left out at your request"),
    "dropped": Message("dropped when treating missing values"),
    "identifier": Message("a name or ID, which identifies a person"),
    "text": Message("free text"),
    "empty": Message("empty"),
    "constant": Message("the same for everyone"),
    "date": Message("a date, which will be later for new people than for anyone in training"),
    "protected": Message("protected: ethnicity, race, nationality, native place, religion or politics"),
    "afterwards": Message("a leak: known only after the assessment is made"),
    "rating": Message("an officer's own rating, which the model would only echo"),
    "outcome": Message("another outcome, known only afterwards"),
    "values": Message("a leak: its values give the outcome away"),
    "blanks": Message("a leak: where it is blank gives the outcome away"),
}
LEAKS: tuple[Reason, ...] = ("afterwards", "rating", "outcome", "values", "blanks")
NEVER_USABLE: tuple[Reason, ...] = ("identifier", "text", "empty", "constant")

_RECORD = re.compile(r"前科|累犯|\b(priors?|previous)\b")
_BIRTH = re.compile(r"出生|生日|\b(birth\w*|dob)\b")
_SAMPLE_ROWS = 30_000
_GIVES_AWAY_AUC = 0.95
_PROXY_STRENGTH = 0.5


class Proxy(Stored):
    """A column in use whose values, or whose blanks, largely reveal a protected column or sex."""

    column: str
    protected: str
    by_blanks: bool

    def __str__(self) -> str:
        names = {"column": label(self.column), "protected": label(self.protected)}
        if self.by_blanks:
            return _("Where {column} is blank largely reveals {protected}, so it can stand in for it.", **names)
        return _("{column} largely reveals {protected}, so it can stand in for it.", **names)


class Screening(Stored):
    """The columns given to the model, those left out, and those ``included`` on purpose despite a reason."""

    features: tuple[str, ...]
    excluded: dict[str, Reason]
    included: dict[str, Reason]
    proxies: tuple[Proxy, ...]


def reasons_to_exclude(
    frame: pd.DataFrame, specs: Sequence[ColumnSpec], outcome: Integers, dropped: Collection[str] = ()
) -> dict[str, Reason]:
    """Every column that is left out by default, and why."""
    rows = spread_rows(pd.Series(np.arange(len(frame))), _SAMPLE_ROWS).to_numpy()
    reasons = {spec.name: _reason(frame[spec.name], spec, rows, outcome[rows]) for spec in specs}
    return {name: reason or "dropped" for name, reason in reasons.items() if reason or name in dropped}


def screen(
    frame: pd.DataFrame,
    specs: Sequence[ColumnSpec],
    outcome: Integers,
    *,
    ignore: Collection[str] = (),
    include: Collection[str] = (),
    dropped: Collection[str] = (),
) -> Screening:
    """Apply the defaults and the user's own choices."""
    names = [spec.name for spec in specs]
    reasons = reasons_to_exclude(frame, specs, outcome, dropped)
    for name in require_columns(ignore, names).values():
        reasons[name] = "ignored"
    included = {name: reasons.pop(name) for name in require_columns(include, names).values() if name in reasons}
    for name, reason in included.items():
        if reason in (*NEVER_USABLE, "ignored"):
            raise UserError("{column} cannot be included: it is {reason}.", column=label(name), reason=REASONS[reason])
    features = [name for name in names if name not in reasons]
    if not features:
        why = [
            Message("{column}: {values}", column=label(name), values=REASONS[reason])
            for name, reason in list(reasons.items())[:8]
        ]
        raise UserError(
            "No column is left to train on ({reasons}). Add columns, or include one on purpose.", reasons=why
        )
    excluded = {name: reasons[name] for name in names if name in reasons}
    return Screening(features=features, excluded=excluded, included=included, proxies=_proxies(frame, specs, features))


def grouped_reasons(columns: Mapping[str, Reason]) -> list[str]:
    """One line for each reason, with its columns."""
    by_reason = {reason: [label(name) for name in columns if columns[name] == reason] for reason in columns.values()}
    return [
        _("{columns} ({reason})", columns=join(names, most=12), reason=REASONS[reason])
        for reason, names in by_reason.items()
    ]


def _reason(series: pd.Series, spec: ColumnSpec, rows: Integers, outcome: Integers) -> Reason | None:
    if spec.kind in ("identifier", "text", "empty"):
        return spec.kind
    if holds_names(spec):
        return "identifier"
    if is_protected(spec.name, spec.categories) or holds_region_codes(series, spec):
        return "protected"
    if is_known_afterwards(spec):
        return "afterwards"
    if is_rating(spec) or names_outcome(spec.name):
        return "rating" if is_rating(spec) else "outcome"
    groups = _groups(series.take(rows))
    if groups.min() == groups.max() and series.nunique(dropna=False) == 1:
        return "constant"
    blank = series.isna().to_numpy()[rows]
    if _is_one_sided(blank, outcome, 0.1) or _is_one_sided(~blank, outcome, 0.1):
        return "blanks"
    if _is_one_sided(blank, 1 - outcome, 0.5) or _is_one_sided(~blank, 1 - outcome, 0.5):
        return "blanks"
    # A record can be what officers go by, so it must mark many more people before it counts as a leak.
    if _gives_away(groups, outcome, 0.25 if _RECORD.search(header_words(spec.name)) else 0.04):
        return "values"
    return "date" if spec.kind == "date" and not _BIRTH.search(header_words(spec.name)) else None


def _groups(series: pd.Series, ranges: int = 20) -> Integers:
    """A column's categories or ranges as small numbers, a blank being one of them."""
    if series.dtype == "category":
        return series.array.codes.astype(int) + 1
    return Question(column="x", cuts=quantile_cuts(as_numbers(series), ranges)).answer(series.to_frame("x")).astype(int)


def _is_one_sided(group: np.ndarray, outcome: Integers, covering: float) -> bool:
    """Whether a group holds a good part of the people with an outcome and almost no one else, not by luck."""
    size, had = int(group.sum()), int(outcome[group].sum())
    rate = outcome.mean()
    others_expected = size * (1 - rate)
    return bool(had >= covering * outcome.sum() and others_expected >= 8 and size - had <= 0.02 * others_expected)


def _gives_away(groups: Integers, outcome: Integers, covering: float) -> bool:
    """Rates learned on each half of the rows are judged on the other, so rare values cannot fake a leak."""
    kinds, pairs = (np.count_nonzero(np.bincount(codes)) for codes in (groups, groups * 2 + outcome))
    if len(groups) >= 30 and pairs == kinds <= 3:
        return True  # a copy of the outcome, however few had it
    # Each row's cell is its group and its half, and the other half's cell is the neighbour.
    cells = groups * 2 + np.random.default_rng(0).permutation(len(groups)) % 2
    size, had = (np.bincount(cells, weights, 2 * groups.max() + 2) for weights in (None, outcome))
    rates = ((had + 0.01 * outcome.mean()) / (size + 0.01))[np.arange(len(size)) ^ 1]
    enough = min(outcome.sum(), len(outcome) - outcome.sum()) >= 5
    if enough and OutcomeCounts.of(rates[size > 0], had[size > 0], (size - had)[size > 0]).auc.value >= _GIVES_AWAY_AUC:
        return True
    return _is_one_sided((rates > 0.98).take(cells), outcome, covering)


def _proxies(frame: pd.DataFrame, specs: Sequence[ColumnSpec], features: Sequence[str]) -> list[Proxy]:
    sensitive = [spec.name for spec in specs if spec.kind in ("category", "number") and is_sensitive(spec)]
    frame = spread_rows(frame[list(dict.fromkeys([*sensitive, *features]))], 10_000)
    groups = {name: _groups(frame[name], 30) for name in features} if sensitive else {}
    blanks = {name: frame[name].isna().to_numpy().astype(int) for name in groups}
    found = []
    for protected in sensitive:
        answered = np.flatnonzero(frame[protected].notna())
        trait = _groups(frame[protected])[answered]
        for name in features:
            if name != protected and len(answered) >= 50:
                by_blanks = _association(blanks[name][answered], trait) >= _PROXY_STRENGTH
                if by_blanks or _association(groups[name][answered], trait) >= _PROXY_STRENGTH:
                    found.append(Proxy(column=name, protected=protected, by_blanks=by_blanks))
    return found


def _association(first: Integers, second: Integers) -> float:
    """The share of ``second``'s variety that knowing ``first`` removes, beyond luck, on a correlation's scale."""
    sizes, shares = np.bincount(first), np.bincount(second) / len(second)
    cells = np.flatnonzero(counts := np.bincount(first * len(shares) + second))
    variety = 1 - (shares**2).sum()
    left = 1 - (counts[cells] ** 2 / sizes[cells // len(shares)]).sum() / len(first)
    free = len(first) - np.count_nonzero(sizes)
    return float(np.sqrt(max(0, 1 - left / variety * (len(first) - 1) / free))) if variety > 0 and free else 0.0
