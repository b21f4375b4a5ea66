"""The patient whom this tab is looking at. It is kept in memory, never in the URL."""

from consurv_dashboard.workspace import memory

_CHOSEN = "patient.row"
WHO = "patient.who"


def choose(row: int | None) -> None:
    """Look at this row of the current study's cohort, or at nobody."""
    if row is not None and row != chosen():
        memory.forget(WHO)  # the Patient page opens on them, and not on its form
    memory.remember(_CHOSEN, None if row is None else int(row))


def chosen() -> int | None:
    """The row chosen in the current study. A choice made in another study does not count."""
    return memory.recall(_CHOSEN)
