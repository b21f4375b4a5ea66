"""A study in one line, for the Studies page and `consurv list`. No patient's data is read."""

from dataclasses import dataclass
from datetime import datetime

from consurv.errors import InputError
from consurv.failures import describe
from consurv.methods import MAIN
from consurv.study import store
from consurv.words import counted
from consurv_dashboard.workspace.jobs import Job
from consurv_dashboard.workspace.library import Entry


@dataclass(frozen=True)
class Overview:
    id: str
    name: str
    state: str  # a job's state, "damaged" or "missing"
    facts: str
    problem: str
    folder: str


def overview(entry: Entry, job: Job | None) -> Overview:
    state: str = job.state if job else "interrupted"
    problem, created, facts = job.message if job else "", entry.created, []
    if entry.finished and not entry.study_folder.exists():
        state, problem = "missing", "Its folder has been moved or deleted."
    elif entry.finished:
        try:
            summary = store.read_summary(entry.study_folder)
        except (InputError, OSError) as error:
            state, problem = "damaged", describe(error)
        else:
            state = job.state if job and job.active else "done"
            problem = problem and f"An addition to it did not finish. {problem}"
            created = summary.created
            facts = [summary.file_name, counted(summary.patients, "patient")]
            facts.append(counted(summary.events, "event"))
            if (c_index := summary.comparison.method(MAIN).c_index.value) is not None:
                facts.append(f"held-out C {c_index:.3f}")
    line = " · ".join([*facts, *_local_time(created)])
    return Overview(entry.id, entry.name, state, line, problem, str(entry.study_folder))


def _local_time(moment: str) -> list[str]:
    try:
        return [f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"]
    except ValueError:
        return []
