"""A measure pooled over centres by random effects, as R's `metafor::rma(test = "knha")`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from consurv.estimate import Z_95, Estimate, with_interval

FEWEST_FOR_RANGE = 5
# Each measure is pooled on the scale on which its own interval is normal: (to it, back).
SCALES: dict[str, tuple[Callable[..., np.ndarray], Callable[..., np.ndarray]]] = {
    "harrell_c": (special.logit, special.expit),
    "observed_expected": (np.log, np.exp),
    "slope": (np.asarray, np.asarray),
}


@dataclass(frozen=True)
class Pooled:
    mean: Estimate  # with the interval of Hartung and Knapp
    new_centre: Estimate  # the same value, with the 95% prediction interval
    centres: int  # that have the measure
    tau2: float | None = None  # the variance between centres, on the pooling scale


def pool(key: str, estimates: Sequence[Estimate]) -> Pooled:
    forth, back = SCALES[key]
    usable = np.array([(e.value, e.low, e.high) for e in estimates if e.low is not None])
    values, low, high = forth(usable.reshape(-1, 3)).T
    variances = ((high - low) / (2 * Z_95)) ** 2
    values, variances = (one[np.isfinite(variances)] for one in (values, variances))
    if (centres := len(values)) < 2:
        none = Estimate(reason="fewer than two centres have this measure")
        return Pooled(none, none, centres)
    tau2 = _between(values, variances)
    weights = 1 / (variances + tau2)
    mean = np.average(values, weights=weights)
    variance = np.average((values - mean) ** 2, weights=weights) / (centres - 1)

    def within(variance: float) -> Estimate:
        reach = special.stdtrit(centres - 1, 0.975) * np.sqrt(variance)
        return with_interval(*back(mean + np.array([0, -reach, reach])))

    few = Estimate(reason=f"it takes {FEWEST_FOR_RANGE} centres with this measure")
    new_centre = within(variance + tau2) if centres >= FEWEST_FOR_RANGE else few
    return Pooled(within(variance), new_centre, centres, tau2)


def _between(values: np.ndarray, variances: np.ndarray) -> float:
    """By restricted maximum likelihood."""

    def deviance(tau: float) -> float:
        weights = 1 / (variances + tau**2)
        squares = weights @ (values - np.average(values, weights=weights)) ** 2
        return float(squares - np.log(weights).sum() + np.log(weights.sum()))

    found = optimize.minimize_scalar(
        deviance, bounds=(0, np.ptp(values) + 1e-9), method="bounded", options={"xatol": 1e-9}
    )
    return float(found.x**2) if found.fun < deviance(0.0) - 1e-12 else 0.0
