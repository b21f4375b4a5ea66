"""The options that match a second file to a model, shared by every command that takes one."""

import functools
from collections.abc import Callable
from typing import Any

import click

_OPTIONS = (
    ("--map", "COL=COL", 1, "A predictor of the model, and its column in the file."),
    (
        "--map-level",
        "COL VALUE LEVEL",
        3,
        "For the predictor COL, read the file's VALUE, or a band of numbers such as '<=20', as "
        "the model's LEVEL.",
    ),
    ("--accept-unseen", "COL", 1, "Go on although most values of this predictor are new."),
)
study_unit_option = click.option(
    "--study-unit", metavar="U", help="The study's time unit, if it has none."
)
horizon_option = click.option(
    "--at",
    "horizon",
    type=float,
    metavar="T",
    help="Horizon, in the study's unit. Default: the study's horizon.",
)
no_save_option = click.option(
    "--no-save", is_flag=True, help="Do not keep the result for the study's report."
)


def matching_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options to a command, which receives them as `matching`, the API's keywords."""

    @functools.wraps(command)
    def with_matching(*args: Any, **options: Any) -> Any:
        keywords = [option[2:].replace("-", "_") for option, *_ in _OPTIONS]
        matching = {keyword: given for keyword in keywords if (given := options.pop(keyword))}
        return command(*args, matching=matching, **options)

    decorated = with_matching
    for option, placeholder, values, text in reversed(_OPTIONS):
        decorated = click.option(
            option, metavar=placeholder, nargs=values, multiple=True, help=f"{text} Repeatable."
        )(decorated)
    return decorated
