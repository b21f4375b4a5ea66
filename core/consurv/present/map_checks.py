"""The checks on a map in words. A finding is an answer, and then its grounds."""

from collections.abc import Mapping, Sequence

import pandas as pd

from consurv.embedding.distances import Trend
from consurv.methods import MAIN
from consurv.study.records import RAW_MAP, SHUFFLED_MAP, Study

_TRAINED_ON = {
    MAIN: "likelihood + contrast weighted by outcome",
    "NLL": "likelihood alone",
    "NLL + NCE": "likelihood + unweighted contrast",
    "NLL + Rank": "likelihood + ranking loss",
    SHUFFLED_MAP: "as ConSurv, with outcomes dealt at random",
    RAW_MAP: "no training",
}


def against_shuffled(study: Study) -> tuple[str, str]:
    real, shuffled = (study.maps[name].concordance for name in (MAIN, SHUFFLED_MAP))
    if not real.is_pattern:
        answer = "No pattern beyond chance. Read nothing about outcomes into this map."
    elif real.value <= shuffled.value:
        answer = "Not clearly. Shuffled outcomes gave as much of a pattern."
    else:
        answer = "The pattern is stronger than chance."
    return answer, (
        f"The neighbour concordance is {real.value:.3f} on the real outcomes and "
        f"{shuffled.value:.3f} on shuffled ones. Chance gives {real.chance_low:.2f} to "
        f"{real.chance_high:.2f}. Judge by the colours: both maps have shapes."
    )


def against_raw(study: Study) -> tuple[str, str]:
    return _against(study, RAW_MAP, "the map of the raw features, made with no training")


def against_ablations(study: Study, names: Sequence[str]) -> tuple[str, str]:
    best = max(names, key=lambda name: study.maps[name].concordance.value)
    return _against(study, best, f"that of its best ablation, {best}")


def _against(study: Study, name: str, described: str) -> tuple[str, str]:
    """Half the concordance's range under shuffled outcomes is the yardstick for a difference."""
    ours, theirs = study.maps[MAIN].concordance, study.maps[name].concordance
    lead, noise = ours.value - theirs.value, (ours.chance_high - ours.chance_low) / 2
    how = "better than" if lead > noise else "worse than" if lead < -noise else "about as well as"
    return f"ConSurv's map sorts outcomes {how} {described}.", (
        f"Their neighbour concordances are {ours.value:.3f} (ConSurv) and {theirs.value:.3f}. "
        f"Chance alone moves that figure by about {noise:.3f}."
    )


def concordance_table(study: Study, names: Sequence[str]) -> pd.DataFrame:
    found = {name: study.maps[name].concordance for name in names}
    return pd.DataFrame(
        {
            "Map": name,
            "Neighbour concordance": f"{one.value:.3f}",
            "By chance": f"{one.chance_low:.3f} to {one.chance_high:.3f}",
            "Training": _TRAINED_ON[name],
        }
        for name, one in found.items()
    )


def distance_claim(trend: Trend) -> tuple[str, str]:
    found = trend.correlation
    if found.value is None:
        return "This cannot be checked here:", f"{found.reason}."
    if found.low is not None and found.low > 0:
        verdict = "Distance grows with the difference in event time"
        weak = ", but barely." if found.value < 0.1 else ", but weakly."
        verdict += weak if found.value < 0.3 else "."
    elif found.high is not None and found.high < 0:
        verdict = "Distance shrinks with the difference in event time, against the claim."
    else:
        verdict = "Distance shows no clear link with the difference in event time."
    return verdict, f"Rank correlation (Spearman): {found.text(2)}, where 0 is no link."


def correlation_table(trends: Mapping[str, Trend]) -> pd.DataFrame:
    rows = [(name, f"{trend.pairs:,}", trend.correlation.text(2)) for name, trend in trends.items()]
    return pd.DataFrame(rows, columns=["Embedding", "Pairs", "Rank correlation (95% interval)"])
