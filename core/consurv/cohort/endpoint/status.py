"""Reading a status column: each value is the event, a competing event or censoring."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from consurv.cohort import names
from consurv.cohort.asking import Fork, Reply
from consurv.cohort.choices import levels_meant, value_counts
from consurv.cohort.endpoint.conventions import Convention
from consurv.cohort.labels import (
    YES_NO,
    Meaning,
    code_and_label,
    labels_in_name,
    meaning_of,
    says_death,
    tells_of,
)
from consurv.cohort.numerals import UNKNOWN, as_text, level_numbers
from consurv.cohort.records import Choices
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.questions import Question
from consurv.words import listed, quoted

BLANK = "(blank)"  # how the user names the empty cells of a status
_MOST_VALUES = 200
_MOST_IN_REPLY = 12
_ENDING = (Meaning.DEATH, Meaning.COMPETING, Meaning.NO_CAUSE)


@dataclass(frozen=True, eq=False)
class StatusColumn:
    """A status column, and what its values say before the user has said anything."""

    name: str
    text: pd.Series  # blank where the status is unknown
    labels: dict[str, str]  # value -> its words, or itself
    flags: dict[str, bool]  # whether a value such as 0 or "yes" is the event, where that is sure
    in_file: list[str]  # its values before any row was left out
    codes: dict[str, str]
    said: str  # what the file tells of it, beyond its name and values

    def meaning(self, value: str) -> Meaning | None:
        return meaning_of(self.labels[value])

    def rows(self, values: tuple[str, ...]) -> np.ndarray:
        return self.text.isin(values).to_numpy()

    def values_meant(self, typed: tuple[str, ...], field: str, role: str) -> tuple[str, ...]:
        """The values that the user's words stand for. One that no row has is a slip."""
        meant: list[str] = []
        for value in typed:
            found = levels_meant(value, self.in_file, self.codes)
            found += [v for v, label in self.labels.items() if label.lower() == value.lower()]
            if not found and not (field == "event_values" and self._has_no_event(value)):
                raise Question(
                    f"No row has {quoted(value)} in column {quoted(self.name)}. Which value "
                    f"means {role}?",
                    field,
                    value_counts(self.text),
                )
            meant += found
        return tuple(value for value in self.labels if value in meant)

    def _has_no_event(self, typed: str) -> bool:
        """A small cohort may have no event at all; that is no slip of the user's."""
        fits = YES_NO.get(typed.casefold()) or meaning_of(typed) in (Meaning.EVENT, Meaning.DEATH)
        return bool(fits) and all(map(self.is_censoring, self.labels))

    def is_censoring(self, value: str) -> bool:
        return self.meaning(value) == Meaning.CENSORING or self.flags.get(value) is False

    def evident_event(self, values: list[str]) -> tuple[str, ...] | None:
        """Which of `values` is the event, if they leave no doubt. It may be that none is."""
        rest = [value for value in values if not self.is_censoring(value)]
        if not rest:
            return () if len(values) == 1 or all(v in self.flags for v in values) else None
        if len(rest) == 1:
            told = any(self.labels[v].casefold().startswith("censor") for v in values)
            sure = self.meaning(rest[0]) or self.flags.get(rest[0]) or (told and len(values) == 2)
            return (rest[0],) if sure else None
        own = [v for v in rest if self.meaning(v) not in (Meaning.COMPETING, Meaning.NO_CAUSE)]
        return (own[0],) if len(own) == 1 and self.meaning(own[0]) else None


@dataclass(frozen=True, eq=False)
class Roles:
    """A status, read."""

    column: StatusColumn
    events: tuple[str, ...]
    competing: tuple[str, ...]
    censored: tuple[str, ...]
    no_cause: tuple[str, ...]  # deaths of unknown cause, which can be given no role

    @property
    def known(self) -> np.ndarray:
        return self.column.rows(self.events + self.competing + self.censored)

    @property
    def cause(self) -> np.ndarray:
        return (self.column.rows(self.events) + 2 * self.column.rows(self.competing)).astype("i1")

    def labels(self, values: tuple[str, ...]) -> list[str]:
        return [self.column.labels[value] for value in values]

    @property
    def censored_deaths(self) -> tuple[str, ...]:
        return tuple(value for value in self.censored if says_death(self.column.labels[value]))


def status_column(
    table: Table,
    column: pd.Series,
    typed: tuple[str, ...] = (),
    convention: Convention | None = None,
    named_by_user: bool = True,
) -> StatusColumn:
    """`typed` are the values that the user has named: they count even if they say "unknown"."""
    name, text = str(column.name), as_text(column)
    unknown = [level for level in text.cat.categories if level.casefold() in UNKNOWN]
    if "+" in text.cat.categories and "-" in unknown:
        unknown.remove("-")
    text = text.cat.remove_categories([level for level in unknown if level not in typed])
    if BLANK in typed:
        text = text.cat.add_categories(BLANK).mask(column.isna(), BLANK)
    levels = list(text.cat.categories)
    if not levels:
        raise InputError(f"The status column {quoted(name)} is empty. Choose another.")
    if len(levels) > _MOST_VALUES:
        raise InputError(
            f"Column {quoted(name)} has {len(levels):,} different values, so it is no status. "
            "Choose the column that says whether each patient had the event."
        )
    codes, description = table.codes.get(name, {}), table.descriptions.get(name, "")
    header = labels_in_name(description) | labels_in_name(name) | table.labels.get(name, {})
    labels = {level: header.get(level) or code_and_label(level, codes)[1] for level in levels}

    flags, of_endpoint = {}, names.endpoint_of(name)
    # Cancer registries write vital status as 0 for dead, and most others as 1.
    plain = names.names_an_event(name) and (named_by_user or "vital" not in names.key(name))
    if plain and (header or not names.names_the_opposite(description)):
        for level, label in labels.items():
            if label.casefold() in YES_NO:
                flags[level] = YES_NO[label.casefold()]
            elif level in (f"0:{label}", f"1:{label}") and of_endpoint and not meaning_of(label):
                flags[level] = level[0] == "1"  # cBioPortal's coding, whatever the words
    if convention and convention.event_value and np.isfinite(level_numbers(pd.Index(levels))).all():
        flags = {level: level == convention.event_value for level in levels}
    in_file = [*as_text(table.frame[name]).cat.categories, BLANK]
    said = [description, *map(" = ".join, table.labels.get(name, {}).items())]
    return StatusColumn(name, text, labels, flags, in_file, codes, "; ".join(filter(None, said)))


