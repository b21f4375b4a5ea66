"""A region of the map in words: its name, how its patients fared, and what sets them apart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from consurv.embedding.named_regions import Region, Trait, named_regions
from consurv.embedding.regions import Difference, Outline, differences, region_split
from consurv.embedding.shading import Shading
from consurv.estimate import Estimate
from consurv.evaluation.horizon import latest_horizon
from consurv.evaluation.splits import BLANK, number_text
from consurv.methods import MAIN
from consurv.observed import observed_risk
from consurv.present.export import patient_table
from consurv.present.subgroups import DrawnGroups, drawn_groups, estimator_name
from consurv.study.records import Study
from consurv.words import counted, duration, number

LONGEST_TRAIT = 36
MOST_COLUMNS = 10
MIXED = "A mix of patients"
EXPLORATORY = (
    "A region of the map is exploratory, so it gets no p-value: among many possible regions, some "
    "stand out by chance. Test what you find in other patients."
)


@dataclass(frozen=True, eq=False)
class NamedRegion:
    outline: Outline
    centre: tuple[float, float]
    lines: tuple[str, ...]  # its traits, each short enough for a card
    name: str
    size: str
    risk: str  # "61% by 5 years"
    detail: str
    side: int  # 1 or -1 if the map is shaded and its risk is clearly above or below the cohort's

    def __str__(self) -> str:
        return f"{self.name}: {self.risk}, {self.size}"


@dataclass(frozen=True, eq=False)
class RegionAccount:
    rows: np.ndarray
    finding: tuple[str, str]
    groups: DrawnGroups  # the region, then everyone else
    differences: list[Difference]


def regions_of(study: Study, shading: Shading) -> list[NamedRegion]:
    drawn, cohort = study.maps[MAIN], study.cohort
    when, usual = duration(study.horizon, cohort.reading.endpoint.unit), shading.cohort_risk

    def named(region: Region) -> NamedRegion:
        risk, until, detail = _observed(study, drawn.rows[region.points])
        value, room = risk.value or 0, 3 / len(region.points)  # 0% and 100% have no interval
        low, high = risk.low or value - room, risk.high or value + room
        side = (low > usual) - (high < usual and until == when)
        traits = ", ".join(map(_trait_in_words, region.traits))
        return NamedRegion(
            outline=region.outline,
            centre=region.centre,
            lines=tuple(_trait_in_words(one, LONGEST_TRAIT) for one in region.traits) or (MIXED,),
            name=f"Mostly {traits}" if traits else MIXED,
            size=counted(len(region.points), "patient"),
            risk=f"{risk.value:.0%} by {until}",
            detail=detail,
            side=0 if shading.is_empty else side,
        )

    predictors = cohort.predictors
    if cohort.reading.leaking:  # they would name a region by its outcome
        predictors = predictors.drop(columns=list(cohort.reading.leaking))
    return [named(region) for region in named_regions(drawn.xy, predictors, drawn.rows)]


def region_account(study: Study, outline: Outline, name: str) -> RegionAccount | None:
    """None if nobody is in the region."""
    cohort, split = study.cohort, region_split(study.maps[MAIN], outline, name)
    if split.labels[0] != name:
        return None
    rows, others = np.flatnonzero(split.codes == 0), np.flatnonzero(split.codes == 1)
    endpoint, outcome = cohort.reading.endpoint, cohort.outcome.take(rows)
    competing = f" and {counted(int(outcome.competing.sum()), 'competing event')}"
    finding = (
        f"{counted(len(rows), 'patient')} with {counted(outcome.events, 'event')}"
        f"{competing * (outcome.causes > 1)} in all.",
        f"The model predicts {endpoint.event_name} by {duration(study.horizon, endpoint.unit)} for "
        f"{100 * study.held_out_risk()[rows].mean():.0f} in 100 of them. "
        + _observed(study, rows)[2],
    )
    groups = drawn_groups(cohort, split, {MAIN: study.methods[MAIN].curves}, study.horizon)
    found = differences(cohort.predictors, rows, others)
    found += differences(cohort.descriptors, rows, others)
    return RegionAccount(rows, finding, groups, sorted(found, key=lambda d: -abs(d.standardised)))


def differences_help(found: Sequence[Difference]) -> tuple[str, str]:
    of_all = f" These are the top {MOST_COLUMNS} of {len(found):,}." * (len(found) > MOST_COLUMNS)
    return "What sets them apart", (
        "(standardised difference): how far the region is from everyone else, in standard "
        f"deviations. About 0.2 is small and 0.8 is large.{of_all}"
    )


def differences_in_words(found: Sequence[Difference]) -> pd.DataFrame:
    def value(one: Difference, amount: float) -> str:
        return number(amount) if one.level is None else f"{amount:.0%}"

    return pd.DataFrame(
        {
            "Column": one.column,
            "Compared by": "mean" if one.level is None else f"share: {one.level}",
            "In the region": value(one, one.inside),
            "Everyone else": value(one, one.outside),
            "Difference": f"{one.standardised:+z.2f}"
            if math.isfinite(one.standardised)
            else "no overlap",
        }
        for one in found[:MOST_COLUMNS]
    )


def patients_table(study: Study, rows: np.ndarray) -> pd.DataFrame:
    """A row a patient: the columns of `consurv export`, then the cohort's own."""
    results, cohort = patient_table(study).take(rows), study.cohort
    own = pd.concat([cohort.predictors.take(rows), cohort.descriptors.take(rows)], axis=1)
    return results.join(own, rsuffix=" (in the file)")


def _observed(study: Study, rows: np.ndarray) -> tuple[Estimate, str, str]:
    """Their risk; by when, which is the horizon if their follow-up tells it; and in a sentence."""
    cohort, time = study.cohort, study.horizon
    outcome, unit = cohort.outcome.take(rows), cohort.reading.endpoint.unit
    curve = observed_risk(outcome, group=None if cohort.group is None else cohort.group[rows])
    # Where most had an event, few remain at risk and yet the risk is known.
    if curve.estimate_at(time).value is None or curve.event_free_at(time) > 0.25:
        time = min(time, latest_horizon(outcome))
    risk, when = curve.estimate_at(time), duration(time, unit)
    early = f" by {when}, after which too few remain at risk" * (time < study.horizon)
    interval = ""
    if risk.low is not None and risk.high is not None:
        interval = f", 95% interval {100 * risk.low:.0f} to {100 * risk.high:.0f}"
    grounds = estimator_name(outcome.causes) + interval
    return risk, when, f"Observed{early}: {100 * (risk.value or 0):.0f} in 100 ({grounds})."


def _trait_in_words(trait: Trait, most: int = 200) -> str:
    if trait.cut is not None:
        value = f" {'≥' if trait.above else '<'} {number_text(trait.cut)}"
    elif isinstance(trait.level, str):
        value = ": blank" if trait.level == BLANK else f": {_clipped(trait.level, most // 2)}"
    else:
        value = f" = {number_text(trait.level or 0)}"
    return _clipped(trait.column, most - len(value)) + value


def _clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"
