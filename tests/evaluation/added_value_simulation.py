"""False gains and power of the added-value answer, as docs/added-value.md reports them.

python -m tests.evaluation.added_value_simulation RUNS
"""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from consurv.inference.added_value import METHODS, WITH, WITHOUT, gain_of
from consurv.study.checks import study_horizon
from consurv.study.cross_validation import CrossValidation
from consurv.study.records import Settings
from tests.simulate import as_cohort

EVENTS = 300
# Hazard ratios for a standard deviation: of the reference score, and of the added marker.
SCENARIOS = ((2.0, 1.5), (2.0, 1.0), (1.0, 1.0))


def marker_cohort(rng, score_ratio, marker_ratio):
    """600 patients, followed until exactly 300 have had the event."""
    score, marker = rng.normal(size=(2, 2 * EVENTS))
    onset = rng.exponential(60 / (score_ratio**score * marker_ratio**marker))
    stay = rng.uniform(0.5, 1.5, len(onset))
    lost = stay * np.sort(onset / stay)[EVENTS - 1 : EVENTS + 1].mean()
    months, death = np.minimum(onset, lost), (onset <= lost).astype(int)
    return pd.DataFrame({"score": score, "marker": marker, "months": months, "death": death})


def gain_rates(method, score_ratio, marker_ratio, runs):
    """How often the marker is called a gain in C, in IBS, and in either."""
    found = Counter()
    for seed in range(runs):
        cohort = as_cohort(marker_cohort(np.random.default_rng(seed), score_ratio, marker_ratio))
        settings = Settings(seed=seed)
        folds = CrossValidation.deal(cohort, settings, study_horizon(cohort, settings))
        alone = replace(folds, cohort=replace(cohort, predictors=cohort.predictors[["score"]]))
        held_out = {
            side: own.held_out(own.run(method)) for side, own in ((WITHOUT, alone), (WITH, folds))
        }
        verdicts = gain_of(method, held_out, folds.horizon).comparison.verdicts
        gains = {verdict.measure: verdict.finding == "better" for verdict in verdicts}
        found.update(
            {key: int(gain) for key, gain in (gains | {"either": any(gains.values())}).items()}
        )
    return {key: count / runs for key, count in found.items()}


if __name__ == "__main__":
    for method in METHODS:
        for ratios in SCENARIOS:
            print(method, ratios, gain_rates(method, *ratios, int(sys.argv[1])), flush=True)
