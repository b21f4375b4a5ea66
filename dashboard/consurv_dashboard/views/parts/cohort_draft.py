"""A file and what the user has said about it. Widgets show it; they hold nothing themselves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import streamlit as st

from consurv.cohort.choices import outcome_columns, value_counts
from consurv.cohort.endpoint.proposal import propose
from consurv.cohort.records import Choices
from consurv.cohort.table import Table, read_table
from consurv.errors import InputError
from consurv_dashboard.widgets import bound
from consurv_dashboard.workspace import memory
from consurv_dashboard.workspace.carrying import carried_over

MOST_VALUES = 200
_TIMING = ("time", "event_time", "start", "end", "event_date", "cutoff")
# Columns of the outcome, and the choices that hold only for them.
_HOLD_FOR = {
    ("event", "event_date", "event_time"): (
        *("event_values", "competing_values", "censored_values", "event_name", "join"),
        *("competing_event", "competing_event_values", "competing_time", "competing_name"),
        "no_competing",
    ),
    ("competing_event",): ("competing_event_values",),
    ("time",): ("unit", "no_entry"),
    ("event", *_TIMING): ("include", "paired"),
}


@dataclass(eq=False)
class Draft:
    prefix: str  # keeps two forms apart
    file_name: str
    data: bytes = field(repr=False)
    choices: Choices = field(default_factory=Choices)
    about: str = ""  # of an example
    inherited: bool = False  # its choices were made for the file before it
    said: dict[Any, Any] = field(default_factory=dict)  # a page's own choices about the file
    _earlier: list[tuple[Choices, bool]] = field(default_factory=list)
    _kept: dict[str, tuple[object, Any]] = field(default_factory=dict)

    @staticmethod
    def recall(prefix: str) -> Draft | None:
        return memory.recall(f"{prefix}.draft", per_study=False)

    def remember(self) -> None:
        memory.remember(f"{self.prefix}.draft", self, per_study=False)

    @property
    def table(self) -> Table:
        sheet = self.choices.sheet
        return self.kept("table", sheet, lambda: read_table(self.data, self.file_name, sheet))

    @property
    def columns(self) -> list[str]:
        return list(self.table.frame.columns)

    @property
    def proposed(self) -> Choices:
        """The choices, with the columns that are certain filled in."""
        return self.kept(
            "proposal", self.choices, lambda: propose(self.table, self.choices).choices
        )

    @property
    def dated(self) -> bool:
        """Whether the outcome is given as dates."""
        return bool(self.choices.start or self.said.get("dated"))

    def values(self, column: str) -> dict[str, str]:
        """A column's values, each with its count as a label; none if there are too many."""

        def labels() -> dict[str, str]:
            values = self.table.frame[column]
            few = values.nunique() <= MOST_VALUES
            return {answer.value: str(answer) for answer in value_counts(values)} if few else {}

        return self.kept(f"values of {column}", self.choices.sheet, labels)

    def kept[T](self, name: str, given: object, work: Callable[[], T]) -> T:
        """The result or refusal of `work`, which runs again only when `given` changes."""
        if name not in self._kept or self._kept[name][0] != given:
            try:
                with st.spinner("Reading the file…"):
                    self._kept[name] = given, work()
            except InputError as error:
                self._kept[name] = given, error
        result = self._kept[name][1]
        if isinstance(result, InputError):
            raise result.with_traceback(None)
        return result

    def bound(self, name: str, value: object, on_change: Callable[[Any], object]) -> dict[str, Any]:
        """Arguments that make a widget show `value` and report a change."""
        return bound(f"{self.prefix}-{name}", value, lambda new: self.act(lambda: on_change(new)))

    def bound_list(self, name: str) -> dict[str, Any]:
        """The same, for a field of the choices that holds several values."""
        given = list(getattr(self.choices, name))
        return self.bound(name, given, lambda new: self.change(**{name: tuple(new)}))

    def act(self, action: Callable[[], object]) -> None:
        """Do what the user asked, as one step that can be undone."""
        before = self.choices, self.dated
        action()
        if (self.choices, self.dated) != before:
            self._earlier.append(before)
        self.remember()

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    def undo(self) -> None:
        if self._earlier:
            self.choices, self.said["dated"] = self._earlier.pop()

    def change(self, **changes: Any) -> None:
        self.choices = replace(self.choices, **changes)

    def set_column(self, name: str, column: str | None) -> None:
        """What was said of one outcome does not hold for the next, and comes back with it."""
        before = self.proposed
        self.change(**{name: column})
        if name in ("id", "entry"):
            self.change(**{f"no_{name}": name == "id" and column is None})
        elif name.startswith("competing"):
            self.change(no_competing=False)
        after = self.proposed
        for columns, dependent in _HOLD_FOR.items():
            old, new = ([getattr(one, part) for part in columns] for one in (before, after))
            if new != old and (any(old) or (columns, *new) in self.said):
                self._swap(dependent, (columns, *old), (columns, *new))
        used = outcome_columns(after)
        self.change(only=tuple(name for name in self.choices.only if name not in used))

    def set_dated(self, dated: bool) -> None:
        dependent = (*_TIMING, "unit", "include", "entry", "competing_time")
        self._swap(dependent, ("dated", not dated), ("dated", dated))
        self.said["dated"] = dated

    def set_sheet(self, sheet: str, before: str | None) -> None:
        self._swap([one.name for one in fields(Choices)], ("sheet", before), ("sheet", sheet))
        self.change(sheet=sheet)
        self.said["dated"] = False

    def start_afresh(self) -> None:
        self.choices, self.said, self.inherited = Choices(sheet=self.choices.sheet), {}, False

    def inherit(self, earlier: Draft) -> None:
        """Take over what was said of an `earlier` file, if this is that file mended."""
        choices = carried_over(earlier.choices, earlier.table, self.table)
        if choices is not None:
            choices = replace(choices, sheet=self.choices.sheet)
            self.inherited, self.choices = choices != self.choices, choices
            # What was put aside for other outcomes may name columns that have gone.
            self.said = {key: one for key, one in earlier.said.items() if isinstance(key, str)}

    def _swap(self, names: Sequence[str], leaving: tuple, coming: tuple) -> None:
        """Put these choices aside under `leaving`, and take up those under `coming`, if any."""
        self.said[leaving] = {name: getattr(self.choices, name) for name in names}
        self.change(**self.said.get(coming, {name: getattr(Choices(), name) for name in names}))
