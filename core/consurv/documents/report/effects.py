"""Which predictors matter: hazard ratios, ConSurv's own view, and what some add to others."""

from dataclasses import replace

import pandas as pd

from consurv.cohort.columns import column_of
from consurv.cohort.numerals import as_text
from consurv.cohort.records import Cohort
from consurv.documents.report.blocks import Blocks, Figure, Heading, Table, sentences, unless_said
from consurv.documents.report.contents import Contents
from consurv.evaluation.aggregates import SMALLEST_CELL
from consurv.explain.importance import effect_curve, held_out_importance
from consurv.explain.reference import reference_of
from consurv.inference.added_value import AddedValue
from consurv.inference.hazard_ratios import HazardRatio, HazardRatios, hazard_ratios
from consurv.plots.added_value import added_value_figure
from consurv.plots.forest import forest_figure
from consurv.plots.importance import importance_figure
from consurv.present import added_value
from consurv.present import hazard_ratios as present
from consurv.present.cohort_tables import SMALL
from consurv.present.importance import importance_help
from consurv.present.scores import DECISION_HELP
from consurv.words import listed

MOST_DRAWN = 26  # rows of a figure that fits a printed page


def ratios_and_importance(contents: Contents) -> Blocks:
    study, cohort = contents.study, contents.study.cohort
    ratios = hazard_ratios(cohort, contents.adjustment)
    shown = ratios if contents.exact else _without_rare_levels(ratios, cohort)
    reference = reference_of(study)
    importance = held_out_importance(study, reference)

    clear = [one.name for one in importance if (one.fall.low or 0) > 0]
    yield (
        f"ConSurv's ranking rests most on {listed(clear[:5])}, in that order."
        if clear
        else "No single predictor clearly matters to ConSurv's ranking."
    )
    yield Figure(
        importance_figure(importance[:MOST_DRAWN]),
        importance_help(importance, len(reference.rows), cohort.predictors),
        100 + 22 * max(len(importance[:MOST_DRAWN]), 6),
    )
    yield Heading("Hazard ratios")
    yield from unless_said(ratios.notices, study.notices)
    if not shown.adjusted:
        yield f"No level has {SMALLEST_CELL} patients, so no ratio is shown."
        return
    table = present.ratio_table(shown)
    if not contents.exact:
        table["Blank"] = table["Blank"].replace(list(map(str, range(1, SMALLEST_CELL))), SMALL)
    hidden = f"Levels with fewer than {SMALLEST_CELL} patients are in the models but not shown."
    notes = (*present.method_notes(cohort, shown), hidden * (shown != ratios))
    yield Table(table, "Unadjusted and adjusted hazard ratios.", notes)

    adjusted = {one.predictor for one in shown.adjusted}
    rows = [one for one in shown.unadjusted if one.predictor in adjusted][:MOST_DRAWN]
    names = [name for name in dict.fromkeys(r.predictor for r in rows) if name in cohort.predictors]
    effects = {name: effect_curve(study, reference, name) for name in names}
    forest = forest_figure(replace(shown, unadjusted=tuple(rows)), importance, effects)
    # The small curves' hover text would quote patients' own values.
    forest.update_traces(selector={"xaxis": "x2"}, text=None, hoverinfo="skip")
    some = f" The first {len(rows)} are drawn." * (len(rows) < len(shown.adjusted))
    caption = (
        f"The ratios of the adjusted model's predictors.{some} {present.HOW_TO_READ} Beside each "
        "is ConSurv's own view: a curve that bends is an effect that one ratio hides."
    )
    yield Figure(forest, caption, 140 + 26 * len(rows))
    yield Heading("Proportional hazards")
    yield present.proportional_text(ratios)
    if ratios.drifts:
        caption = "Whether each adjusted ratio stays the same over time."
        yield Table(present.proportional_table(ratios), caption)


def _without_rare_levels(ratios: HazardRatios, cohort: Cohort) -> HazardRatios:
    names = {one.predictor for one in ratios.unadjusted if one.level}
    counts: dict[str, pd.Series] = {n: as_text(column_of(cohort, n)).value_counts() for n in names}

    def common(one: HazardRatio) -> bool:
        levels = (one.level, one.reference) if one.level else ()
        return all(counts[one.predictor].get(n, SMALLEST_CELL) >= SMALLEST_CELL for n in levels)

    alone, together = (tuple(filter(common, own)) for own in (ratios.unadjusted, ratios.adjusted))
    return replace(ratios, unadjusted=alone, adjusted=together)


def added_values(contents: Contents) -> Blocks:
    for answer in contents.of_kind(AddedValue):
        yield Heading(answer.question)
        yield sentences(added_value.answer_text(answer), added_value.columns_text(answer))
        yield from unless_said(answer.notices, contents.study.notices)
        table = added_value.added_value_table(answer)
        yield Table(table, answer.question, (added_value.HOW_IT_IS_DONE,))
        if (gain := answer.gains[0]).decision:
            caption = f"ConSurv's decision curves at {contents.when}. {DECISION_HELP}"
            yield Figure(added_value_figure(gain, contents.when), caption, 340)
