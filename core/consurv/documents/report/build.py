"""Putting the report together. Only aggregates reach the template."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from consurv.cohort.columns import column_of
from consurv.documents.report import prose
from consurv.documents.report.tripod import tripod_table
from consurv.evaluation import aggregates
from consurv.evaluation.measures import COMPARISON_MEASURES, HORIZON_MEASURES
from consurv.evaluation.scores import HorizonScores
from consurv.evaluation.splits import split_column
from consurv.evaluation.subgroups import TINY_GROUP
from consurv.methods import MAIN
from consurv.plots import calibration, theme
from consurv.plots.aggregates import GRID_CURVES_HELP, binned_map_figure, grid_curves_figure
from consurv.plots.performance import brier_figure
from consurv.present import cohort_tables
from consurv.present import scores as score_tables
from consurv.present.axes import time_axis
from consurv.present.cohort import patient_flow
from consurv.present.methods import method_table
from consurv.present.validation import describe_validation
from consurv.study import performance
from consurv.study.records import Study
from consurv.validation.differences import MOST_DESCRIBED
from consurv.validation.external import Validation
from consurv.validation.store import load_validations
from consurv.words import duration

WIDTH = 660  # pixels: fits A4 and US letter, so that a figure prints as it is drawn


@dataclass(frozen=True)
class ColumnGroups:
    """One column's groups that are large enough to publish."""

    name: str
    table: pd.DataFrame
    withheld: int
    finding: str | None
    curves: dict[str, Any] | None


def report_html(study: Study, by: Sequence[str]) -> str:
    """The report with subgroups of the columns `by`."""
    cohort, reading = study.cohort, study.cohort.reading
    unit, risk = reading.endpoint.unit, study.held_out_risk()
    when = duration(study.horizon, unit)
    validations, problems = load_validations(study.folder, study.id) if study.folder else ([], [])
    own_map = study.maps[MAIN]
    brier = aggregates.coarse_brier(study.comparison, cohort.outcome.time[cohort.outcome.event])
    risk_groups = aggregates.grid_curves(
        study.held_out(),
        aggregates.risk_groups(risk),
        study.horizon,
        unit,
    )
    splits = [_column_groups(study, name) for name in by]
    has_subgroups = any(len(split.table) > 1 for split in splits)
    return _template().render(
        reading=reading,
        when=when,
        created=study.created[:10],
        versions=study.versions,
        seed=study.settings.seed,
        patients=len(cohort),
        events=cohort.outcome.events,
        notices=study.notices,
        verdicts=[study.comparison.discrimination, study.comparison.prediction_error],
        main=study.scores[MAIN],
        average=score_tables.on_average(study.scores[MAIN], when, reading.endpoint.event_name),
        flow=patient_flow(reading),
        baseline=cohort_tables.baseline_table(cohort, private=True),
        predictors=[predictor.name for predictor in reading.predictors],
        excluded=_excluded(reading.excluded),
        methods=prose.methods(study, when),
        method_table=method_table(study.comparison, study.methods, short=True),
        brier=_plot(brier_figure(brier, time_axis(unit, study.horizon)), 340),
        measures=score_tables.measure_table(study.scores),
        plots=_horizon_plots(study.scores, when),
        concordance=own_map.concordance,
        map=_map(aggregates.binned_map(own_map.xy, risk[own_map.rows], own_map.xy), when),
        risk_groups=_curves(risk_groups, unit),
        splits=splits,
        validations=[_validation(one) for one in validations],
        problems=problems,
        limits=prose.limits(study, validations),
        commands=prose.commands(study, validations, by),
        tripod=tripod_table(bool(validations), has_subgroups),
    )


def _column_groups(study: Study, name: str) -> ColumnGroups:
    cohort, split = study.cohort, split_column(column_of(study.cohort, name))
    held_out, horizon = study.held_out(), study.horizon
    groups = performance.scores_by_group(held_out, horizon, split)
    shown = {
        label: scores
        for label, scores in groups.items()
        if aggregates.is_publishable(scores.patients, scores.events)
    }
    unit, wrong = cohort.reading.endpoint.unit, performance.misjudged(shown)
    curves = aggregates.grid_curves(held_out, split, horizon, unit)
    table = score_tables.group_table(shown)
    if 0 < len(shown) < len(groups):  # or subtraction would give back what is withheld
        table["Patients"] = [cohort_tables.about(one.patients) for one in shown.values()]
        table["Events by the horizon"] = [cohort_tables.about(one.events) for one in shown.values()]
    return ColumnGroups(
        name,
        table,
        len(groups) - len(shown),
        score_tables.misjudged_text(wrong, MAIN) if wrong else None,
        _curves([curve for curve in curves if curve.label in shown], unit),
    )


def _validation(validation: Validation) -> dict[str, Any]:
    account = describe_validation(validation, private=True)
    when = account.when
    return {
        **vars(account),
        "reading": validation.reading,
        "in_both": validation.in_both,
        "plots": _horizon_plots(validation.external, when),
        "risk_groups": _curves(validation.risk_groups, validation.unit),
        "map": _map(validation.map, when),
    }


def _excluded(reasons: Mapping[str, str]) -> dict[str, list[str]]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        by_reason.setdefault(reason, []).append(name)
    return by_reason


def _horizon_plots(models: Mapping[str, HorizonScores], when: str) -> dict[str, Any]:
    models = {name: aggregates.without_extremes(scores) for name, scores in models.items()}
    plots = {}
    if models[MAIN].calibration:
        plots["calibration"] = _plot(calibration.calibration_figure(models, when), 400)
    if (decision := models[MAIN].decision) and len(decision.thresholds) > 1:
        plots["decision"] = _plot(calibration.decision_figure(models, when), 340)
    return plots


def _curves(groups: Sequence[aggregates.GridCurve], unit: str | None) -> dict[str, Any] | None:
    return _plot(grid_curves_figure(groups, unit), 340) if groups else None


def _map(binned: aggregates.BinnedMap, when: str) -> dict[str, Any] | None:
    return _plot(binned_map_figure(binned, when), 380) if binned.cells else None


def _plot(figure: go.Figure, height: int) -> dict[str, Any]:
    figure.update_layout(width=WIDTH, height=height, font_size=12)
    return json.loads(figure.to_json())


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["thousands"] = "{:,}".format
    environment.filters["unbroken"] = score_tables.unbroken
    environment.globals.update(
        plotly=get_plotlyjs(),
        plot_config=theme.plot_config(),
        smallest=aggregates.SMALLEST_CELL,
        tiny=TINY_GROUP,
        most_named=MOST_DESCRIBED,
        comparison_measures=COMPARISON_MEASURES.values(),
        horizon_measures=HORIZON_MEASURES.values(),
        calibration_help=score_tables.CALIBRATION_HELP,
        decision_help=score_tables.DECISION_HELP,
        curves_help=GRID_CURVES_HELP,
    )
    return environment.get_template("report.html")
