"""A study's map in words."""

from dataclasses import dataclass

import numpy as np

from consurv.embedding.framing import View, opening_view, rises_to_the_right
from consurv.embedding.neighbours import NEIGHBOURS
from consurv.embedding.patient_map import MOST_LAID_OUT, PatientMap
from consurv.embedding.shading import Shading, shade
from consurv.errors import InputError
from consurv.methods import MAIN
from consurv.present.axes import cohort_axis
from consurv.present.regions import NamedRegion, regions_of
from consurv.study.records import Study
from consurv.words import duration, number


@dataclass(frozen=True, eq=False)
class MapGuide:
    """What explains a map, under any colouring. It is worked out from the stored coordinates."""

    shading: Shading
    regions: list[NamedRegion]
    view: View  # the one that it opens on
    risk_rises: bool  # from left to right
    when: str  # the horizon


def map_guide(study: Study) -> MapGuide:
    if MAIN not in study.maps:
        raise InputError("This study's map is not drawn yet. Open the study again in a minute.")
    drawn, cohort = study.maps[MAIN], study.cohort
    group = None if cohort.group is None else cohort.group[drawn.rows]
    shading = shade(drawn.xy, drawn.outcome, study.horizon, group)
    return MapGuide(
        shading,
        regions_of(study, shading),
        opening_view(drawn.xy),
        rises_to_the_right(drawn.xy, study.held_out_risk()[drawn.rows]),
        duration(study.horizon, cohort.reading.endpoint.unit),
    )


def how_to_read(study: Study, guide: MapGuide) -> str:
    event = study.cohort.reading.endpoint.event_name
    risk = f"the observed risk of {event} by {guide.when}"
    usual = f"the whole cohort's {guide.shading.cohort_risk:.0%}"
    shading = (
        f"Nothing is shaded: nowhere does {risk} differ from {usual} by more than chance."
        if guide.shading.is_empty
        else f"On orange ground {risk} is above {usual}, and on blue ground below it, by more "
        "than chance."
    )
    cards = " A card says what most of a region's patients share, and the region's observed risk."
    return (
        "Each point is a patient, placed by a model that never saw them, close to those whom it "
        f"finds alike. {shading}{cards * bool(guide.regions)}"
    )


def who_is_drawn(study: Study, view: View, most_points: int) -> str:
    """Empty if everyone is."""
    mapped, seen = len(study.maps[MAIN].rows), int(view.holds(study.maps[MAIN].xy).sum())
    sentences = [
        f"The map holds a random {mapped:,} of the {len(study.cohort):,} patients."
        * (mapped < len(study.cohort)),
        f"{mapped - seen:,} lie outside this view." * (seen < mapped),
        f"A random sample of the {seen:,} is drawn as points; zoom in for more. The shading, "
        "the cards and a lasso count them all." * (seen > most_points),
    ]
    return " ".join(filter(None, sentences))


def concordance_finding(drawn: PatientMap) -> tuple[str, str]:
    found = drawn.concordance
    answer = (
        "Neighbours on this map have similar outcomes."
        if found.is_pattern
        else "This map shows no pattern in outcomes beyond chance."
    )
    return answer, (
        "Of two patients, the one whose neighbours did worse has the earlier event "
        f"{100 * found.value:.0f} times in 100. Chance gives {100 * found.chance_low:.0f} to "
        f"{100 * found.chance_high:.0f}."
    )


def concordance_help(drawn: PatientMap) -> str:
    sample = f" It is measured on {MOST_LAID_OUT:,} of them." * (len(drawn.rows) > MOST_LAID_OUT)
    competing = " It concerns the rate of the event: a competing event only ends follow-up."
    return (
        f"Harrell's C when patients are ranked by the outcomes of their {NEIGHBOURS} nearest "
        f"neighbours on the map.{sample} Chance is its 95% range with the outcomes shuffled."
        + competing
        * (drawn.outcome.causes > 1)
    )


def patient_lines(study: Study, rows: np.ndarray) -> list[str]:
    """For each of these patients, such as "Event at 3.2 years; 41% risk at 5 years"."""
    outcome, unit = study.cohort.outcome, study.cohort.reading.endpoint.unit
    axis, when = cohort_axis(study.cohort), duration(study.horizon, unit)
    times = axis.scale(outcome.time[rows]).tolist()
    risks = study.methods[MAIN].curves.take(rows).risk(study.horizon).tolist()
    ends = np.array(["Censored", "Event", "Competing event"])[np.minimum(outcome.cause[rows], 2)]
    return [
        f"{end} at {number(time)} {axis.unit or 'time units'}; {_percent(risk)} risk at {when}"
        for end, time, risk in zip(ends.tolist(), times, risks, strict=True)
    ]


def _percent(risk: float) -> str:
    """No prediction is a certainty."""
    return "under 1%" if risk < 0.005 else "over 99%" if risk >= 0.995 else f"{risk:.0%}"