def read_roles(column: StatusColumn, choices: Choices) -> Roles:
    """Give each value its role: the user's, or else the one that leaves no doubt."""
    events = column.values_meant(choices.event_values, "event_values", "that the event happened")
    competing = column.values_meant(
        choices.competing_values, "competing_values", "a competing event"
    )
    censored = column.values_meant(choices.censored_values, "censored_values", "censoring")
    given = (*events, *competing, *censored)
    if twice := [value for value in given if given.count(value) > 1]:
        raise InputError(
            f"Value {quoted(twice[0])} of {quoted(column.name)} is given two roles. It is either "
            "the event, a competing event or censoring."
        )
    rest = [value for value in column.labels if value not in given]
    if not choices.event_values:
        evident = tuple(rest) if censored and len(rest) == 1 else column.evident_event(rest)
        if evident is None or (competing and not evident):
            doubt = "" if names.role(column.name) else " If it is no status, choose another column."
            if column.said:
                doubt = f" The file describes it as {quoted(column.said)}.{doubt}"
            raise Question(
                f"Which value of {quoted(column.name)} means that the patient had the event?"
                + doubt,
                "event_values",
                [answer for answer in value_counts(column.text) if answer.value in rest],
            )
        events, rest = evident, [value for value in rest if value not in evident]

    _ask_about_later_states(column, events, rest, choices)
    # A label outranks the rule that the values left take the other role.
    no_cause = tuple(v for v in rest if column.meaning(v) == Meaning.NO_CAUSE and not choices.join)
    competing += tuple(v for v in rest if column.meaning(v) in _ENDING and v not in no_cause)
    censored += tuple(v for v in rest if column.meaning(v) == Meaning.CENSORING)
    left = tuple(value for value in rest if value not in (*no_cause, *competing, *censored))
    if _left_compete(column, choices, left, bool(censored)):
        competing += left
    else:
        censored += left
    competing, censored = (tuple(v for v in column.labels if v in r) for r in (competing, censored))
    return Roles(column, events, competing, censored, no_cause)


def _ask_about_later_states(
    column: StatusColumn, events: tuple[str, ...], rest: list[str], choices: Choices
) -> None:
    """Where the event is relapse, "Alive after relapse" is no plain censoring."""
    said = [column.labels[v] for v in events if column.meaning(v) == Meaning.EVENT]
    later = tuple(v for v in rest if any(tells_of(column.labels[v], event) for event in said))
    if later:
        raise Fork(
            f"Patients with {in_words(column.name, later)} seem to have had the event too. Is "
            "their time that of the event? If it is a later one, choose the event's own columns.",
            "event_values",
            [
                Reply("yes, they had the event then", {"event_values": events + later}),
                Reply("they are censored", {"censored_values": choices.censored_values + later}),
            ],
        )


def _left_compete(
    column: StatusColumn, choices: Choices, left: tuple[str, ...], any_censored: bool
) -> bool:
    """Whether the values that are still without a role compete, or are censoring."""
    competing, censored = choices.competing_values, choices.censored_values
    if all(map(column.is_censoring, left)) or (competing and not censored):
        return False
    if censored and not competing and not any(YES_NO.get(v.lower()) is False for v in left):
        return True
    if len(left) == 1 and not any_censored:
        return column.meaning(left[0]) == Meaning.EVENT
    if names.key(column.name) == "cnsr" and choices.event_values == ("0",):
        return False
    label = "none competes: they are all censored"
    raise Fork(
        f"Which other values of {quoted(column.name)} are a competing event, which rules out the "
        "event, as death from another cause does? The rest mean that follow-up just ended.",
        "competing_values",
        [Reply(label, {"censored_values": censored + left})] if len(left) <= _MOST_IN_REPLY else [],
        [answer for answer in value_counts(column.text) if answer.value in left],
    )


def flagged(column: StatusColumn, typed: tuple[str, ...]) -> tuple[str, ...]:
    """The values of a competing event's own status that say that it happened."""
    field, role = "competing_event_values", "that the competing event happened"
    if typed:
        return column.values_meant(typed, field, role)
    deaths = tuple(value for value, label in column.labels.items() if says_death(label))
    rest = [value for value in column.labels if value not in deaths]
    values = deaths if deaths and all(map(column.is_censoring, rest)) else None
    if (values := values or column.evident_event(list(column.labels))) is None:
        prompt = f"Which value of {quoted(column.name)} means {role}?"
        raise Question(prompt, field, value_counts(column.text))
    return values


def in_words(name: str, values: tuple[str, ...]) -> str:
    return f"{quoted(name)} = {listed(map(quoted, values), 'or')}"
