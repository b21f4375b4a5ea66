"""A study in a folder: `study.json`, and the files that it lists under `data-<id>/`."""

from consurv.study.store.folders import MANIFEST, check_destination, data_folder, revision
from consurv.study.store.loading import load_cohort, load_study, read_cohort_of, read_summary
from consurv.study.store.saving import save_cohort, save_study, update_study

__all__ = [
    "MANIFEST",
    "check_destination",
    "data_folder",
    "load_cohort",
    "load_study",
    "read_cohort_of",
    "read_summary",
    "revision",
    "save_cohort",
    "save_study",
    "update_study",
]
