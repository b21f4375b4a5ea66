"""An answer on added value, as the page, the command and the report show it."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from consurv.evaluation.measures import MEASURES
from consurv.inference.added_value import NAMED, WITH, WITHOUT, AddedValue, Gain, effect
from consurv.methods import MAIN
from consurv.study.records import Study
from consurv.words import duration, listed

_SHORT = {"c_index": "C-index", "ibs": "IBS"}


def how_it_is_done(study: Study) -> str:
    when = duration(study.horizon, study.cohort.reading.endpoint.unit)
    text = (
        "Each method is trained twice on the study's own five folds, without and with the added "
        "columns, and judged on the patients held out. The reference is fitted to this cohort too, "
        "so it need not be a probability. Brackets hold 95% intervals. A gain shows as a higher "
        f"C-index or a lower IBS (up to {when}), and is clear when the difference's interval "
        "leaves out 0."
    )
    if (repeats := study.comparison.method(MAIN).repeats) > 1:
        text += (
            f" These figures are from the first of the study's {repeats} cross-validations, so "
            "they differ a little from the means under Performance."
        )
    return text


def answer_text(result: AddedValue) -> str:
    """ConSurv's answer, and Cox's beside it."""
    main, *others = result.gains
    beside = (
        f"{gain.method} agrees."
        if effect(gain) == effect(main)
        else f"With {gain.method}, the addition {effect(gain)}."
        for gain in others
    )
    sizes = "; ".join(
        f"{_SHORT[one.measure]} {one.difference.text(_digits(result, one.measure), signed=True)}"
        for one in main.comparison.verdicts
        if one.difference.value is not None
    )
    return " ".join(
        [result.sentence, *[f"Differences, with 95% intervals: {sizes}."] * bool(sizes), *beside]
    )


def _digits(result: AddedValue, measure: str) -> int:
    """The same for both methods, so that their rows can be compared."""
    verdicts = (one for gain in result.gains for one in gain.comparison.verdicts)
    return min(max(one.digits for one in verdicts if one.measure == measure), 4)


def columns_text(result: AddedValue) -> str:
    """Both sets by name, where the sentence had to cut them short; otherwise empty."""
    sides = {"The reference": result.over, "Added": result.added}
    return " ".join(
        f"{side}: {listed(names, most=100)}."
        for side, names in sides.items()
        if len(names) > NAMED + 1
    )


def added_value_table(result: AddedValue) -> pd.DataFrame:
    """A row for each method and measure."""
    return pd.DataFrame(
        {
            "Method": gain.method,
            "Measure": MEASURES[verdict.measure].label,
            **{
                heading: gain.comparison.method(side).measures[verdict.measure].text(digits)
                for side, heading in ((WITHOUT, "Reference alone"), (WITH, "With the addition"))
            },
            "Difference": verdict.difference.text(digits, signed=True),
        }
        for gain in result.gains
        for verdict in gain.comparison.verdicts
        for digits in [_digits(result, verdict.measure)]
    )


def added_value_json(result: AddedValue) -> dict[str, Any]:
    """ConSurv's figures stand at the top level, and Cox's under `cox`."""
    main, cox = result.gains
    return {
        "over": result.over,
        "add": result.added,
        "horizon": main.comparison.horizon,
        "sentence": answer_text(result),
        **_gain_json(main),
        "cox": _gain_json(cox),
        "caveats": [notice.text for notice in result.notices],
    }


def _gain_json(gain: Gain) -> dict[str, Any]:
    measures: dict[str, Any] = {
        verdict.measure: {
            **asdict(verdict.difference),
            "finding": verdict.finding,
            **{
                one.name.lower(): asdict(one.measures[verdict.measure])
                for one in gain.comparison.methods
            },
        }
        for verdict in gain.comparison.verdicts
    }
    curves = {side.lower(): asdict(curve) for side, curve in gain.decision.items()}
    return {**measures, "decision_curves": curves}
