"""The cohorts that benchmarks run on."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from consurv import read_cohort
from consurv.cohort.records import Cohort
from consurv.outcome import Outcome

# The paper's cohorts, and how many splits of each are run.
REPORTED = {"METABRIC": 25, "GBSG": 25, "NWTCO": 5, "FLCHAIN": 5, "SUPPORT": 5}
# Design choices are made on these SurvSet cohorts alone.
TUNING = (
    *("pharmacoSmoking", "stagec", "burn", "d.oropha.rec", "wpbc", "Melanoma", "cancer", "mgus"),
    *("e1684", "pbc", "ova", "retinopathy", "phpl04K8a", "whas500", "follic", "colon", "rdata"),
    *("dataDIVAT2", "dataDIVAT3", "scania", "UnempDur", "acath", "prostateSurvival"),
)
GENES = ("NSBCD", "DBCD", "DLBCL", "chop")


@dataclass(frozen=True, eq=False)
class Data:
    X: pd.DataFrame
    outcome: Outcome

    @property
    def y(self) -> np.ndarray:
        """As scikit-survival takes it."""
        columns = {"event": self.outcome.event, "time": self.outcome.time}
        return pd.DataFrame(columns).to_records(index=False)

    def take(self, rows: np.ndarray) -> Data:
        return Data(self.X.iloc[rows], self.outcome.take(rows))

    def splits(self, count: int) -> Iterator[tuple[int, Data, Data]]:
        """(seed, training four fifths, test fifth)."""
        for seed in range(count):
            rows = np.arange(len(self.outcome))
            train, test = train_test_split(rows, test_size=0.2, random_state=seed)
            yield seed, self.take(train), self.take(test)


def paper_cohort(folder: Path, name: str) -> Data:
    frame = pd.read_csv(folder / f"{name}.csv")
    frame = frame.drop(columns="Unnamed: 0", errors="ignore")
    time, event = frame.pop("time"), frame.pop("label")
    return Data(frame, Outcome.of(time, event > 0))


def tuning_cohort(name: str) -> Data:
    from SurvSet.data import SurvLoader

    frame = SurvLoader().load_dataset(name)["df"]
    predictors = frame.filter(regex="^(num|fac)_")
    return Data(predictors, Outcome.of(frame["time"], frame["event"] > 0))


def simulated(patients: int, columns: int, seed: int = 0, text: bool = False) -> pd.DataFrame:
    """A file's worth: `time` in days, `event`, and predictors of which the first eight matter."""
    random = np.random.default_rng(seed)
    x = random.standard_normal((patients, columns), dtype=np.float32)
    risk = x[:, :6] @ np.linspace(0.6, 0.1, 6) + 0.3 * x[:, 0] * x[:, 6] + 0.5 * np.abs(x[:, 7])
    death = 3000 * random.weibull(1.2, patients) * np.exp(-risk / 1.2)
    end = random.uniform(200, 4000, patients)
    frame = pd.DataFrame(x.round(3), columns=[f"x{index}" for index in range(columns)])
    for name in frame.columns if text else ["x1"]:
        frame[name] = pd.cut(
            frame[name], [-np.inf, -0.5, 0.5, np.inf], labels=["low", "mid", "high"]
        )
    frame["x2"] = frame["x2"].mask(random.random(patients) < 0.1)
    outcome = {"time": np.minimum(death, end).round() + 1, "event": (death <= end).astype(int)}
    return pd.concat([pd.DataFrame(outcome), frame], axis=1)


def read_as_cohort(data: Data, unit: str | None = None) -> Cohort:
    """Through the product's own reader, for whole studies."""
    frame = data.X.assign(time=data.outcome.time, event=data.outcome.cause).reset_index(drop=True)
    return read_cohort(frame, time="time", event="event", event_value=1, unit=unit)
