"""Train on 85% of the cases, validate on 10% and test on 5%."""

import time
from dataclasses import dataclass

from pipelines.charges.card import Method
from pipelines.charges.cases import Cases
from pipelines.charges.evaluation import Evaluation, evaluate
from pipelines.charges.linear.model import LinearModel
from pipelines.charges.methods import new_model
from pipelines.charges.model import ChargeModel, check_charge_count
from pipelines.charges.settings import Settings
from pipelines.charges.split import Split, duplicate_groups, split_cases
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


def divide(cases: Cases, seed: int = 0) -> Split:
    """The split that training uses, if the cases can be trained on."""
    if len(cases) > MOST_CASES:
        raise UserError("Training takes at most {limit:,} cases. Use a part of the file.", limit=MOST_CASES)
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
    model.annotate(test=evaluation.scores, synthetic=cases.synthetic)
    watch(Step(1))
    return Trained(model, split, test, evaluation, losses, time.perf_counter() - start)
