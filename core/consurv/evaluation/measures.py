"""What each measure is called and how to read it, for pages, commands and the report."""

from dataclasses import dataclass, replace
from typing import Literal

HORIZON = "the horizon"


@dataclass(frozen=True)
class Measure:
    plain: str
    name: str  # the statistic's own
    how_to_read: str
    best: Literal["high", "low", "one"]

    @property
    def label(self) -> str:
        return f"{self.plain} ({self.name})"

    def by(self, when: str) -> Measure:
        """With the horizon in words, such as "5 years"."""
        texts = {key: getattr(self, key) for key in ("plain", "name", "how_to_read")}
        return replace(self, **{key: text.replace(HORIZON, when) for key, text in texts.items()})


# The keys are the fields of `HorizonScores`.
HORIZON_MEASURES = {
    "harrell_c": Measure(
        "Ranking",
        "Harrell's C up to the horizon",
        "Of two patients, how often the one whose event came first had the higher risk. "
        "0.5 is chance and 1 is perfect.",
        "high",
    ),
    "uno_c": Measure(
        "Ranking, allowing for censoring",
        "Uno's C up to the horizon",
        "Harrell's C, reweighted so that it does not depend on how long patients were followed. "
        "0.5 is chance and 1 is perfect.",
        "high",
    ),
    "auc": Measure(
        "Telling events from non-events",
        "time-dependent AUC",
        "How often a patient with the event by the horizon had a higher risk than one without. "
        "0.5 is chance and 1 is perfect.",
        "high",
    ),
    "observed_expected": Measure(
        "Observed over expected risk",
        "O/E",
        "1 is right on average. Above 1 the predicted risks are too low; below 1, too high.",
        "one",
    ),
    "slope": Measure(
        "Spread of the risks",
        "calibration slope",
        "1 is right. Below 1 the predicted risks are too extreme; above 1, too alike.",
        "one",
    ),
    "ici": Measure(
        "Mean gap from observed risk",
        "ICI",
        "0 is perfect. 0.03 means that predicted and observed risk differ by 3 in 100 on average.",
        "low",
    ),
    "e50": Measure(
        "Median gap from observed risk",
        "E50",
        "For half of the patients, predicted and observed risk differ by less than this.",
        "low",
    ),
    "e90": Measure(
        "Large gap from observed risk",
        "E90",
        "For 9 patients in 10, predicted and observed risk differ by less than this.",
        "low",
    ),
    "brier": Measure(
        "Prediction error at the horizon",
        "Brier score",
        "The mean squared gap between risk and outcome. 0 is perfect; 50% for everyone gives 0.25.",
        "low",
    ),
    "ipa": Measure(
        "Error removed by the model",
        "IPA",
        "The share of prediction error saved over giving everyone the cohort's risk. "
        "0 is no gain, 1 is perfect, and below 0 is worse than no model.",
        "high",
    ),
}

# The keys are the fields of `MethodScores`.
COMPARISON_MEASURES = {
    "c_index": Measure(
        "Ranking of patients",
        "C-index, whole follow-up",
        "Over the whole follow-up, how often the patient whose event came first had the worse "
        "predicted curve. 0.5 is chance and 1 is perfect.",
        "high",
    ),
    "ibs": Measure(
        "Prediction error",
        "IBS",
        "The Brier score averaged from the start to the horizon. Lower is better and 0 is perfect.",
        "low",
    ),
    "ddc": Measure(
        "Miscalibration of the curves",
        "DDC",
        "How unevenly events fall along their predicted curves. 0 is perfect and 1 is the worst.",
        "low",
    ),
    "d_calibration_p": Measure(
        "Calibration test",
        "D-calibration p",
        "Below 0.05, the curves do not fit the event times. Passing is easy with few patients "
        "or heavy censoring, so it does not prove calibration.",
        "high",
    ),
}

MEASURES = {
    **HORIZON_MEASURES,
    **COMPARISON_MEASURES,
    "subgroup_distance": Measure(
        "Gap between the curves",
        "subgroup distance",
        "The mean gap between a group's observed and predicted survival up to the horizon. "
        "0.03 is 3 in 100. An interval that starts at 0 means that chance could explain it.",
        "low",
    ),
    "net_benefit": Measure(
        "Value for decisions",
        "net benefit",
        "Events found per patient, less a charge for needless treatment. The model helps at "
        "thresholds where it is above both treating all and treating none.",
        "high",
    ),
}
