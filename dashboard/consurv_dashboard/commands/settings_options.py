"""The options that say how a study is trained, shared by `train` and `compare`."""

import functools
from collections.abc import Callable
from typing import Any

import click

# Field of `Settings`, type, help.
_OPTIONS = (
    ("horizon", float, "Time at which risks are given, in the file's unit. Default: a round one."),
    ("seed", int, "A seed repeats a result. Default: 0."),
    ("repeats", int, "Cross-validations behind the verdict. Default: more for fewer events."),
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
        decorated = click.option(f"--{name.replace('_', '-')}", name, type=kind, help=text)(
            decorated
        )
    return decorated
