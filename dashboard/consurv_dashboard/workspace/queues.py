"""The server's two queues. Maps have their own, so that no other result waits for umap."""

import contextlib

from consurv.errors import InputError
from consurv_dashboard.workspace.jobs import WORKER, Queue
from consurv_dashboard.workspace.library import Entry
from consurv_dashboard.workspace.tasks import Task


def draw_map(entry: Entry) -> None:
    """Queue a missing map. After a try that went wrong in this server, the user is asked first."""
    last = MAPS.job(entry)
    if last is None or last.state == "done" or not (last.active or last.ours):
        with contextlib.suppress(InputError, OSError):  # opening the study tries again
            MAPS.submit(entry, Task("map"))


def queue_of(task: Task) -> Queue:
    return MAPS if task.kind == "map" else JOBS


def _follow_up(entry: Entry, task: Task) -> None:
    if task.kind == "train":
        draw_map(entry)


JOBS = Queue(then=_follow_up)
MAPS = Queue((*WORKER, "--maps"), "map.json")
QUEUES = JOBS, MAPS
