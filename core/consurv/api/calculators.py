"""The offline calculator."""

from pathlib import Path

from consurv.documents.calculator.page import calculator_html
from consurv.files import write_whole
from consurv.study.model import Model
from consurv.study.records import Study, model_in_use


def calculator(
    source: Study | Model,
    out: str | Path | None = None,
    method: str | None = None,
    title: str = "",
    about: str = "",
) -> str:
    """The offline calculator's HTML, which is also written to `out` if that is given.

    `about` is your own account of who the patients were.
    """
    page = calculator_html(model_in_use(source, method), title, about)
    if out is not None:
        write_whole(Path(out).expanduser().resolve(), page.encode())
    return page
