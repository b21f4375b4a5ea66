"""The options that say how a cohort file is read, shared by every command that takes one."""

import functools
from collections.abc import Callable
from typing import Any

import click

# Option, placeholder (a flag has none), whether it repeats, help.
_OPTIONS = (
    ("--time", "COL", False, "Column with the time to the event or last follow-up."),
    ("--event", "COL", False, "Column with the status at that time."),
    ("--event-value", "V", True, "Status code or label that means the event."),
    ("--competing-value", "V", True, "Status that rules out the event, such as another death."),
    ("--censored-value", "V", True, "Status that means only that follow-up ended."),
    ("--event-time", "COL", False, "A second duration that holds for events."),
    ("--start", "COL", False, "Column with the date on which follow-up starts."),
    ("--end", "COL", False, "Column with the date of the event or last follow-up."),
    ("--event-date", "COL", False, "Date of the event; none means censored."),
    ("--cutoff", "DATE", False, "Date on which follow-up closed, as 2024-12-31."),
    ("--paired", None, False, "The time and status belong together, whatever they look like."),
    ("--competing-event", "COL", False, "Column with a competing event's own status."),
    ("--competing-event-value", "V", True, "Its value that means the competing event."),
    ("--competing-time", "COL", False, "Column with a competing event's own time or date."),
    ("--join", None, False, "Count the competing event as the event: recurrence or death."),
    ("--no-competing", None, False, "Leave patients censored whom another column shows dead."),
    ("--entry", "COL", False, "When observation began, on the scale of the time."),
    ("--no-entry", None, False, "Everyone was observed from time zero."),
    ("--id", "COL", False, "Column that identifies the patient."),
    ("--no-id", None, False, "Take every row as a separate patient."),
    ("--group", "COL", False, "Patients who share a value here stay in one fold."),
    ("--where", "FILTER", True, "Keep rows by =, !=, <, <=, > or >=, as in 'age>=70'."),
    ("--only", "COL", True, "Keep this predictor, and none that is not named."),
    ("--exclude", "COL", True, "Leave this column out of the predictors."),
    ("--include", "COL", True, "Put back a column that is left out by default."),
    ("--category", "COL", True, "Read this column's numbers as categories."),
    ("--keep-codes", "COL", True, "Read 999 or -9 in this column as a number, not as blank."),
    ("--unit", "U", False, "Unit of the time: days, weeks, months, years, ..."),
    ("--sheet", "NAME", False, "Sheet of a workbook or table of an R file."),
    ("--date-order", "[day-first|month-first]", False, "How to read a date such as 01/02/2024."),
    ("--event-name", "TEXT", False, 'The event as a noun, such as "relapse".'),
    ("--competing-name", "TEXT", False, 'The competing event as a noun, such as "transplant".'),
)


def outcome_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options to a command, which receives them as one argument, `choices`."""

    @functools.wraps(command)
    def with_choices(*args: Any, **options: Any) -> Any:
        from consurv.api.cohorts import choices_of

        keywords = [option[2:].replace("-", "_") for option, *_ in _OPTIONS]
        choices = choices_of(**{keyword: options.pop(keyword) for keyword in keywords})
        return command(*args, choices=choices, **options)

    decorated = with_choices
    for option, placeholder, repeats, text in reversed(_OPTIONS):
        decorated = click.option(
            option,
            metavar=placeholder,
            is_flag=placeholder is None,
            multiple=repeats,
            help=f"{text} Repeatable." if repeats else text,
        )(decorated)
    return decorated
