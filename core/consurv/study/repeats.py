"""Further cross-validations on other folds, so that the verdict does not hang on the seed."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial

from consurv.cohort.records import Cohort
from consurv.evaluation.comparison import repeat_count
from consurv.evaluation.predictions import Predictions
from consurv.methods import COX_MODELS, MAIN
from consurv.study.cross_validation import CrossValidation
from consurv.study.records import Settings
from consurv.study.spare_cores import in_background

type Repeat = dict[str, Predictions]
MOST_CELLS = 600_000  # over all repeats: a very wide cohort is not kept waiting for them


def planned_repeats(cohort: Cohort, settings: Settings) -> int:
    """Cross-validations in all, fixed before any result is seen."""
    affordable = max(MOST_CELLS // cohort.predictors.size, 1)
    return settings.repeats or min(repeat_count(cohort.outcome.events), affordable)


def repeating(first: CrossValidation) -> AbstractContextManager[Callable[[], list[Repeat]]]:
    """Start the repeats after `first`. Yields the function that finishes them."""
    later = range(1, planned_repeats(first.cohort, first.settings))
    return in_background([partial(_repeat, first, number) for number in later])


def _repeat(first: CrossValidation, number: int) -> Repeat:
    folds, found = CrossValidation.deal(first.cohort, first.settings, first.horizon, number), {}
    for name in (MAIN, *COX_MODELS):
        with suppress(Exception):  # the first run reports failures; the verdict skips this one
            found[name] = folds.held_out(folds.run(name))
    return found
