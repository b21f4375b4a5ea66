"""Leaving out centres in sentences and tables, the same for page, command and report."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from consurv.estimate import Estimate
from consurv.evaluation.aggregates import SMALLEST_CELL
from consurv.evaluation.measures import MEASURES
from consurv.notices import Notice
from consurv.present.cohort_tables import SMALL, about
from consurv.present.validation import as_text
from consurv.validation.centres import Centre, LeftOut
from consurv.validation.pooling import FEWEST_FOR_RANGE, SCALES
from consurv.words import counted, duration, listed, quoted

POOLED, NEW_CENTRE = "Pooled", "Range at a new centre"
POOLING_HELP = (
    "Each centre is predicted by a model that was fitted to the others, without this column. "
    "The centres are pooled by random effects, with Hartung-Knapp intervals. The range is a 95% "
    f"prediction interval, and takes {FEWEST_FOR_RANGE} centres."
)
BY_TIME_HELP = (
    "The latest third of the patients is predicted by a model that was fitted to the earlier "
    "ones, without this column."
)

type Row = tuple[str, dict[str, Estimate]]


@dataclass(frozen=True, eq=False)
class CentresAccount:
    title: str
    when: str  # the horizon in words
    finding: str  # a sentence a line
    notices: tuple[Notice, ...]
    table: pd.DataFrame
    unscored: str  # which centres or measures have no figure, and why; it may be empty
    how: str
    centres: list[Row]  # for the forest plot
    pooled: list[Row]


def describe_centres(result: LeftOut, *, private: bool = False) -> CentresAccount:
    """`private` neither names nor counts the centres that are too small to score."""
    when, column = duration(result.horizon, result.unit), quoted(result.column)
    scored = [group for group in result.groups if not group.reason]
    means = {key: one.mean for key, one in result.pooled.items()}
    ranges = {key: one.new_centre for key, one in result.pooled.items()}
    pooled = [row for row in ((POOLED, means), (NEW_CENTRE, ranges)) if _any_value(row[1])]

    def count(number: int) -> str:
        small = any(group.reason or group.events < SMALLEST_CELL for group in result.groups)
        if private and small and number:  # or subtraction would give the small counts back
            return SMALL if number < SMALLEST_CELL else about(number)
        return f"{number:,}"

    names = [MEASURES[key].by(when).name for key in SCALES]
    rows = [
        [group.name, count(group.patients), count(group.events), *_cells(group.measures)]
        for group in (scored if private else result.groups)
    ]
    rows += [[name, "", "", *_cells(row, name == NEW_CENTRE)] for name, row in pooled]
    first = "Tested on" if result.earlier else "Left out"
    title = "The latest third by" if result.earlier else "Leaving out each"
    return CentresAccount(
        title=f"{title} {column}, at {when}",
        when=when,
        finding=_finding(result, scored, when),
        notices=result.notices,
        table=pd.DataFrame(rows, columns=[first, "Patients", f"Events by {when}", *names]),
        unscored=_unscored(result, private),
        how=BY_TIME_HELP if result.earlier else POOLING_HELP,
        centres=[(group.name, group.measures) for group in scored],
        pooled=pooled,
    )


def centres_text(result: LeftOut) -> str:
    account = describe_centres(result)
    return as_text(account.table, account.unscored, account.finding)


def centres_json(result: LeftOut) -> dict[str, Any]:
    groups = [
        {"name": one.name, "patients": one.patients, "events_by_horizon": one.events}
        | {key: asdict(estimate) for key, estimate in one.measures.items()}
        | {"reason": one.reason}
        for one in result.groups
    ]
    pooled = {
        key: asdict(one.mean)
        | {"new_centre": asdict(one.new_centre), "tau2": one.tau2, "centres": one.centres}
        for key, one in result.pooled.items()
    }
    facts = {
        key: getattr(result, key) for key in ("column", "method", "horizon", "unit", "earlier")
    }
    notices = [notice.text for notice in result.notices]
    return facts | {"groups": groups, "pooled": pooled, "notices": notices}


def centres_numbers(result: LeftOut) -> pd.DataFrame:
    """Every measure unrounded, a row an estimate, for a download."""
    rows = [
        {"group": one.name, "patients": one.patients, "events": one.events, "measure": key}
        | asdict(estimate)
        for one in result.groups
        for key, estimate in one.measures.items()
    ]
    for key, one in result.pooled.items():
        for name, estimate in ((POOLED, one.mean), (NEW_CENTRE, one.new_centre)):
            rows.append({"group": name, "measure": key} | asdict(estimate))
    return pd.DataFrame(rows).astype({"patients": "Int64", "events": "Int64"})


def centres_options(result: LeftOut) -> list[str]:
    """The arguments of `consurv validate STUDY` that repeat it, not yet quoted for a shell."""
    return ["--leave-out", result.column, "--at", repr(result.horizon), "--method", result.method]


def _finding(result: LeftOut, scored: list[Centre], when: str) -> str:
    estimates, first = {key: one.mean for key, one in result.pooled.items()}, scored[0]
    sentences = [
        f"Pooled over {counted(len(scored), 'centre')}, each predicted by {result.method} fitted "
        "to the others:"
    ]
    if result.earlier:
        estimates = first.measures
        sentences = [
            f"{result.method} was fitted to {result.earlier:,} earlier patients. In the latest "
            f"{first.patients:,} ({first.name}):"
        ]
    elif len(scored) == 1:
        estimates, sentences = first.measures, [f"In {quoted(first.name)}, the one centre scored:"]
    for key in SCALES:
        sentence = f"{MEASURES[key].by(when).label} cannot be estimated"
        if estimates[key].value is not None:
            sentence = f"{MEASURES[key].by(when).label} is {estimates[key].text(2)}"
        if (new := result.pooled[key].new_centre).low is not None:
            sentence += f"; at a new centre, expect {_span(new)}"
        sentences.append(f"{sentence}.")
    ratio = estimates["observed_expected"]
    if ratio.low is not None and ratio.high is not None and not ratio.low <= 1 <= ratio.high:
        sentences.append(f"The risks are too {'low' if ratio.low > 1 else 'high'} on average.")
    return "\n".join(sentences)


def _unscored(result: LeftOut, private: bool) -> str:
    by_reason: dict[str, list[str]] = {}
    for group in result.groups:
        lacking = (group.measures[key] for key in SCALES if group.measures[key].value is None)
        if reason := next((one.reason for one in lacking), None):
            # A measure's own reason may count the events.
            general = "too few events or too short a follow-up for some measures"
            by_reason.setdefault(reason if group.reason else general, []).append(group.name)
    return " ".join(
        f"{reason.capitalize()}: "
        f"{counted(len(names), 'centre') if private else listed(map(quoted, names))}."
        for reason, names in by_reason.items()
    )


def _any_value(estimates: dict[str, Estimate]) -> bool:
    return any(one.value is not None for one in estimates.values())


def _cells(estimates: dict[str, Estimate], as_range: bool = False) -> list[str]:
    return [
        "–"
        if one.value is None
        else _span(one)
        if as_range and one.low is not None
        else one.text(2)
        for one in (estimates[key] for key in SCALES)
    ]


def _span(estimate: Estimate) -> str:
    return f"{estimate.low:z.2f} to {estimate.high:z.2f}"
