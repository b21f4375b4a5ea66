"""Putting the report together. Only aggregates reach its blocks."""

from collections.abc import Callable
from pathlib import Path

import jinja2
from plotly.offline import get_plotlyjs

from consurv.documents.report import effects, elsewhere, methods, performance, summary, tripod
from consurv.documents.report.blocks import Blocks, Report, Table
from consurv.documents.report.contents import Contents, why_no_equation
from consurv.notices import Notice
from consurv.plots import theme
from consurv.present.scores import unbroken

# A section with nothing in it is left out.
_SECTIONS: dict[str, Callable[[Contents], Blocks]] = {
    "Summary": summary.summary,
    "Patients": methods.patients,
    "Outcome": methods.outcome,
    "Predictors": methods.predictors,
    "Sample size": methods.size,
    "Methods": methods.methods,
    "Performance": performance.performance,
    "What matters": effects.ratios_and_importance,
    "Added value": effects.added_values,
    "Map of patients": performance.patient_map,
    "Subgroups": performance.subgroups,
    "Centres and periods": elsewhere.centres,
    "External validation": elsewhere.validations,
    "Recalibration": elsewhere.recalibrations,
    "Cox equation": effects.cox_equation,
    "Limits": summary.limits,
    "Repeating the study": methods.repeating,
}
_EXACT = Notice(
    "exact counts",
    "Counts are exact and rare levels are named. Check that none singles out a patient before "
    "you share this.",
    serious=False,
)


def build_report(contents: Contents) -> Report:
    study, reading = contents.study, contents.study.cohort.reading
    written = {name: list(filter(None, write(contents))) for name, write in _SECTIONS.items()}
    sections = {name: blocks for name, blocks in written.items() if blocks}
    has_subgroups = any(len(groups.scores) > 1 for groups in contents.groups)
    has_equation = not why_no_equation(study, contents.method)
    checklist = tripod.tripod_table(contents.results, has_subgroups, has_equation)
    sections["TRIPOD+AI checklist"] = [Table(checklist, tripod.CAPTION)]
    problems = (Notice("unreadable result", text) for text in contents.problems)
    return Report(
        f"Predicting {reading.endpoint.event_name} by {contents.when}",
        f"ConSurv study of {reading.file_name}, trained on {study.created[:10]}",
        (*study.notices, *problems, *[_EXACT] * contents.exact),
        sections,
    )


def report_html(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["thousands"] = "{:,}".format
    environment.filters["unbroken"] = lambda cell: unbroken(cell).replace("< ", "<\u00a0")
    environment.filters["kind"] = lambda block: type(block).__name__
    template = environment.get_template("report.html")
    return template.render(report=report, plotly=get_plotlyjs(), plot_config=theme.plot_config())
