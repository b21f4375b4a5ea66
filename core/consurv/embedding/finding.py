"""Finding patients by their identifier, and their places on the map."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from consurv.embedding.patient_map import PatientMap


def find_patients(ids: np.ndarray, text: str) -> np.ndarray:
    """The rows with this identifier; failing that, those that contain it, in any case."""
    text, column = text.strip(), pa.array(ids, pa.string())
    if not text:
        return np.empty(0, int)
    if len(exact := np.flatnonzero(pc.equal(column, text))):
        return exact
    rows = np.flatnonzero(pc.match_substring(column, text, ignore_case=True))
    whole = np.asarray(pc.utf8_length(column.take(rows))) == len(text)
    return rows[whole] if whole.any() else rows


def places(patient_map: PatientMap, rows: np.ndarray) -> np.ndarray:
    """Where these patients are drawn, or would be if a large cohort's map left them out."""
    at = np.minimum(np.searchsorted(patient_map.rows, rows), len(patient_map.rows) - 1)
    xy, undrawn = patient_map.xy[at], patient_map.rows[at] != rows
    if undrawn.any():
        xy[undrawn] = patient_map.place(patient_map.embedding[rows[undrawn]])
    return xy
