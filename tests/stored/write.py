"""Stores a study of simulated patients in the current format: `python -m tests.stored.write`.

Run it once for each new format. The folders of released formats never change.
"""

import json
from pathlib import Path

import numpy as np

import consurv
from consurv.study import extend
from consurv.study.store.folders import LOCK
from consurv.study.store.schemas import FORMAT
from consurv.study.store.selections import save_selection
from tests.simulate import competing_cohort
from tests.stored.schemas import stored_fields

TIMES = [6.0, 24.0, 60.0]
OUTCOME = {"time": "months", "event": "status", "event_value": 1, "competing_value": 2}


def patients(count, seed):
    return competing_cohort(count, seed).assign(centre=np.resize(["North", "South"], count))


def main():
    folder = Path(__file__).parent / f"format-{FORMAT}"
    folder.mkdir()
    path = folder / "study"
    consurv.train(consurv.read_cohort(patients(160, 0), **OUTCOME), horizon=60).save(path)
    # One of each kind of network; the other methods are stored like one of these.
    extend.add_methods(path, ["DeepSurv", "DeepHit", "DRSA"], print)
    extend.add_controls(path, print)
    study, second = consurv.load(path), patients(300, 1)
    second["months"] /= 2  # so that the site needs a recalibration
    middle = float(np.median(study.maps["ConSurv"].xy[:, 1])) + 1e-3
    top = ((-99.0, middle), (99.0, middle), (99.0, 99.0), (-99.0, 99.0))
    selection = save_selection(path, study, "Top", top)
    validation = consurv.validate(study, second, 24, save=True, **OUTCOME)
    adjusted = consurv.recalibrate(study, second, 24, site="Elsewhere", save=True, **OUTCOME).model
    consurv.leave_out(study, "centre", save=True)
    consurv.added_value(study, "age")
    consurv.export_model(study, folder / "model.consurv")
    consurv.export_model(adjusted, folder / "recalibrated.consurv")
    (path / LOCK).unlink(missing_ok=True)

    new = patients(4, 2)
    new.loc[0, ["stage", "marker"]] = "unseen", None
    new.to_csv(folder / "patients.csv", index=False)
    curves = {name: study.model(name).curves(new, TIMES) for name in study.methods}
    expected = {
        "times": TIMES,
        "survival": {name: one.event_free(TIMES).tolist() for name, one in curves.items()},
        "recalibrated_risk": adjusted.risk(new, 24).tolist(),
        "held_out_risk": study.held_out_risk().tolist(),
        "maps": {name: one.concordance.value for name, one in study.maps.items()},
        "selected": selection.rows(study).tolist(),
        "external_auc": validation.external["ConSurv"].auc.value,
    }
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")
    (folder / "schemas.json").write_text(json.dumps(stored_fields(), sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
