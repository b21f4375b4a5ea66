"""Three checks on the map: against controls, against the method's claim, against its ablations."""

from collections.abc import Callable

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from consurv.embedding.distances import DistanceByTime, Trend, distance_by_time
from consurv.errors import InputError
from consurv.methods import ABLATIONS, MAIN
from consurv.plots.distances import distance_figure
from consurv.plots.maps import maps_figure
from consurv.present.axes import time_axis
from consurv.present.escaping import markdown
from consurv.study.records import RAW_MAP, SHUFFLED_MAP, Study
from consurv_dashboard.views.parts.progress import show_follow_up
from consurv_dashboard.widgets import show_error, show_figure, show_table
from consurv_dashboard.workspace import session

BOTH, ONE = "Both had the event", "One was censored later"
_TRAINED_ON = {
    MAIN: "likelihood + contrast weighted by outcome",
    "NLL": "likelihood alone",
    "NLL + NCE": "likelihood + unweighted contrast",
    "NLL + Rank": "likelihood + ranking loss",
    SHUFFLED_MAP: "as ConSurv, with outcomes dealt at random",
    RAW_MAP: "no training",
}


def show_controls(study: Study) -> None:
    if SHUFFLED_MAP not in study.maps:
        st.write(
            "UMAP draws shapes in anything, even noise. To see what noise looks like here, train "
            "the same study with the outcomes shuffled across patients. The same run maps the raw "
            "features, which shows what the model added. It takes about as long as training did."
        )
        _offer("Train on shuffled outcomes", "controls", session.add_controls)
        return
    real, shuffled, raw = (study.maps[name].concordance for name in (MAIN, SHUFFLED_MAP, RAW_MAP))
    if not real.is_pattern:
        verdict = "**No pattern beyond chance.** Read nothing about outcomes into this map."
    elif real.value <= shuffled.value:
        verdict = "**Not clearly.** Shuffled outcomes gave as much of a pattern."
    else:
        verdict = "**The pattern is stronger than chance.**"
    st.markdown(
        f"{verdict} The neighbour concordance is {real.value:.3f} on the real outcomes and "
        f"{shuffled.value:.3f} on shuffled ones. Chance gives {real.chance_low:.2f} to "
        f"{real.chance_high:.2f}. Judge by the colours: both maps have shapes."
    )
    show_figure(_maps(session.study_key(), study, (MAIN, SHUFFLED_MAP)), "map-against-shuffled")

    gain, noise = real.value - raw.value, _noise(study)
    if abs(gain) <= noise:
        verdict = "**The model's map sorts outcomes about as well as the raw features do.**"
    else:
        how = "better" if gain > 0 else "less well"
        verdict = f"**The model's map sorts outcomes {how} than the raw features do.**"
    st.markdown(
        f"{verdict} Mapped with no training, they have a neighbour concordance of {raw.value:.3f}; "
        f"the model changes that by {gain:+z.3f}. Chance alone moves it by about {noise:.3f}."
    )
    show_figure(_maps(session.study_key(), study, (MAIN, RAW_MAP)), "map-against-raw-features")
    _show_concordances(study, (MAIN, SHUFFLED_MAP, RAW_MAP), "control-maps")


def show_ablations(study: Study) -> None:
    st.write(
        "What does ConSurv's contrastive term add? An ablation is the same network on the same "
        "folds, trained without that term or with another in its place."
    )
    for name in ABLATIONS:
        if name in study.failures:
            st.warning(f"{markdown(name)} gave no result. {markdown(study.failures[name])}")
    if missing := [name for name in ABLATIONS if name not in study.methods]:
        _offer("Train the ablations", "methods", lambda: session.add_methods(missing))
    if not (ready := [name for name in ABLATIONS if name in study.maps]):
        return
    values = {name: study.maps[name].concordance.value for name in (MAIN, *ready)}
    best, noise = max(ready, key=values.__getitem__), _noise(study)
    lead = values[MAIN] - values[best]
    if abs(lead) <= noise:
        verdict = f"ConSurv's map sorts outcomes about as well as its best ablation's, {best}."
    elif lead > 0:
        verdict = f"ConSurv's map sorts outcomes better than its best ablation's, {best}."
    else:
        verdict = f"The map of {best} sorts outcomes better than ConSurv's."
    st.markdown(
        f"**{verdict}** Their neighbour concordances are {values[MAIN]:.3f} (ConSurv) and "
        f"{values[best]:.3f}. Chance alone moves that figure by about {noise:.3f}."
    )
    show_figure(_maps(session.study_key(), study, (MAIN, *ready)), "ablation-maps")
    _show_concordances(study, (MAIN, *ready), "ablation-maps")


