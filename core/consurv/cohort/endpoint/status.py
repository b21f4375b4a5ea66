"""Reading a status column: which values are the event, which are censoring, which are neither."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from consurv.cohort import names
from consurv.cohort.choices import code_and_label, levels_meant, value_counts
from consurv.cohort.endpoint.conventions import Convention
from consurv.cohort.numerals import UNKNOWN, as_text, level_numbers
from consurv.errors import InputError
from consurv.questions import Question
from consurv.words import quoted

DEATH = re.compile(r"dead|deceased|died|death|expired")
_EVENT = re.compile(
    rf"{DEATH.pattern}|event|fail(ed|ure)|recur(red|rence)|relapsed?|progress(ed|ion)"
)
_CENSORING = re.compile(
    r"(still_)?alive|living|survived|censor(ed|ing)?|event_?free|disease_?free|ned|none|ongoing"
    r"|(no|not)_(event|recur\w+|relapsed?|progress\w+)|lost(_to_.*)?|ltfu|withdr\w+"
)
_YES_NO = {"1": True, "yes": True, "y": True, "true": True, "t": True}
_YES_NO |= {"0": False, "no": False, "n": False, "false": False, "f": False}
_MOST_VALUES = 200


@dataclass(frozen=True, eq=False)
class StatusColumn:
    """A status column, read."""

    known: np.ndarray
    event: np.ndarray
    other_event: np.ndarray
    event_values: tuple[str, ...]
    other_values: tuple[str, ...]
    deaths: bool  # the values themselves say that the event is death, and the rest are alive


def read_status(
    column: pd.Series,
    chosen: tuple[str, ...],
    codes: dict[str, str],
    convention: Convention | None,
    named_by_user: bool,
) -> StatusColumn:
    """Read `column` with the `chosen` event values or, where there is no doubt, without."""
    name = str(column.name)
    text = as_text(column)
    unknown = [level for level in text.cat.categories if level.casefold() in UNKNOWN]
    if "+" in text.cat.categories and "-" in unknown:
        unknown.remove("-")
    text = text.cat.remove_categories([u for u in unknown if u not in chosen])
    levels = list(text.cat.categories)
    if not levels:
        raise InputError(f"The status column {quoted(name)} is empty. Choose another.")
    if len(levels) > _MOST_VALUES:
        raise InputError(
            f"Column {quoted(name)} has {len(levels):,} different values, so it is no status. "
            "Choose the column that says whether each patient had the event."
        )

    fixed = convention.event_value if convention else None
    # Cancer registries write vital status as 0 for dead, and most others as 1.
    doubtful = names.names_the_opposite(name) or ("vital" in names.key(name) and not named_by_user)
    meanings = {level: _meaning(level, codes, doubtful) for level in levels}
    if fixed and not np.isnan(level_numbers(pd.Index(levels))).any():
        meanings = {level: level == fixed for level in levels}

    if chosen:
        events = _chosen_levels(text, chosen, codes, meanings)
    else:
        events = [level for level in levels if meanings[level]]
        settled = None not in meanings.values() and (len(levels) <= 2 or bool(fixed))
        if not settled or len(events) > 1:
            prompt = f"Which value of {quoted(name)} means that the patient had the event?"
            raise Question(prompt, "event_values", value_counts(text))

    rest = [level for level in levels if level not in events]
    others = [level for level in rest if meanings[level] is not False]
    if len(rest) == 1 and not _EVENT.fullmatch(_word(rest[0], codes)):
        others = []  # the only value left is the censoring
    deaths = bool(events) and all(DEATH.fullmatch(_word(level, codes)) for level in events)
    return StatusColumn(
        known=text.notna().to_numpy(),
        event=text.isin(events).to_numpy(),
        other_event=text.isin(others).to_numpy(),
        event_values=tuple(events) or chosen,
        other_values=tuple(others),
        deaths=deaths and not others,
    )


def _word(level: str, codes: dict[str, str]) -> str:
    return names.key(code_and_label(level, codes)[1])


def _meaning(level: str, codes: dict[str, str], doubtful: bool) -> bool | None:
    """True for a value that surely means an event, False for censoring, None if it could be either.

    A label outranks its code: SPSS files with 0 = "Dead" exist.
    """
    code, label = code_and_label(level, codes)
    word = names.key(label)
    if _EVENT.fullmatch(word):
        return True
    if _CENSORING.fullmatch(word):
        return False
    if doubtful:
        return None
    if level == f"{code}:{label}" and code in ("0", "1") and word not in _YES_NO:
        return code == "1"  # cBioPortal's "1:DEAD WITH TUMOR"
    return _YES_NO.get(label.casefold())


def _chosen_levels(
    text: pd.Series,
    chosen: tuple[str, ...],
    codes: dict[str, str],
    meanings: dict[str, bool | None],
) -> list[str]:
    events: list[str] = []
    for value in chosen:
        meant = levels_meant(value, text.cat.categories, codes)
        # A small cohort may have no event at all; that is no slip of the user's.
        no_events = set(meanings.values()) == {False} and _meaning(value, {}, False)
        if not meant and not no_events:
            raise Question(
                f"No row has {quoted(value)} in column {quoted(str(text.name))}. Which value "
                "means that the patient had the event?",
                "event_values",
                value_counts(text),
            )
        events += meant
    return [level for level in text.cat.categories if level in events]
