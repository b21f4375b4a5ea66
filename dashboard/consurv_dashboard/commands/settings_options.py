"""The options that say how a study is trained, shared by `train` and `compare`."""

import functools
from collections.abc import Callable
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from consurv.study.records import Settings

# Field of `Settings`, type, help.
_OPTIONS = (
    ("horizon", float, "Time at which risks are given, in the file's unit. Default: a round one."),
    ("seed", int, "A seed repeats a result. Default: 0."),
    ("beta", float, "Weight of the contrastive term."),
    ("sigma", float, "Gap at which two outcomes differ clearly, as a share of follow-up."),
    ("margin", float, "How long an event must precede a censoring, as a share of follow-up."),
    ("swap_share", float, "Share of columns swapped in a patient's positive view."),
    (
        "donor",
        str,
        "Whose values are swapped in: similar (in outcome) or, as in the paper, random.",
    ),
    ("device", str, "A torch device, such as cuda. Default: cpu."),
)


def settings_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options to a command, which receives them as one argument, `settings`."""

    @functools.wraps(command)
    def with_settings(*args: Any, **options: Any) -> Any:
        from consurv.study.records import Settings

        given = {name: options.pop(name) for name, _, _ in _OPTIONS}
        settings = Settings(**{name: value for name, value in given.items() if value is not None})
        return command(*args, settings=settings, **options)

    decorated: Callable[..., Any] = with_settings
    for name, kind, text in reversed(_OPTIONS):
        decorated = click.option(_option(name), name, type=kind, help=text)(decorated)
    return decorated


def as_settings_options(settings: "Settings") -> list[str]:
    """The command-line arguments that give `settings`."""
    values = {field.name: getattr(settings, field.name) for field in fields(settings)}
    pairs = ((_option(name), str(value)) for name, value in values.items() if value is not None)
    return [part for pair in pairs for part in pair]


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"
