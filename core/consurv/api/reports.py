"""The report of a study."""

from collections.abc import Sequence
from pathlib import Path

from consurv.cohort.columns import split_names
from consurv.documents.report.build import report_html
from consurv.errors import InputError
from consurv.files import write_whole
from consurv.study.performance import key_columns
from consurv.study.records import Study
from consurv.words import listed, quoted


def report(
    study: Study, out: str | Path | None = None, by: str | Sequence[str] | None = None
) -> str:
    """One HTML file with no patient rows, also written to `out` if that is given.

    It covers the validations saved with the study, and subgroups of the columns `by`: by default
    those named like sex, age, ethnicity and site.
    """
    by = key_columns(study.cohort) if by is None else [by] if isinstance(by, str) else by
    known = split_names(study.cohort)
    if unknown := [name for name in by if name not in known]:
        raise InputError(
            f"The study cannot be split by {quoted(unknown[0])}. "
            f"Choose from {listed(map(quoted, known), 'or')}."
        )
    html = report_html(study, list(dict.fromkeys(by)))
    if out is not None:
        write_whole(Path(out), html.encode())
    return html
