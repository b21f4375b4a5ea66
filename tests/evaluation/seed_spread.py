"""How far the verdict's differences vary over seeds, as docs/measures.md reports it.

python -m tests.evaluation.seed_spread SEEDS FILE [OPTION=VALUE ...]
"""

import sys

import numpy as np

import consurv
from consurv.methods import COX_MODELS, MAIN
from consurv.study.records import Settings
from consurv.study.run import compare_all

if __name__ == "__main__":
    seeds, file, *options = sys.argv[1:]
    cohort = consurv.read_cohort(file, **dict(option.split("=", 1) for option in options))
    comparisons = [
        compare_all(cohort, Settings(seed=seed), [MAIN, *COX_MODELS], lambda progress: None)[2]
        for seed in range(int(seeds))
    ]
    print(f"{cohort.outcome.events} events, {comparisons[0].methods[0].repeats} repeats")
    for verdicts in zip(*(one.verdicts for one in comparisons), strict=True):
        values = [one.difference.value for one in verdicts]
        half_width = np.mean([one.difference.high - one.difference.value for one in verdicts])
        share = np.std(values, ddof=1) / half_width
        print(f"{verdicts[0].measure}: standard deviation {share:.2f} of the half-width")
        print("   ", np.round(values, 4), [one.finding for one in verdicts])
