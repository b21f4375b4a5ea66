"""From a table and the user's choices to a cohort."""

from dataclasses import replace

import numpy as np

from consurv.cohort.records import Choices, Cohort, Outcome, Predictor, Reading
from consurv.cohort.table import Table
from consurv.errors import InputError


def build_cohort(table: Table, choices: Choices) -> Cohort:
    """Read a duration and a status; every other column is a predictor."""
    time = choices.time or "time"
    event = choices.event or next((c for c in ("event", "label") if c in table.frame), "status")
    if time not in table.frame or event not in table.frame:
        raise InputError("Name the time and event columns with --time and --event.")
    frame = table.frame.dropna(subset=[time, event]).reset_index(drop=True)
    values = choices.event_values or ("1",)
    skip = [time, event, choices.id, "Unnamed: 0", *choices.exclude]
    columns = frame[[c for c in frame if c not in skip]]
    predictors = tuple(
        Predictor(name, "number", float(column.min()), float(column.max()))
        if column.dtype == "float64"
        else Predictor(name, "category", levels=tuple(column.cat.categories))
        for name, column in columns.items()
    )
    reading = Reading(
        table.file_name,
        table.sha256,
        len(table.frame),
        replace(choices, time=time, event=event, event_values=values),
        Outcome(choices.event_name or "the event", choices.unit, f"{time} and {event}."),
        predictors,
    )
    return Cohort(
        reading,
        np.arange(1, len(frame) + 1).astype(str),
        frame[time].to_numpy(float),
        frame[event].astype(str).str.removesuffix(".0").isin(values).to_numpy(),
        np.zeros(len(frame), bool),
        columns,
        frame[[c for c in choices.exclude if c in frame]],
    )
