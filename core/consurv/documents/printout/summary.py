"""One patient on one printed page: an HTML file that needs no network."""

from collections.abc import Sequence
from datetime import date

import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from consurv.methods import MAIN
from consurv.patient.batch import time_caveat
from consurv.patient.prognosis import Prognosis
from consurv.plots import icons
from consurv.plots.prognosis import curve_figure, waterfall_figure
from consurv.present import patient as words

# As much as one page of A4 or Letter holds.
MOST_VALUES = 30
MOST_STEPS = 7
MOST_TIMES = 9
FIGURE_HEIGHT = 235

_TEMPLATES = Environment(
    loader=PackageLoader("consurv.documents", ""), autoescape=True, undefined=StrictUndefined
)


def printout(case: Prognosis, times: Sequence[float]) -> bytes:
    study, patient = case.study, case.patient
    names = patient.values.columns
    if len(names) > MOST_VALUES:
        names = case.effects.index[:MOST_VALUES]
    curve = curve_figure(case).update_layout(margin={"l": 45, "r": 15, "t": 5}, showlegend=False)
    reasons = waterfall_figure(case, MOST_STEPS).update_layout(margin={"r": 20, "t": 0, "b": 35})
    page = _TEMPLATES.get_template("printout/summary.html").render(
        case=case,
        words=words,
        icons=icons,
        who="New patient" if patient.row is None else f"Patient {study.cohort.ids[patient.row]}",
        today=date.today().isoformat(),
        flags=list(filter(None, [*case.flags, time_caveat(study, case.time)])),
        values=[(name, words.value_text(patient.value(name))) for name in names],
        table=words.times_table(case, times[:MOST_TIMES]),
        concordance=study.comparison.method(MAIN).measures["c_index"].text(2),
        plotly=get_plotlyjs(),
        curve=_drawn(curve.update_layout(height=FIGURE_HEIGHT - 30, margin_b=35), "curve", 330),
        reasons=_drawn(reasons.update_layout(height=FIGURE_HEIGHT), "reasons", 370),
    )
    return page.encode()


def _drawn(figure: go.Figure, name: str, width: int) -> str:
    figure.update_layout(width=width, font_size=10)
    figure.update_xaxes(title_font_size=10).update_yaxes(title_font_size=10)
    return figure.to_html(
        {"staticPlot": True}, include_plotlyjs=False, full_html=False, div_id=name
    )
