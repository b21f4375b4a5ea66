"""A study's held-out results as a table of patients."""

import numpy as np
import pandas as pd

from consurv.methods import MAIN
from consurv.study.records import Study


def patient_table(study: Study) -> pd.DataFrame:
    """A row a patient. Those outside the map's sample are placed by their mapped neighbours."""
    cohort, patient_map = study.cohort, study.maps[MAIN]
    xy = np.full((len(cohort), 2), np.nan, dtype=np.float32)
    xy[patient_map.rows] = patient_map.xy
    if (undrawn := np.isnan(xy[:, 0])).any():
        xy[undrawn] = patient_map.place(patient_map.embedding[undrawn])
    held_out, competing = study.held_out().curves, {}
    if held_out.causes > 1:
        others = range(2, held_out.causes + 1)
        competing["competing_risk"] = sum(held_out.risk(study.horizon, k) for k in others)
    return pd.DataFrame(
        {
            "id": cohort.ids,
            "fold": study.fold + 1,
            "time": cohort.outcome.time,
            "event": cohort.outcome.cause,
            "risk": held_out.risk(study.horizon),
            **competing,
            "umap_x": xy[:, 0],
            "umap_y": xy[:, 1],
        }
    )
