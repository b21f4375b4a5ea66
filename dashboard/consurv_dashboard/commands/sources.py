"""The patients of a study or of a file, for commands that need no model and so no torch."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import consurv

if TYPE_CHECKING:
    from consurv.cohort.records import Choices, Cohort


def patients_of(source: Path, choices: Choices) -> tuple[Cohort, float | None]:
    """The cohort, and a study's horizon."""
    from consurv.cohort.records import Choices
    from consurv.study.store import MANIFEST, read_cohort_of, read_summary

    if not (source / MANIFEST).exists():
        return consurv.read_cohort(source, choices), None
    if choices != Choices():
        raise click.UsageError("A study is already read. The reading options are for a file.")
    return read_cohort_of(source), read_summary(source).horizon
