"""What is said about each drill: why it has no grade, and what was left out or assumed. Built a column at a time."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.drills.marking.marks import LEAST_OBSERVED, Marks
from pipelines.drills.model import Grader
from pipelines.drills.reading.observations import Observations, Status
from pipelines.i18n import _, join
from pipelines.tables.cells import Integers, Mask

Said = tuple[Integers, pa.Array | list[str] | str]  # some drills, and a text for each or one for all
_NAMES = "\0"  # where each drill's own list goes in a sentence


def by_drill(count: int, said: Iterable[Said]) -> pa.ListArray:
    """A list of texts for each of ``count`` drills, in the order that they were said.

    >>> by_drill(3, [(np.array([2, 0]), ["a", "b"]), (np.array([2]), "c")]).to_pylist()
    [['b'], [], ['a', 'c']]
    """
    drills, texts = [np.empty(0, int)], [pa.array([], pa.string())]
    for own, text in said:
        drills.append(own)
        texts.append(pa.repeat(text, len(own)) if isinstance(text, str) else pa.array(text, pa.string()))
    flat = np.concatenate(drills)
    offsets = np.append(0, np.bincount(flat, minlength=count).cumsum()).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, pa.concat_arrays(texts).take(np.argsort(flat, kind="stable")))


def mistakes(sheets: Observations, drill_of: Integers) -> Iterator[Said]:
    """Each cell that is unreadable or impossible, and what to write there."""
    for item in np.flatnonzero(sheets.status.max(axis=1, initial=0) >= Status.UNREADABLE).tolist():
        indicator, rows = sheets.indicators[item], np.flatnonzero(sheets.status[item] >= Status.UNREADABLE)
        if answers := sheets.specs[indicator.name].categories:
            hint = _("Write one of {answers}, or 不适用.", answers=list(answers))
        else:
            example = indicator.text(3.5 if indicator.is_time else 95 if indicator.unit == "%" else 2)
            hint = _("Write a value such as {example}, or 未完成 or 不适用.", example=example)
        texts = []
        for row in rows.tolist():
            cell = {"where": _where(sheets, row), "name": indicator.name, "value": sheets.typed(item, row)[:40]}
            if sheets.status[item, row] == Status.IMPOSSIBLE:
                texts.append(_("{where}, {name}: “{value}” is impossible. Check the value and its unit.", **cell))
            else:
                texts.append(_("{where}, {name}: “{value}” cannot be read. {hint}", hint=hint, **cell))
        yield drill_of[rows], texts


def gaps(observed: Observations, marks: Marks) -> Iterator[Said]:
    """The other reasons why a drill has no grade."""
    blank, unsettled = observed.status == Status.BLANK, np.flatnonzero(~marks.settled)
    for item, indicator in enumerate(observed.indicators):
        if indicator.veto:
            text = _("{name} is a veto item and was not observed. Fill it in, or write 不适用.", name=indicator.name)
            yield np.flatnonzero(blank[item]), text
        drills = unsettled[
            observed.best[item, unsettled] * indicator.sign > observed.values[item, unsettled] * indicator.sign
        ]
        yield (
            drills,
            [
                _(
                    "{name} is only known to be {value}, which could earn more than one grade. Give the value.",
                    name=indicator.name,
                    value=observed.typed(item, drill),
                )
                for drill in drills
            ],
        )
    thin = np.flatnonzero(marks.observed < LEAST_OBSERVED - 1e-9)
    shares, codes = np.unique(np.floor(marks.observed[thin] * 100 + 1e-9) / 100, return_inverse=True)
    texts = [
        _(
            "Only {share:.0%} of the weight that applies was observed, and a grade needs {least:.0%}.",
            share=share,
            least=LEAST_OBSERVED,
        )
        for share in shares
    ]
    yield thin, pa.array(texts, pa.string()).take(codes)


def remarks(grader: Grader, observed: Observations, marks: Marks) -> Iterator[Said]:
    """Vetoes, misses, bounds and what was left out or assumed."""
    status, rule = observed.status, grader.rule
    yield _naming(
        observed,
        marks.vetoed,
        _("A veto item missed its standard, which gives the worst grade: {names}.", names=_NAMES),
    )
    yield _naming(observed, status == Status.MISS, _("Not achieved, so it counts as the worst: {names}.", names=_NAMES))
    yield _naming(
        observed,
        (status == Status.AT_WORST) | (status == Status.AT_BEST),
        _("Given as a bound, and taken at its worse end: {names}.", names=_NAMES),
    )
    if rule.method == "standards":
        yield _naming(
            observed,
            status == Status.NOT_APPLICABLE,
            _("Not applicable, so left out of the total: {names}.", names=_NAMES),
        )
        yield _naming(observed, status == Status.BLANK, _("Not observed: {names}.", names=_NAMES))
        return
    absent = dict(zip(observed.specs, status <= Status.NOT_APPLICABLE, strict=True))
    matters = np.isin(list(observed.specs), [ceiling.name for ceiling in grader.ceilings])[:, None] | ~marks.graded
    yield _naming(observed, (status == Status.BLANK) & matters, _("Not observed: {names}.", names=_NAMES))
    for item in rule.card.items if rule.card else ():
        if any(item.points):
            name, points = item.columns[0], item.points[-1]
            text = _(
                "{name} is blank or unseen, so it gets a typical drill's {points} points.", name=name, points=points
            )
            yield np.flatnonzero(absent[name] & marks.graded), text
    if tree := rule.tree:
        frame = observed.frame(observed.values)
        answers = {name: question.answer(frame) for name, question in {q.column: q for q in tree.questions}.items()}
        for number, node in enumerate(tree.nodes):
            for answer in node.assumed if node.question else ():
                name = node.question.column  # type: ignore[union-attr]
                if (where := (answers[name] == answer) & marks.graded).any():
                    taken = tree.rule(node.children[answer])[-1].values_text(observed.specs[name])
                    text = _("{name} is blank or unseen here, so it was taken as: {value}", name=name, value=taken)
                    yield np.flatnonzero(where & tree.reaches(number, marks.leaves)), text


def names_by_drill(observed: Observations, where: Mask) -> pa.ListArray:
    """For each drill, the indicators that are marked in an array of indicators by drills."""
    drills, items = np.nonzero(where.T) if where.any() else np.empty((2, 0), int)
    return by_drill(len(observed), [(drills, pa.array(list(observed.specs)).take(items))])


def _naming(observed: Observations, where: Mask, sentence: str) -> Said:
    before, after = sentence.split(_NAMES)
    drills = np.flatnonzero(where.any(axis=0))
    names = pc.binary_join(names_by_drill(observed, where).take(drills), join(["", ""]))
    return drills, pc.binary_join_element_wise(before, names, after, "")


def _where(sheets: Observations, row: int) -> str:
    """Rows of a file have numbers, and evaluators' sheets have names."""
    label = sheets.rows[row]
    return label if isinstance(label, str) else _("Row {row}", row=label)
