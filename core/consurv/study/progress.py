"""How far long work has come."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic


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


type OnProgress = Callable[[Progress], None]


def listener(progress: OnProgress | bool) -> OnProgress:
    """The caller's own function; or, for True, one that prints each step on standard error."""
    if not isinstance(progress, bool):
        return progress
    last, when = "", 0.0

    def say(step: Progress) -> None:
        nonlocal last, when
        # What follows a comma, such as the fold, is news only in a long run.
        new_step = step.message.partition(",")[0] != last.partition(",")[0]
        if progress and (new_step or (step.message != last and monotonic() - when > 3)):
            last, when = step.message, monotonic()
            print(f"{step.fraction:4.0%}  {step.message}", file=sys.stderr, flush=True)

    return say
