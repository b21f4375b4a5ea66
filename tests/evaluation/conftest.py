import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from consurv.outcome import Outcome

REFERENCE = json.loads((Path(__file__).parents[1] / "reference/measures.json").read_text())


def as_cohort(reference):
    """A simulated cohort as arrays, with what R made of it under `r`."""
    data = {name: np.array(values) for name, values in reference["data"].items()}
    data["outcome"] = Outcome.of(data["time"], data["event"])
    return SimpleNamespace(**data, horizon=reference["horizon"], r=reference)


@pytest.fixture(params=REFERENCE["cohorts"], scope="session")
def cohort(request):
    return as_cohort(REFERENCE["cohorts"][request.param])


@pytest.fixture(scope="session")
def competing():
    """Heavy censoring, whole-number times, a competing event and families of three."""
    return as_cohort(REFERENCE["competing"])
