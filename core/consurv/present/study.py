"""A study's settings as command-line words."""

from dataclasses import asdict

from consurv.study.records import Settings


def settings_options(settings: Settings) -> list[str]:
    given = {name: value for name, value in asdict(settings).items() if value is not None}
    return [
        word
        for name, value in given.items()
        for word in (f"--{name.replace('_', '-')}", str(value))
    ]
