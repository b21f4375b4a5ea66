"""A study's held-out measures at any horizon, overall and by subgroup."""

import re
from collections.abc import Mapping

from consurv.cohort.columns import split_names
from consurv.cohort.records import Cohort
from consurv.evaluation.horizon import check_horizon
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.scores import HorizonScores, score
from consurv.evaluation.splits import Split
from consurv.study.records import Study

# TRIPOD+AI asks for performance in these groups.
_KEY_GROUPS = (
    "sex|gender|female|male",
    "age",
    "race|ethnicity|ethnic",
    "site|cent(re|er)|hospital",
)


def held_out_scores(study: Study, horizon: float) -> dict[str, HorizonScores]:
    """For ConSurv and the Cox models. A horizon that the follow-up cannot support is refused."""
    if horizon == study.horizon:
        return study.scores
    cohort, seed = study.cohort, study.settings.seed
    check_horizon(cohort.outcome, horizon, cohort.reading.endpoint.unit)
    return {name: score(study.held_out(name, horizon), horizon, seed) for name in study.scores}


def scores_by_group(
    predictions: Predictions, horizon: float, split: Split
) -> dict[str, HorizonScores]:
    """Each group on its own, with its own censoring weights."""
    return {
        label: score(predictions.take(mask), horizon) for label, mask in split.members().items()
    }


def misjudged(groups: Mapping[str, HorizonScores]) -> dict[str, str]:
    """The groups whose interval for O/E leaves out 1, each with "too low" or "too high"."""
    found = {}
    for label, scores in groups.items():
        ratio = scores.observed_expected
        if ratio.low is not None and ratio.high is not None and not ratio.low <= 1 <= ratio.high:
            found[label] = "too low" if ratio.low > 1 else "too high"
    return found


def key_columns(cohort: Cohort) -> list[str]:
    """By their names, one column each for sex, age, ethnicity and site."""
    words = {
        name: re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
        for name in split_names(cohort)
    }
    found = []
    for pattern in map(re.compile, _KEY_GROUPS):
        named = [name for name, own in words.items() if any(map(pattern.fullmatch, own))]
        found += sorted(named, key=lambda name: len(words[name]))[:1]
    return list(dict.fromkeys(found))


def grouping_columns(cohort: Cohort) -> list[str]:
    """Every column that may split the cohort, the key ones first."""
    return list(dict.fromkeys([*key_columns(cohort), *split_names(cohort)]))
