"""Stores a study of simulated patients in the current format: `python -m tests.stored.write`.

Run it once for each new format. The folders of released formats never change.
"""

import json
from pathlib import Path

from consurv.cohort.records import Choices
from consurv.study import extend, store
from consurv.study.records import Settings
from consurv.study.run import run_study
from consurv.study.store.model_file import model_bytes
from consurv.study.store.schemas import FORMAT
from consurv.study.store.selections import save_selection
from consurv.validation.external import match_second_cohort, validate
from consurv.validation.store import save_validation
from tests.simulate import as_cohort, clinical_cohort, table_of

TIMES = [6.0, 24.0, 60.0]
UPPER_HALF_PLANE = ((-99.0, 5.0), (99.0, 5.0), (99.0, 99.0), (-99.0, 99.0))


def main():
    folder = Path(__file__).parent / f"format-{FORMAT}"
    folder.mkdir()
    path = folder / "study"
    store.save_study(run_study(as_cohort(clinical_cohort(100)), Settings(horizon=60)), path)
    # One of each kind of network; the other methods are stored like one of these.
    extend.add_methods(path, ["DeepSurv", "DeepHit", "DRSA"], print)
    extend.add_controls(path, print)
    study, second = store.load_study(path), table_of(clinical_cohort(150, seed=1))
    selection = save_selection(path, study, "Top", UPPER_HALF_PLANE)
    matched = match_second_cohort(study.cohort, second, Choices(time="months", event="death"))
    validation = validate(study, matched, 60).validation
    save_validation(validation, path, study.id)
    (folder / "model.consurv").write_bytes(model_bytes(study))

    new = clinical_cohort(4, seed=2)
    new.loc[0, ["stage", "marker"]] = "unseen", None
    new.to_csv(folder / "patients.csv", index=False)
    expected = {
        "times": TIMES,
        "survival": {n: m.models.survival(new, TIMES).tolist() for n, m in study.methods.items()},
        "held_out_risk": study.held_out_risk().tolist(),
        "maps": {name: one.concordance.value for name, one in study.maps.items()},
        "selected": selection.rows(study).tolist(),
        "external_auc": validation.external["ConSurv"].auc.value,
    }
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
