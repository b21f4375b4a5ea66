"""Hazard ratios and the check of proportional hazards, as tables and sentences."""

from dataclasses import asdict

import pandas as pd

from consurv.cohort.records import Cohort
from consurv.inference.hazard_ratios import HazardRatio, HazardRatios
from consurv.inference.proportional import Drift
from consurv.words import counted, listed, number, p_value, quoted

HOW_TO_READ = (
    "A ratio above 1 means that the event comes at a higher rate, and below 1 at a lower one. "
    "Unadjusted ratios take each predictor alone; adjusted ones compare patients who are alike in "
    "the model's other predictors. They show associations, not causes."
)


def contrast(ratio: HazardRatio) -> str:
    """What is set against what: "per 10", or "III against I"."""
    if ratio.doubling:
        return "per doubling"
    if ratio.per is not None and ratio.reference is not None:
        return f"{float(ratio.reference) + ratio.per:.10g} against {ratio.reference}"
    if ratio.per is not None:
        return f"per {ratio.per:,.10g}"
    return f"{ratio.level} against {ratio.reference}" if ratio.level else ""


def ratio_text(ratio: HazardRatio | None) -> str:
    if ratio is None:
        return "Not in the model"
    if ratio.ratio is None or ratio.low is None or ratio.high is None:
        return "Not estimable"
    # Enough digits to tell the two ends apart, and neither from 0.
    ends = ratio.ratio, ratio.low, ratio.high
    digits = next((n for n in (2, 3, 4) if round(ratio.high - ratio.low, n) >= 5 / 10**n), 5)
    value, low, high = (f"{x:.{digits}f}" if 0.01 <= x < 100 else number(x, 2) for x in ends)
    return f"{value} ({low} to {high})"


def paired(ratios: HazardRatios) -> list[tuple[HazardRatio, HazardRatio | None]]:
    """Each unadjusted ratio with the adjusted one, where the predictor is in that model."""
    adjusted = {(one.predictor, one.level): one for one in ratios.adjusted}
    return [(one, adjusted.get((one.predictor, one.level))) for one in ratios.unadjusted]


def ratio_table(ratios: HazardRatios) -> pd.DataFrame:
    """As a paper prints it."""

    def p(ratio: HazardRatio | None) -> str:
        return "" if ratio is None or ratio.p is None else p_value(ratio.p)

    return pd.DataFrame(
        {
            "Predictor": alone.predictor,
            "Comparison": contrast(alone),
            "Blank": f"{ratios.patients - alone.patients:,}",
            "Unadjusted ratio (95% interval)": ratio_text(alone),
            "Unadjusted p": p(alone),
            "Adjusted ratio (95% interval)": ratio_text(adjusted),
            "Adjusted p": p(adjusted),
        }
        for alone, adjusted in paired(ratios)
    )


def ratio_numbers(ratios: HazardRatios) -> pd.DataFrame:
    """Unrounded, a row a ratio. Adjusted ones have the test of proportional hazards."""
    tests = {drift.predictor: drift.p for drift in ratios.drifts}
    return pd.DataFrame(
        {
            "model": model,
            **asdict(one),
            "comparison": contrast(one),
            "lost_to_blanks": ratios.patients - one.patients,
            "proportional_p": tests.get(one.predictor) if model == "adjusted" else None,
        }
        for model, own in (("unadjusted", ratios.unadjusted), ("adjusted", ratios.adjusted))
        for one in own
    )


def method_notes(cohort: Cohort, ratios: HazardRatios) -> list[str]:
    """How the ratios were made and whom they rest on, then each that could not be estimated."""
    endpoint, model = cohort.reading.endpoint, ratios.adjusted[0]
    lost = ratios.patients - model.patients
    notes = [
        f"Hazard ratios for {endpoint.event_name}, from unpenalised Cox regression on the whole "
        f"cohort. The adjusted model has {counted(model.patients, 'patient')} and "
        f"{counted(model.events, 'event')}"
        + (f", having lost {lost:,} to blanks" if lost else ", and lost none to blanks")
        + ". Each unadjusted model loses only the patients with a blank in its own predictor."
    ]
    if cohort.outcome.causes > 1:
        notes.append(
            f"They are cause-specific: they concern the rate of {endpoint.event_name} among those "
            f"still event-free. ConSurv's curves concern its risk, which {endpoint.competing_name} "
            "lowers too, so the two can point in different directions."
        )
    if cohort.entry is not None:
        notes.append(
            "Time runs from each patient's entry, not from the origin, so only a model that "
            "holds the entry time allows for it."
        )
    if cohort.group is not None:
        notes.append("Intervals and p-values are robust to patients being alike within a group.")
    for kind, own in (("Unadjusted", ratios.unadjusted), ("Adjusted", ratios.adjusted)):
        by_reason: dict[str, list[str]] = {}
        for one in own:
            if one.reason:
                name = f"{one.predictor} = {one.level}" if one.level else one.predictor
                by_reason.setdefault(one.reason, []).append(quoted(name))
        notes += [f"{kind}, no ratio for {listed(n)}: {why}." for why, n in by_reason.items()]
    return notes


def proportional_text(ratios: HazardRatios) -> str:
    """Whether one ratio can stand for the whole follow-up."""
    if not ratios.drifts:
        return "Proportional hazards cannot be checked, since no adjusted ratio was estimated."
    *each, overall = ratios.drifts
    together = f"all predictors together: {_p(overall)}"
    changing = [drift for drift in each if drift.p < 0.05]
    if not changing and overall.p >= 0.05:
        return f"There is no sign that any adjusted ratio changes over time ({together})."
    if not changing:
        return f"The adjusted ratios seem to change over time, though none stands out ({together})."
    strongest = sorted(changing, key=lambda one: one.p)
    found = listed(
        (f"that of {quoted(one.predictor or '')} {_course(one)} ({_p(one)})" for one in strongest),
        most=4,
    )
    if overall.p >= 0.05:
        return (
            f"Taken together, the adjusted ratios show no clear change over time ({_p(overall)}). "
            f"Taken singly, {found}, though one predictor in twenty looks so by chance."
        )
    return (
        f"Not every effect stays the same over time ({together}): {found}. "
        "Read such a ratio as an average over the follow-up."
    )


def proportional_table(ratios: HazardRatios) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Predictor": drift.predictor or "All together",
            "Chi-squared": f"{drift.chi_squared:.2f}",
            "Degrees of freedom": str(drift.degrees),
            "p": p_value(drift.p),
            "Over time the effect": _course(drift) if drift.predictor else "",
        }
        for drift in ratios.drifts
    )


def ratios_json(ratios: HazardRatios) -> dict[str, object]:
    return {
        "patients": ratios.adjusted[0].patients,
        "lost_to_blanks": ratios.patients - ratios.adjusted[0].patients,
        "unadjusted": [asdict(one) for one in ratios.unadjusted],
        "adjusted": [asdict(one) for one in ratios.adjusted],
        "proportional_hazards": [asdict(drift) for drift in ratios.drifts],
        "caveats": [notice.text for notice in ratios.notices],
    }


def _course(drift: Drift) -> str:
    if drift.p >= 0.05:
        return "shows no clear change"
    if drift.fades is not None:
        return "fades" if drift.fades else "grows"
    return {True: "moves to a higher ratio", False: "moves to a lower ratio", None: "changes"}[
        drift.rises
    ]


def _p(drift: Drift) -> str:
    return f"p {text}" if "<" in (text := p_value(drift.p)) else f"p = {text}"
