"""The report of a study, and its tables as a Word file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from consurv.api.tables import table_one
from consurv.documents.report.blocks import Report
from consurv.documents.report.build import build_report, report_html
from consurv.documents.report.contents import Contents, Result, default_equation, results_of
from consurv.errors import InputError
from consurv.files import write_whole
from consurv.inference.terms import Adjustment
from consurv.methods import COX_MODELS
from consurv.present.subgroups import split_name
from consurv.study.performance import key_columns
from consurv.study.records import Study
from consurv.words import listed, quoted


class Html(str):
    """Text that a notebook does not print in full."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"<ConSurv report: {len(self) / 1e6:.1f} MB of HTML>"


def report(study: Study, out: str | Path | None = None, **options: Any) -> str:
    """One HTML file with no patient rows, also written to `out` if that is given.

    If `out` ends in .docx, it gets the report's tables as a Word file instead. The options:

    by: columns whose subgroups to report; by default those named like sex, age, ethnicity and site.
    table_one_by: a column to split Table 1 by.
    predictors, reference, per: the adjusted model, as for `hazard_ratios`.
    r_squared: as for `sample_size`.
    method: the Cox model whose equation is printed, "CoxPH" or "Spline Cox". By default it is
        the one that clearly beat ConSurv, and otherwise CoxPH.
    exact_counts: give small counts and name rare levels, which are hidden by default.
    results: what `validate`, `recalibrate` and `added_value` returned. Those that are stored with
        the study are always covered.
    """
    if out is not None and not Path(out).expanduser().parent.is_dir():
        raise InputError(
            f"The folder “{Path(out).parent}” does not exist. Make it, or choose another."
        )
    built = _report(study, **options)
    html = Html(report_html(built))
    if out is not None:
        is_word = Path(out).suffix.lower() == ".docx"
        write_whole(Path(out).expanduser(), _docx(built) if is_word else html.encode())
    return html


def report_tables(study: Study, **options: Any) -> bytes:
    """The bytes of the Word file. It takes the options of `report`."""
    return _docx(_report(study, **options))


def _docx(built: Report) -> bytes:
    from consurv.documents.report.word import tables_docx  # only when it is wanted

    return tables_docx(built)


def _report(
    study: Study,
    *,
    by: str | Sequence[str] | None = None,
    table_one_by: str | None = None,
    predictors: str | Sequence[str] = (),
    reference: Mapping[str, str] | None = None,
    per: Mapping[str, float | str] | None = None,
    r_squared: float | None = None,
    method: str | None = None,
    exact_counts: bool = False,
    results: Result | Sequence[Result] = (),
) -> Report:
    if not isinstance(study, Study):
        raise InputError("A report describes patients and how the model did: it needs a study.")
    method = method or default_equation(study)
    if method not in COX_MODELS:
        raise InputError(f"Only {listed(COX_MODELS)} have an equation, not {quoted(str(method))}.")
    by = key_columns(study.cohort) if by is None else _several(by)
    contents = Contents(
        study,
        table_one(study, table_one_by, exact=exact_counts),
        *results_of(study, _several(results)),
        by=list(dict.fromkeys(split_name(study.cohort, name) for name in by)),
        table_one_by=table_one_by,
        adjustment=Adjustment(_several(predictors), reference or {}, per or {}),
        r_squared=r_squared,
        exact=exact_counts,
        method=method,
    )
    return build_report(contents)


def _several(given: Any) -> tuple[Any, ...]:
    return tuple(given) if isinstance(given, list | tuple | pd.Index) else (given,)
