"""How well the model does: in all, on the map and in subgroups."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from consurv.documents.report.blocks import Blocks, Figure, Heading, Table, sentences
from consurv.documents.report.contents import Contents, Groups
from consurv.estimate import Estimate
from consurv.evaluation import aggregates
from consurv.evaluation.aggregates import SMALLEST_CELL, BinnedMap, GridCurve
from consurv.evaluation.comparison import verdict_text
from consurv.evaluation.measures import COMPARISON_MEASURES, HORIZON_MEASURES, Measure
from consurv.evaluation.scores import HorizonScores
from consurv.evaluation.splits import Split
from consurv.evaluation.subgroups import TINY_GROUP
from consurv.methods import MAIN
from consurv.notices import Notice
from consurv.plots.aggregates import binned_map_figure, grid_curves_figure, grid_curves_help
from consurv.plots.calibration import calibration_figure, decision_figure
from consurv.plots.performance import brier_figure
from consurv.present import scores as score_tables
from consurv.present.axes import time_axis
from consurv.present.cohort_tables import ROUNDING_HELP, SMALL, about
from consurv.present.group_tests import group_account
from consurv.present.maps import concordance_finding, concordance_help
from consurv.present.methods import method_table, table_note
from consurv.words import capitalised


def performance(contents: Contents) -> Blocks:
    study, when = contents.study, contents.when
    outcome, endpoint = study.cohort.outcome, study.cohort.reading.endpoint
    yield verdict_text(study.comparison)
    yield Table(
        method_table(study.comparison, short=True),
        "Every method that was run, on held-out predictions, with 95% intervals.",
        (table_note(study.comparison, outcome.causes > 1), *_key(COMPARISON_MEASURES, when)),
    )
    brier = aggregates.coarse_brier(study.comparison, outcome.time[outcome.event])
    yield Figure(
        brier_figure(brier, time_axis(endpoint.unit, study.horizon, bool(endpoint.entry))),
        "Prediction error over time. Lower is better; a useful model stays below the line for no "
        "predictors.",
        340,
    )
    yield Table(
        score_tables.measure_table(study.scores, when),
        f"Held-out measures at {when}, with 95% intervals.",
        (score_tables.competing_note(study.scores[MAIN], when), *_key(HORIZON_MEASURES, when)),
    )
    yield from horizon_plots(study.scores, when, "held out")


def _key(measures: Mapping[str, Measure], when: str) -> list[str]:
    return [
        f"{capitalised(one.name)}: {one.how_to_read}"
        for one in (m.by(when) for m in measures.values())
    ]


def horizon_plots(
    models: Mapping[str, HorizonScores], when: str, whose: str, decision: bool = True
) -> Blocks:
    """The first model has the band and the histogram."""
    models = {name: aggregates.without_extremes(scores) for name, scores in models.items()}
    first = next(iter(models.values()))
    if first.calibration:
        caption = f"Calibration curve at {when}, {whose}. {score_tables.CALIBRATION_HELP}"
        yield Figure(calibration_figure(models, when), caption, 400)
    else:
        yield "The events are too few, or the risks too alike, for a calibration curve."
    if decision and first.decision and len(first.decision.thresholds) > 1:
        caption = (
            f"Decision curve at {when}, {whose}. {score_tables.DECISION_HELP} Lines join "
            f"thresholds that are at least {SMALLEST_CELL} patients apart."
        )
        yield Figure(decision_figure(models, when), caption, 340)
    elif decision:
        yield "The patients are too few, or the risks too alike, for a decision curve."


def patient_map(contents: Contents) -> Blocks:
    study = contents.study
    if not (drawn := study.maps.get(MAIN)):
        yield "The map had not been drawn yet when this report was written."
        return
    yield sentences(
        "The map is a UMAP of ConSurv's embedding, with each patient placed by the model that held "
        "them out.",
        *concordance_finding(drawn),
        f"This neighbour concordance is {concordance_help(drawn)}",
        "Distances between islands and the sizes of islands mean little.",
    )
    binned = aggregates.binned_map(drawn.xy, study.held_out_risk()[drawn.rows], drawn.xy)
    yield from map_figure(binned, contents.when, "The map, in cells.")


def map_figure(binned: BinnedMap | None, when: str, caption: str) -> Blocks:
    if binned and binned.cells:
        caption += f" Cells with fewer than {SMALLEST_CELL} patients are left out."
        yield Figure(binned_map_figure(binned, when), caption, 380)


def curves_figure(
    contents: Contents, groups: Sequence[GridCurve], caption: str, unit: str | None
) -> Blocks:
    competing = contents.study.cohort.outcome.causes > 1
    if groups:
        from_entry = contents.study.cohort.entry is not None
        figure = grid_curves_figure(groups, unit, competing, contents.exact, from_entry)
        yield Figure(figure, f"{caption} {grid_curves_help(competing)}")


def subgroups(contents: Contents) -> Blocks:
    study, unit = contents.study, contents.study.cohort.reading.endpoint.unit

    def curves(split: Split) -> tuple[GridCurve, ...]:
        return aggregates.grid_curves(study.held_out(), split, study.horizon, unit)

    by_risk = curves(aggregates.risk_groups(study.held_out_risk()))
    caption = "Patients by held-out risk. Groups made from the model get no p-value."
    yield from curves_figure(contents, by_risk, caption, unit)
    if not contents.groups:
        yield "No column was chosen to split by."
    for groups in contents.groups:
        yield Heading(f"By {groups.name}")
        if groups.scores:
            yield from _group_tables(contents, groups)
        if groups.withheld:
            yield (
                f"Groups not shown for having fewer than {TINY_GROUP} patients or {SMALLEST_CELL} "
                f"events: {groups.withheld}. The test includes them, unless they are the blanks."
            )
        shown = [curve for curve in curves(groups.split) if curve.label in groups.scores]
        caption = f"Patients by {groups.name}."
        rest = len(study.cohort) - sum(one.patients for one in groups.scores.values())
        if 0 < rest < SMALLEST_CELL and not contents.exact:
            shown = [replace(one, at_risk=tuple(map(_to_tens, one.at_risk))) for one in shown]
            caption += " Numbers at risk are rounded to tens."
        yield from curves_figure(contents, shown, caption, unit)


def _to_tens(count: int) -> int:
    return count if count < SMALLEST_CELL else max(round(count, -1), 10)


def _group_tables(contents: Contents, groups: Groups) -> Blocks:
    study, split = contents.study, groups.split
    reference = next((label for label in groups.scores if label != split.blank), None)
    account = group_account(study.cohort, split, study.horizon, groups.name, reference)
    happened = account.table_in_words()
    happened = happened[happened["Group"].isin(groups.scores)]
    shown = _counted(happened, contents)
    notes = account.legend(), ROUNDING_HELP * (not shown.equals(happened))
    caption = f"What happened in each group of {groups.name}."
    yield Table(shown, caption, notes, sentences(*account.finding()))
    if groups.misjudged:
        yield Notice("misjudged group", score_tables.misjudged_text(groups.misjudged, MAIN))
    # The table above has the observed risk's interval.
    bare = {
        n: replace(one, observed=Estimate(one.observed.value)) for n, one in groups.scores.items()
    }
    scored = _counted(score_tables.group_table(bare), contents)
    scored.columns = scored.columns.str.replace("the horizon", contents.when)
    yield Table(
        scored, f"ConSurv at {contents.when} by {groups.name}, held out, with 95% intervals."
    )


def _counted(table: pd.DataFrame, contents: Contents) -> pd.DataFrame:
    """Beside a small count, shown or withheld, the others are rounded."""
    outcome = contents.study.cohort.outcome
    totals = {
        "Patients": len(outcome),
        "Events": outcome.events,
        "Competing events": int(outcome.competing.sum()),
        "Events by the horizon": contents.study.scores[MAIN].events,
    }
    table = table.copy()
    for name in () if contents.exact else table.columns.intersection(list(totals)):
        counts = [int(cell.replace(",", "")) for cell in table[name]]
        if any(0 < count < SMALLEST_CELL for count in (*counts, totals[name] - sum(counts))):
            table[name] = [about(n) if n >= SMALLEST_CELL else SMALL if n else "0" for n in counts]
    return table
