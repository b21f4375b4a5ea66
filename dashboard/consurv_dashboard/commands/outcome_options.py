"""The options that say how a cohort file is read, shared by every command that takes one."""

import functools
from collections.abc import Callable
from typing import Any

import click

# Field of `Choices`, option, placeholder, whether it repeats, help.
_OPTIONS = (
    ("time", "--time", "COL", False, "Column with the time to the event or last follow-up."),
    ("event", "--event", "COL", False, "Column with the status at that time."),
    ("event_values", "--event-value", "V", True, "Status code or label that means the event."),
    ("event_time", "--event-time", "COL", False, "A second duration that holds for events."),
    ("start", "--start", "COL", False, "Column with the date on which follow-up starts."),
    ("end", "--end", "COL", False, "Column with the date of the event or last follow-up."),
    ("event_date", "--event-date", "COL", False, "Date of the event; none means censored."),
    ("cutoff", "--cutoff", "DATE", False, "Date on which follow-up closed, as 2024-12-31."),
    ("id", "--id", "COL", False, "Column that identifies the patient."),
    ("where", "--where", "COL=V", True, "Keep only the rows with this value."),
    ("exclude", "--exclude", "COL", True, "Leave this column out of the predictors."),
    ("include", "--include", "COL", True, "Put back a column that is left out by default."),
    ("categories", "--category", "COL", True, "Read this column's numbers as categories."),
    ("unit", "--unit", "U", False, "Unit of the time: days, weeks, months, years, ..."),
    ("sheet", "--sheet", "NAME", False, "Sheet of a workbook or table of an R file."),
    ("date_order", "--date-order", None, False, "How to read a date such as 01/02/2024."),
    ("event_name", "--event-name", "TEXT", False, 'The event as a noun, such as "relapse".'),
)


def outcome_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options to a command, which receives them as one argument, `choices`."""

    @functools.wraps(command)
    def with_choices(*args: Any, no_id: bool, **options: Any) -> Any:
        from consurv.api.cohorts import choices_of

        given = {field: options.pop(field) for field, *_ in _OPTIONS}
        return command(*args, choices=choices_of(no_id=no_id, **given), **options)

    no_id_help = "Take every row as a separate patient, whatever looks like an identifier."
    decorated = click.option("--no-id", is_flag=True, help=no_id_help)(with_choices)
    for field, option, placeholder, repeats, text in reversed(_OPTIONS):
        decorated = click.option(
            option,
            field,
            metavar=placeholder,
            multiple=repeats,
            type=click.Choice(["day-first", "month-first"]) if field == "date_order" else str,
            help=f"{text} Repeatable." if repeats else text,
        )(decorated)
    return decorated
