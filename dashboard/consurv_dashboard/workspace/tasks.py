"""The kinds of long work, and how each is done. Only a worker imports what does it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from consurv.study.progress import OnProgress

DOING = {
    "train": "Training",
    "map": "Drawing the map",
    "methods": "Adding methods",
    "controls": "Drawing the control maps",
    "added value": "Measuring the added value",
    "centres": "Leaving out centres",
}


@dataclass(frozen=True)
class Task:
    kind: str  # of `DOING`
    settings: dict[str, Any] = field(default_factory=dict)  # keywords; for "train", `Settings`'
    methods: tuple[str, ...] = ()


def carry_out(task: Task, cohort_folder: Path, folder: Path, on_progress: OnProgress) -> None:
    """Make the study in `folder`, or add to it."""
    from consurv.study import extend, run, store
    from consurv.study.records import Settings

    match task.kind:
        case "train":
            cohort, settings = store.load_cohort(cohort_folder), Settings(**task.settings)
            store.save_study(run.run_study(cohort, settings, on_progress, with_map=False), folder)
        case "map":
            extend.add_map(folder, on_progress)
        case "methods":
            extend.add_methods(folder, task.methods, on_progress)
        case "controls":
            extend.add_controls(folder, on_progress)
        case "added value":
            from consurv.inference.added_value_store import add_added_value

            add_added_value(folder, on_progress=on_progress, **task.settings)
        case "centres":
            from consurv.api.validations import leave_out

            leave_out(folder, progress=on_progress, save=True, **task.settings)
