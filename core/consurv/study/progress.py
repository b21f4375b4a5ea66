"""How far long work has come."""

import sys
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Loss:
    """One point of a fold's loss curves."""

    fold: int  # from 0
    step: int
    training: float
    validation: float


@dataclass(frozen=True)
class Progress:
    fraction: float
    message: str
    losses: tuple[Loss, ...] = ()  # ConSurv's, so far


OnProgress = Callable[[Progress], None]


def listener(progress: OnProgress | bool) -> OnProgress:
    """The caller's own function; or, for True, one that prints each step on standard error."""
    if not isinstance(progress, bool):
        return progress
    said: set[str] = set()

    def say(step: Progress) -> None:
        if progress and step.message not in said:
            said.add(step.message)
            print(f"{step.fraction:4.0%}  {step.message}", file=sys.stderr, flush=True)

    return say
