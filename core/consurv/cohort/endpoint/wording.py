"""The outcome that was read, as an `Endpoint`: its nouns, its unit and its definition."""

import pandas as pd

from consurv.cohort import labels, names
from consurv.cohort.endpoint.conventions import Convention, columns_like, conventions_of
from consurv.cohort.endpoint.status import Roles, in_words
from consurv.cohort.labels import UNNAMED_COMPETING, UNNAMED_EVENT, Meaning
from consurv.cohort.numerals import as_text
from consurv.cohort.records import Choices, Endpoint
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.words import listed, quoted


def _only_values(frame: pd.DataFrame, pattern: str | None) -> list[str]:
    """The one value of each of a convention's columns that has just one, such as its unit."""
    columns = (as_text(frame[name]).cat.categories for name in columns_like(pattern, frame.columns))
    return [str(levels[0]) for levels in columns if len(levels) == 1]


def unit_of(
    table: Table, frame: pd.DataFrame, choices: Choices, convention: Convention | None
) -> tuple[str | None, list[str]]:
    """The unit of the time, and a note if the user's is not the file's."""
    durations = [choices.time, choices.event_time, choices.entry]
    stated = [table.unit_of(n) or names.unit_in(n) for n in durations if n and choices.time]
    units = list(dict.fromkeys(filter(None, stated)))
    if len(units) > 1:
        raise InputError(
            f"By the file's account, one duration is in {units[0]} and another in {units[1]}. "
            "Convert them to one unit."
        )
    if convention and choices.time:
        written = map(names.unit_in, _only_values(frame, convention.unit_column))
        units = [*filter(None, written), *units, *filter(None, [convention.unit])]
    for source in conventions_of(frame.columns):
        if source.unit and columns_like(source.other_times, [choices.time or ""]):
            units.append(source.unit)
    unit = names.unit_meant(choices.unit) or next(iter(units), None)
    if units and unit != units[0]:
        return unit, [f"The file suggests that time is in {units[0]}, but it is taken as {unit}."]
    return unit, []


def event_name_of(
    frame: pd.DataFrame, choices: Choices, roles: Roles | None, convention: Convention | None
) -> str:
    """The event as a noun, by the file alone: by the values chosen, or by the columns' names."""
    columns = [choices.event, choices.event_date, choices.event_time or choices.time]
    if choices.paired:
        columns = columns[:1]
    stated = _only_values(frame, convention.endpoint_column) if convention else []
    endpoints = (names.endpoint_of(name) for name in (*stated, *columns) if name)
    named = names.event_name_of(next(filter(None, endpoints), UNNAMED_EVENT))
    if not (roles and roles.events):
        return named
    said = roles.labels(roles.events)
    if any(labels.meaning_of(label) == Meaning.CENSORING for label in said):
        return UNNAMED_EVENT  # the user counts the living, say, and the name no longer fits
    rivals = roles.labels(roles.competing + roles.censored + roles.no_cause)
    if all(map(labels.says_death, said)) and not any(map(labels.says_death, rivals)):
        plain = len(said) > 1 or labels.DEATH.fullmatch(names.key(said[0]))
        if plain and named != "death from the disease":
            return "death"
    if len(rivals) <= 1 and named != UNNAMED_EVENT and not roles.competing:
        return named
    nouns = list(dict.fromkeys(map(labels.event_named_by, said)))
    telling = len(rivals) > 1 or not str(nouns[0]).startswith("“")
    if None not in nouns and len(nouns) <= 2 and nouns != ["death"] and telling:
        return listed(map(str, nouns), "or")
    usual = all(map(roles.column.is_censoring, roles.censored))
    usual = usual and all(roles.column.flags.get(value) for value in roles.events)
    all_cause = "death" in named.split(" or ")
    return named if usual and not (roles.competing and all_cause) else UNNAMED_EVENT


def _competing_name(choices: Choices, roles: Roles | None, event_name: str) -> str | None:
    said = roles.labels(roles.competing) if roles else []
    if column := choices.competing_event or choices.competing_time:
        values = choices.competing_event_values
        if names.names_death(column) or (values and all(map(labels.says_death, values))):
            said.append("death")
        else:
            said.append(names.event_name_of(names.endpoint_of(column) or "competing"))
    return labels.competing_named_by(said, event_name) if said else None


def _joined(event: str, competing: str) -> str:
    if competing.startswith("death"):
        competing = "death"
        if labels.says_death(event):
            return event if " or " in event else "death"
    if event == UNNAMED_EVENT or competing == UNNAMED_COMPETING:
        return UNNAMED_EVENT
    return f"{event} or {competing}"


def endpoint_of(
    choices: Choices, roles: Roles | None, time: str, event_name: str, entry: str | None
) -> Endpoint:
    """`choices` are complete, `time` says where the time comes from, and `entry` is a predictor."""
    own_name = (choices.event_name or "").strip()
    if names.names_death(choices.competing_event or choices.competing_time or ""):
        event_name = event_name.removesuffix(" or death")  # this file's "disease-free" lacks them
    competing = _competing_name(
        choices, roles, event_name if choices.join else own_name or event_name
    )
    if competing and choices.join:
        event_name, competing = _joined(event_name, competing), None
    if competing:
        competing = (choices.competing_name or "").strip() or competing
    event_name = own_name or event_name

    if roles and not roles.events:
        event = f"{quoted(str(choices.event))} shows no event"
    elif roles:
        event = f"the event is {in_words(str(choices.event), roles.events)}"
    else:
        event = f"a value in {quoted(str(choices.event_date or choices.event_time))} is the event"
    rivals = [in_words(str(choices.event), roles.competing)] if roles and roles.competing else []
    if choices.competing_event and choices.competing_event_values:
        at = f" at {quoted(choices.competing_time)}" if choices.competing_time else ""
        rivals.append(in_words(choices.competing_event, choices.competing_event_values) + at)
    elif choices.competing_time and not choices.competing_event:
        rivals.append(f"a value in {quoted(choices.competing_time)}")
    if rivals:
        event += (
            f"; {listed(rivals, 'or')} {'is the event too' if choices.join else 'competes with it'}"
        )
    if choices.entry:
        time += f", less the entry {quoted(choices.entry)}"
    all_cause = event_name.casefold() == "death" and not competing
    return Endpoint(event_name, choices.unit, f"{time}; {event}.", all_cause, (), competing, entry)
