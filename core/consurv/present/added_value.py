"""An answer on added value, as the page, the command and the report show it."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from consurv.evaluation.measures import MEASURES
from consurv.inference.added_value import NAMED, WITH, WITHOUT, AddedValue, Gain, effect
from consurv.words import listed

HOW_IT_IS_DONE = (
    "Each method is trained twice on the study's own five folds, without and with the added "
    "columns, and judged on the patients held out. The reference is fitted to this cohort too, "
    "so it need not be a probability. Brackets hold 95% intervals. A gain shows as a higher "
    "C-index or a lower IBS, and is clear when the difference's interval leaves out 0."
)


def answer_text(result: AddedValue) -> str:
    """ConSurv's answer, and Cox's beside it."""
    main, *others = result.gains
    beside = (
        f"{gain.method} agrees."
        if effect(gain) == effect(main)
        else f"With {gain.method}, it {effect(gain)}."
        for gain in others
    )
    return " ".join([result.sentence, *beside])


def columns_text(result: AddedValue) -> str:
    """Both sets by name, where the sentence had to cut them short; otherwise empty."""
    sides = {"The reference": result.over, "Added": result.added}
    return " ".join(
        f"{side}: {listed(names, most=100)}." for side, names in sides.items() if len(names) > NAMED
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
        for digits in [min(verdict.digits, 4)]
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
