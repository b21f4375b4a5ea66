"""The options that say which hazard ratios to give, shared by `hazard-ratios` and `report`."""

import functools
from collections.abc import Callable
from typing import Any

import click

from consurv.errors import InputError


def adjustment_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options to a command, which receives them as one argument, `adjustment`."""

    @click.option(
        "--with",
        "adjusted_for",
        multiple=True,
        metavar="COL",
        help="A predictor of the adjusted model. Repeatable. Default: as many as the events bear.",
    )
    @click.option(
        "--reference",
        multiple=True,
        metavar="COL=LEVEL",
        help="The level that a column's others are set against. Repeatable.",
    )
    @click.option(
        "--per",
        multiple=True,
        metavar="COL=STEP",
        help="The step of a number, such as age=10 or bili=doubling. Repeatable.",
    )
    @functools.wraps(command)
    def with_adjustment(
        *args: Any,
        adjusted_for: tuple[str, ...],
        reference: tuple[str, ...],
        per: tuple[str, ...],
        **options: Any,
    ) -> Any:
        from consurv.inference.terms import Adjustment

        adjustment = Adjustment(adjusted_for, _pairs(reference, "stage=I"), _pairs(per, "age=10"))
        return command(*args, adjustment=adjustment, **options)

    return with_adjustment


def _pairs(given: tuple[str, ...], example: str) -> dict[str, str]:
    pairs = [text.partition("=") for text in given]
    if wrong := [name for name, sign, _ in pairs if not sign]:
        raise InputError(f"“{wrong[0]}” has no “=”. Write a column and a value, as in {example}.")
    found = {name: value for name, _, value in pairs}
    if len(found) < len(pairs):
        raise InputError("A column is given two values. Keep the one that you mean.")
    return found
