"""One patient on one printed page: a small HTML file that needs no network."""

from collections.abc import Sequence
from datetime import date

from consurv.documents.printout.drawing import as_svg
from consurv.documents.templates import TEMPLATES
from consurv.patient.prognosis import Prognosis, WhatIf
from consurv.plots import icons
from consurv.plots.prognosis import Scale, curve_figure, waterfall_figure, what_if_figure
from consurv.present import patient as words

# As much as one page of A4 or Letter holds.
MOST_VALUES = 30
MOST_STEPS = 7


def printout(
    case: Prognosis, times: Sequence[float], scale: Scale = "Survival", other: WhatIf | None = None
) -> bytes:
    """What the page shows: its curve on this scale, its table of `times`, and its what-if."""
    study, row = case.study, case.patient.row
    page = TEMPLATES.get_template("printout/summary.html").render(
        case=case,
        other=other,
        words=words,
        icons=icons,
        who="New patient" if row is None else f"Patient {study.cohort.ids[row]}",
        today=date.today().isoformat(),
        values=words.patient_values(case, MOST_VALUES),
        table=words.times_table(case, times),
        concordance=study.comparison.method(case.model.method).c_index.text(2),
        curve=as_svg(curve_figure(case, scale), 330, 210),
        reasons=as_svg(waterfall_figure(case, MOST_STEPS), 370, 210),
        both_curves=other and as_svg(what_if_figure(case, other, scale), 330, 175),
    )
    return page.encode()
