"""A cohort in words and tables, for pages, commands and the report."""

import pandas as pd

from consurv.cohort.numerals import is_text
from consurv.cohort.records import Cohort, Endpoint, Reading
from consurv.observed import kaplan_meier
from consurv.words import counted, listed, median_in_words, number_in_words, quoted

EVENTS_A_PARAMETER = 10
_MOST_LEVELS = 12


def read_back(cohort: Cohort) -> str:
    """The outcome in a sentence, for the user to check against what they know of the cohort."""
    choices, outcome = cohort.reading.choices, cohort.reading.endpoint
    if choices.event_values:
        rule = f"{choices.event} = {listed(choices.event_values, 'or')}"
    elif choices.event:
        rule = f"{choices.event} shows none"
    else:
        rule = f"a value in {choices.event_date or choices.event_time}"
    if outcome.event_name != "the event" and outcome.event_name.strip("“”") not in rule:
        rule = f"{outcome.event_name}: {rule}"
    median = median_in_words(kaplan_meier(cohort.time, cohort.event).median, outcome.unit)
    return (
        f"{cohort.event.sum():,} of {counted(len(cohort), 'patient')} had the event ({rule}); "
        f"median survival {median}."
    )


def patient_flow(reading: Reading) -> pd.DataFrame:
    """From the rows of the file to the patients analysed. Columns: Step, Rows."""
    steps = [("Rows in the file", reading.rows)]
    steps += [(f"Left out: {s.reason[0].lower()}{s.reason[1:]}", s.rows) for s in reading.flow]
    steps += [("Patients analysed", reading.rows - sum(step.rows for step in reading.flow))]
    return pd.DataFrame(steps, columns=["Step", "Rows"])


def baseline_table(predictors: pd.DataFrame, most: int = 200) -> pd.DataFrame:
    """The first `most` columns as a paper's first table, all text.

    Columns: Characteristic, Level, Patients, Missing. A number gets its median and quartiles, and
    a category, or a number with two values, a count for each level. Shares are of all patients.
    """
    total = len(predictors)

    def share(count: int) -> str:
        percent = 100 * count / total
        return f"{count:,} ({'<0.1' if 0 < percent < 0.05 else f'{percent:.1f}'}%)"

    rows = []
    for name in predictors.columns[:most]:
        column = predictors[name]
        blanks = int(column.isna().sum())
        if blanks == total:
            entries = [("", "")]
        elif is_text(column) or column.nunique() <= 2:
            entries = [(level, share(count)) for level, count in _level_counts(column)]
        else:
            low, median, high = map(number_in_words, column.quantile([0.25, 0.5, 0.75]))
            entries = [("median (quartiles)", f"{median} ({low} to {high})")]
        missing = share(blanks) if blanks else "0"
        rows += [(name, *entry, "" if i else missing) for i, entry in enumerate(entries)]
    return pd.DataFrame(rows, columns=["Characteristic", "Level", "Patients", "Missing"])


def _level_counts(column: pd.Series) -> list[tuple[str, int]]:
    counts = column.value_counts().sort_index()
    if not is_text(column):
        return [(number_in_words(value), count) for value, count in counts.items()]
    rare = counts.drop(counts.nlargest(_MOST_LEVELS - 1).index)
    if len(rare) <= 1:
        return list(counts.items())
    return [*counts.drop(rare.index).items(), (f"{len(rare):,} other levels", rare.sum())]


def few_events_warning(cohort: Cohort) -> str | None:
    """A warning where there are under ten events for each number that a regression would fit."""
    predictors, events = cohort.reading.predictors, int(cohort.event.sum())
    parameters = sum(max(len(predictor.levels) - 1, 1) for predictor in predictors)
    if events >= EVENTS_A_PARAMETER * parameters:
        return None
    levels = f" ({parameters:,} counting each level)" if parameters > len(predictors) else ""
    return (
        f"Few events: {counted(events, 'event')} for {counted(len(predictors), 'predictor')}"
        f"{levels}. With fewer than about {EVENTS_A_PARAMETER} events for each, a model can learn "
        "chance patterns and its risks are unstable. Keep only the predictors that you have "
        "reason to believe in, and read the results as exploratory."
    )


def caveats(reading: Reading) -> list[str]:
    """What a reader must know about this cohort before trusting any of its results."""
    return list(filter(None, [leak_caveat(reading), competing_caveat(reading.endpoint)]))


def leak_caveat(reading: Reading) -> str | None:
    if not reading.leaking:
        return None
    return (
        f"The predictors include {listed(map(quoted, reading.leaking))}, put back despite signs of "
        "telling the outcome. These results may look far better than they would in new patients."
    )


def competing_caveat(outcome: Endpoint) -> str | None:
    """What it means for the risks that other events were counted as censored."""
    if not outcome.other_events:
        return None
    return (
        f"Patients with status {listed(map(quoted, outcome.other_events), 'or')} are counted as "
        f"censored. Where that status is an event that rules out {outcome.event_name} (a competing "
        "risk), the risks shown are those of a world without it, and are higher than the share of "
        f"patients who will really have {outcome.event_name}."
    )
