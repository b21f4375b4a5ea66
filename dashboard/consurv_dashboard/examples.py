"""The example cohorts that ship with the product. Their credit is in assets/README.md."""

from dataclasses import dataclass
from pathlib import Path

from consurv.cohort.records import Choices
from consurv_dashboard.resources import ASSETS


@dataclass(frozen=True)
class Example:
    """A bundled file and how to read it."""

    name: str
    description: str
    path: Path
    choices: Choices


_CHOICES = Choices(
    time="follow_up_days",
    event="recurrence_or_death",
    event_values=("1",),
    id="patient_id",
    unit="days",
    event_name="recurrence or death",
)

ROTTERDAM = Example(
    "Rotterdam",
    "2,982 patients with primary breast cancer, from the Rotterdam tumour bank.",
    ASSETS / "rotterdam.csv",
    _CHOICES,
)
GBSG = Example(
    "GBSG",
    "686 patients with node-positive breast cancer, from the German Breast Cancer Study Group.",
    ASSETS / "gbsg.csv",
    _CHOICES,
)
MGUS = Example(
    "MGUS",
    "1,384 patients with monoclonal gammopathy, in whom death competes with progression to cancer.",
    ASSETS / "mgus.csv",
    Choices(
        time="follow_up_months",
        event="status",
        event_values=("progression",),
        competing_values=("died without progression",),
        id="patient_id",
    ),
)
EXAMPLES = (ROTTERDAM, GBSG, MGUS)
