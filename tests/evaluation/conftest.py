import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from consurv.outcome import Outcome

COHORTS = json.loads((Path(__file__).parents[1] / "reference/measures.json").read_text())["cohorts"]


@pytest.fixture(params=COHORTS)
def cohort(request):
    """A simulated cohort as arrays, with what R made of it under `r`."""
    reference = COHORTS[request.param]
    data = {name: np.array(values) for name, values in reference["data"].items()}
    data["outcome"] = Outcome.of(data["time"], data["event"])
    return SimpleNamespace(**data, horizon=reference["horizon"], r=reference)
