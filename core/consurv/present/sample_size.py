"""Whether a cohort has enough patients, in words."""

import contextlib

from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.evaluation.horizon import default_horizon
from consurv.inference.sample_size import ASSUMED_SHARE, MARGIN, SampleSize, sample_size
from consurv.notices import Notice
from consurv.words import counted


def finding(size: SampleSize) -> str:
    """The answer in a sentence."""
    need = (
        f"a Cox model with these predictors ({counted(size.parameters, 'parameter')}) needs at "
        f"least {counted(size.needed, 'patient')}, and the cohort has {size.patients:,}"
    )
    if size.enough:
        return f"Enough patients: {need}. A network may need more."
    return (
        f"Too few patients: {need}. A model can then learn chance patterns, and its risks are "
        "unstable. Keep only the predictors that you have reason to believe in, and read the "
        "results as exploratory."
    )


def assumption(size: SampleSize) -> str:
    source = (
        f"{ASSUMED_SHARE:.0%} of the most that is possible here" if size.assumed else "as given"
    )
    return (
        "This follows Riley et al. (2019), and assumes that the predictors explain a Cox-Snell R² "
        f"of {size.r_squared:.3f} ({source})."
    )


def criteria(size: SampleSize) -> dict[str, int]:
    """The patients that each criterion asks for."""
    return {
        "Effects overfitted by at most a tenth": size.for_shrinkage,
        "Variation explained overstated by at most 0.05": size.for_optimism,
        f"Overall risk known within {100 * MARGIN:.0f} in 100": size.for_overall_risk,
    }


def size_notices(
    cohort: Cohort, horizon: float | None = None, r_squared: float | None = None
) -> tuple[Notice, ...]:
    """One notice, serious if there are too few; none for a cohort that cannot be trained on."""
    with contextlib.suppress(InputError):
        horizon = horizon or default_horizon(cohort.outcome, cohort.reading.endpoint.unit)
        size = sample_size(cohort, horizon, r_squared)
        return (Notice("sample size", f"{finding(size)} {assumption(size)}", not size.enough),)
    return ()
