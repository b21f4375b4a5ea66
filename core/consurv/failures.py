"""Saying what went wrong without repeating patient values, which error texts often quote."""

import errno
import traceback

from consurv.errors import InputError


def describe(error: BaseException) -> str:
    """The cause and the remedy, for the user."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close other programs or use fewer predictors."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space and try again."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    return (
        f"ConSurv ran into a fault of its own ({type(error).__name__}). "
        "Finished studies are safe, and the terminal that runs ConSurv says where it happened."
    )


def locate(error: BaseException) -> str:
    """The error's type and the lines of code that led to it, for a log."""
    return "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