def show_distances(study: Study) -> None:
    st.write(
        "ConSurv's claim is that patients with similar outcomes lie close together. If so, the "
        "further apart two patients' event times, the further apart they are in the embedding."
    )
    kind = st.segmented_control("Pairs of patients", [BOTH, ONE], default=BOTH, required=True)
    trends = {}
    for name in (MAIN, *ABLATIONS, RAW_MAP):
        if name in study.maps:
            both = _distances(session.study_key(), study, name)
            trends[name] = both.both_events if kind == BOTH else both.one_censored
    st.markdown(_claim_in_words(trends[MAIN]))
    if not len(trends[MAIN].gap):
        return
    axis = time_axis(study.cohort.reading.endpoint.unit, float(study.cohort.outcome.time.max()))
    show_figure(distance_figure(trends, axis, kind == ONE), "distance-against-time")
    st.caption(
        "Each point is the median of a bin of pairs, and the band holds the middle half of "
        "ConSurv's pairs. Both patients of a pair were held out of the model that placed them. "
        "Distances are in the embedding itself, not on its two-dimensional map."
        + " One patient was still event-free when last seen, so the true gap is longer."
        * (kind == ONE)
    )
    rows = [(name, f"{trend.pairs:,}", trend.correlation.text(2)) for name, trend in trends.items()]
    table = pd.DataFrame(rows, columns=["Embedding", "Pairs", "Rank correlation (95% interval)"])
    show_table(table, "distance-correlations")


def _claim_in_words(trend: Trend) -> str:
    found = trend.correlation
    if found.value is None:
        return f"**This cannot be checked here**: {found.reason}."
    if found.low is not None and found.low > 0:
        verdict = "Distance grows with the difference in event time"
        weak = ", but barely." if found.value < 0.1 else ", but weakly."
        verdict += weak if found.value < 0.3 else "."
    elif found.high is not None and found.high < 0:
        verdict = "Distance shrinks with the difference in event time, against the claim."
    else:
        verdict = "Distance shows no clear link with the difference in event time."
    return f"**{verdict}** Rank correlation (Spearman): {found.text(2)}, where 0 is no link."


def _noise(study: Study) -> float:
    """Half the concordance's range under shuffled outcomes: a yardstick for a difference."""
    concordance = study.maps[MAIN].concordance
    return (concordance.chance_high - concordance.chance_low) / 2


def _offer(label: str, kind: str, start: Callable[[], None]) -> None:
    if not show_follow_up(kind) and st.button(label, type="primary"):
        try:
            start()
        except (InputError, OSError) as error:
            show_error(error)
        else:
            st.rerun()


def _show_concordances(study: Study, names: tuple[str, ...], file: str) -> None:
    found = {name: study.maps[name].concordance for name in names}
    rows = [
        (
            name,
            f"{one.value:.3f}",
            f"{one.chance_low:.3f} to {one.chance_high:.3f}",
            _TRAINED_ON[name],
        )
        for name, one in found.items()
    ]
    columns = ["Map", "Neighbour concordance", "By chance", "Training"]
    show_table(pd.DataFrame(rows, columns=columns), f"{file}-concordance")


@st.cache_resource(max_entries=6, show_spinner=False)
def _maps(study_key: str, _study: Study, names: tuple[str, ...]) -> go.Figure:
    maps = {name: _study.maps[name] for name in names}
    return maps_figure(maps, _study.cohort.reading.endpoint.unit)


@st.cache_resource(max_entries=20, show_spinner=False)
def _distances(study_key: str, _study: Study, name: str) -> DistanceByTime:
    return distance_by_time(_study.maps[name].embedding, _study.cohort.outcome, _study.fold)
