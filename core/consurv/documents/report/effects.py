"""Which predictors matter: hazard ratios, ConSurv's own view, and what some add to others."""

from dataclasses import replace

import pandas as pd

from consurv.cohort.columns import column_of
from consurv.cohort.numerals import as_text
from consurv.cohort.records import Cohort
from consurv.documents.report.blocks import Blocks, Figure, Heading, Table, sentences, unless_said
from consurv.documents.report.contents import Contents, title_of, why_no_equation
from consurv.evaluation.aggregates import SMALLEST_CELL
from consurv.explain.importance import effect_curve
from consurv.inference.added_value import AddedValue
from consurv.inference.hazard_ratios import HazardRatio, HazardRatios
from consurv.notices import Notice
from consurv.plots.added_value import added_value_figure
from consurv.plots.forest import forest_figure
from consurv.plots.importance import importance_figure
from consurv.present import added_value
from consurv.present import hazard_ratios as present
from consurv.present.cohort_tables import SMALL
from consurv.present.equation import printed_equation
from consurv.present.importance import importance_help
from consurv.present.scores import DECISION_HELP, slope_concern
from consurv.words import listed

SKETCHED = 100  # patients behind each small curve of the forest plot
MOST_DRAWN = 22  # rows of a figure that fits a printed page


def what_matters(contents: Contents) -> str:
    if clear := [one.name for one in contents.importance if (one.fall.low or 0) > 0]:
        return f"ConSurv's ranking rests most on {listed(clear[:5])}."
    return "No single predictor clearly matters to ConSurv's ranking."


def ratios_and_importance(contents: Contents) -> Blocks:
    study, cohort = contents.study, contents.study.cohort
    ratios = contents.ratios
    drawn = contents.importance[:MOST_DRAWN]
    yield what_matters(contents)
    caption = sentences(
        importance_help(contents.importance, len(contents.reference.rows), cohort.predictors),
        f"The first {MOST_DRAWN} of {len(contents.importance)} are drawn."
        * (len(contents.importance) > MOST_DRAWN),
        "A blank counts as a value, so a predictor can matter by who lacks it."
        * bool(cohort.predictors[[one.name for one in drawn]].isna().any(axis=None)),
    )
    yield Figure(importance_figure(drawn), caption, 90 + 19 * max(len(drawn), 6))

    yield Heading("Hazard ratios")
    notices = unless_said(ratios.notices, study.notices)
    yield from (one for one in notices if one.serious)
    shown = ratios if contents.exact else _without_rare_levels(ratios, cohort)
    if not shown.adjusted:
        yield f"No level has {SMALLEST_CELL} patients, so no ratio is shown."
        return
    table = present.ratio_table(shown)
    if not contents.exact:
        table["Blank"] = table["Blank"].replace(list(map(str, range(1, SMALLEST_CELL))), SMALL)
    table.loc[table["Predictor"].duplicated(), ["Predictor", "Blank"]] = ""
    hidden = f"Levels with fewer than {SMALLEST_CELL} patients are in the models but not shown."
    lead = sentences(*(one.text for one in notices if not one.serious))
    notes = (*present.method_notes(cohort, shown), hidden * (shown != ratios))
    yield Table(table, "Unadjusted and adjusted hazard ratios.", notes, lead)
    yield _forest(contents, shown)

    yield Heading("Proportional hazards")
    yield present.proportional_text(ratios)
    if ratios.drifts:
        caption = "Whether each adjusted ratio stays the same over time."
        yield Table(present.proportional_table(ratios), caption)


def _forest(contents: Contents, ratios: HazardRatios) -> Figure:
    """The adjusted model's ratios; of a long list, those of the predictors that matter most."""
    study, place = contents.study, {one.name: i for i, one in enumerate(contents.importance)}
    adjusted = {one.predictor for one in ratios.adjusted}
    rows = [one for one in ratios.unadjusted if one.predictor in adjusted]
    some = f" Of {len(rows)}, {MOST_DRAWN} are drawn, in order of importance to ConSurv."
    if is_cut := len(rows) > MOST_DRAWN:
        rows = sorted(rows, key=lambda one: place.get(one.predictor, len(place)))[:MOST_DRAWN]
    names = {one.predictor for one in rows} & set(study.cohort.predictors)
    effects = {name: effect_curve(study, contents.reference, name, SKETCHED) for name in names}
    forest = forest_figure(replace(ratios, unadjusted=tuple(rows)), contents.importance, effects)
    # The small curves' hover text would quote patients' own values.
    forest.update_traces(selector={"xaxis": "x2"}, text=None, hoverinfo="skip")
    labels = [label.replace("</b>  ", "</b><br>") for label in forest.layout.yaxis.ticktext]
    forest.update_layout(yaxis={"ticktext": labels, "tickfont": {"size": 10}}, margin_r=35)
    forest.update_layout(xaxis2_title_font_size=9, xaxis3_title_font_size=9, xaxis3_tickfont_size=9)
    caption = (
        f"The adjusted model's hazard ratios.{some * is_cut} {present.HOW_TO_READ} Beside each is "
        "ConSurv's own view: a curve that bends is an effect that one ratio hides."
    )
    return Figure(forest, caption, 140 + 29 * len(rows))


def _without_rare_levels(ratios: HazardRatios, cohort: Cohort) -> HazardRatios:
    names = {one.predictor for one in ratios.unadjusted if one.level}
    counts: dict[str, pd.Series] = {n: as_text(column_of(cohort, n)).value_counts() for n in names}

    def common(one: HazardRatio) -> bool:
        levels = (one.level, one.reference) if one.level else ()
        return all(counts[one.predictor].get(n, SMALLEST_CELL) >= SMALLEST_CELL for n in levels)

    alone, together = (tuple(filter(common, own)) for own in (ratios.unadjusted, ratios.adjusted))
    return replace(ratios, unadjusted=alone, adjusted=together)


def cox_equation(contents: Contents) -> Blocks:
    study, method = contents.study, contents.method
    if why := why_no_equation(study, method):
        yield why
        return
    model = study.model(method)
    printed = printed_equation(model, private=not contents.exact)
    lead = (
        f"This is {method} as it predicts for new patients, refitted once on the whole cohort. "
        "Unlike the model behind the hazard ratios, it is penalised, uses every predictor and "
        f"keeps patients with blanks. {printed.how}"
    )
    rare = (
        f"A level that fewer than {SMALLEST_CELL} patients have counts as any other level, as in "
        "the model file."
    )
    notes = (rare * bool(model.rare_levels and not contents.exact),)
    yield Table(printed.terms, f"The equation of {method}.", notes, lead)
    if slope := slope_concern(study.scores[method]):
        yield Notice("concern", f"{method} was judged on held-out patients too. {slope}")
    note = "Between two times, the baseline is close to a straight line."
    yield Table(printed.baseline, f"The baseline cumulative hazard of {method}.", (note,))


def added_values(contents: Contents) -> Blocks:
    for answer in contents.of_kind(AddedValue):
        yield Heading(title_of(answer))
        yield sentences(added_value.answer_text(answer), added_value.columns_text(answer))
        yield from unless_said(answer.notices, contents.study.notices)
        table = added_value.added_value_table(answer)
        yield Table(
            table,
            f"{title_of(answer)}, with 95% intervals.",
            (added_value.how_it_is_done(contents.study),),
        )
        gain = answer.gains[0]
        if all(len(curve.thresholds) > 1 for curve in gain.decision.values()):
            caption = f"ConSurv's decision curves at {contents.when}. {DECISION_HELP}"
            yield Figure(added_value_figure(gain, contents.when), caption, 340)
