"""Train on 85% of the cases, validate on 10% and test on 5%; or add the cases to the shipped model."""

import time
from dataclasses import dataclass

import numpy as np

from pipelines.charges.card import Method
from pipelines.charges.cases import Cases
from pipelines.charges.evaluation import Evaluation, evaluate
from pipelines.charges.linear.model import LinearModel
from pipelines.charges.methods import new_model, shipped_model
from pipelines.charges.model import ChargeModel, check_charge_count
from pipelines.charges.preparing.split import Split, duplicate_groups, split_cases
from pipelines.charges.settings import Settings
from pipelines.errors import UserError
from pipelines.progress import Losses, Step, Watcher, part_of, unwatched

FEWEST_CASES = 10
MOST_CASES = 500_000


@dataclass(frozen=True)
class Trained:
    """A model, and how it did on the ``test`` cases before it had seen them."""

    model: ChargeModel
    split: Split
    test: Cases
    evaluation: Evaluation
    losses: list[Losses]
    seconds: float
    before: Evaluation | None = None  # of the model that the cases were added to


def divide(cases: Cases, seed: int = 0) -> Split:
    """The split that training uses, if the cases can be trained on."""
    _check_size(cases)
    check_charge_count(len(cases.charge_counts()))
    groups = duplicate_groups(cases.texts)
    if groups.max() + 1 < FEWEST_CASES:
        raise UserError(
            "Training needs at least {limit} different cases, and the file has {count}. Add more cases.",
            limit=FEWEST_CASES,
            count=groups.max() + 1,
        )
    return split_cases(groups, seed)


def train(
    cases: Cases, method: Method = "linear", settings: Settings | None = None, watch: Watcher = unwatched
) -> Trained:
    """Fit and test one model. Once tested, the linear model also learns the test cases."""
    settings = settings or Settings()
    model, split = new_model(method, settings), divide(cases, settings.seed)
    start, losses = time.perf_counter(), []

    def note(step: Step) -> None:
        if step.losses:
            losses.append(step.losses)
        watch(step)

    training, validation, test = map(cases.take, (split.training, split.validation, split.test))
    fitting = part_of(note, 0, 0.8 if isinstance(model, LinearModel) else 1)
    model.fit(training.texts, training.labels, X_val=validation.texts, y_val=validation.labels, watch=fitting)
    evaluation = evaluate(model, test.texts, test.labels)
    if isinstance(model, LinearModel):
        model.refit(cases.texts, cases.labels, part_of(note, 0.8, 1, losses=False))
    model.annotate(test=evaluation.metrics, synthetic=cases.synthetic)
    watch(Step(1))
    return Trained(model, split, test, evaluation, losses, time.perf_counter() - start)


def add_cases(cases: Cases, seed: int = 0, watch: Watcher = unwatched) -> Trained:
    """The shipped model with these cases added. Any number will do; from 10, it is first tested on 15% of them."""
    _check_size(cases)
    base, start, groups = shipped_model(), time.perf_counter(), duplicate_groups(cases.texts)
    nothing = np.empty(0, int)
    split, model = Split(np.arange(len(cases)), nothing, nothing), base
    if groups.max() + 1 >= FEWEST_CASES:
        sides = split_cases(groups, seed)
        split = Split(sides.training, nothing, np.concatenate([sides.validation, sides.test]))
        training = cases.take(split.training)
        model = base.with_cases(training.texts, training.labels, part_of(watch, 0, 0.5, losses=False))
    test = cases.take(split.test)
    before, after = (evaluate(one, test.texts, test.labels) for one in (base, model))
    model = base.with_cases(cases.texts, cases.labels, part_of(watch, 0.5, 1, losses=False))
    model.annotate(test=after.metrics, synthetic=cases.synthetic)
    return Trained(model, split, test, after, [], time.perf_counter() - start, before)


def _check_size(cases: Cases) -> None:
    if len(cases) > MOST_CASES:
        raise UserError("Training takes at most {limit:,} cases. Use a part of the file.", limit=MOST_CASES)
