"""The queue of jobs on the library's studies, run one at a time in a worker process.

A job's live state is in memory, so a full disk cannot hide how it ended. Its file names the process
that runs it, so that any other can tell a job in hand from one whose server died.
"""

import contextlib
import json
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

import psutil
from pydantic import TypeAdapter

from consurv.errors import InputError
from consurv.failures import describe
from consurv.files import write_whole
from consurv.study.progress import Progress
from consurv_dashboard.workspace import library
from consurv_dashboard.workspace.library import Entry
from consurv_dashboard.workspace.tasks import Task
from consurv_dashboard.workspace.worker import SERVER

State = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]

# -P: a file in the working folder must not be imported in place of a library.
WORKER = (sys.executable, "-P", "-m", "consurv_dashboard.workspace.worker")
MOST_WAITING_EACH = 5
IDLE_MEMORY = 1_500_000_000  # bytes; a worker that a large cohort has swollen is replaced

_THIS_PROCESS = (os.getpid(), psutil.Process().create_time())
_STOPPED = "The training process was stopped from outside, perhaps for lack of memory."
_PROGRESS = TypeAdapter(Progress)


@dataclass(frozen=True)
class Job:
    task: Task
    state: State
    message: str = ""  # why it failed or was interrupted
    server: tuple[int, float] = _THIS_PROCESS  # process id and start time

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def ours(self) -> bool:
        """Whether this process queued it."""
        return self.server == _THIS_PROCESS


_JOB = TypeAdapter(Job)


def stored_job(entry: Entry, file: str = "job.json") -> Job | None:
    """The entry's last job, as any process sees it."""
    try:
        job = _JOB.validate_json((entry.folder / file).read_bytes())
    except OSError, ValueError:
        return None
    if job.task.kind == "train" and entry.finished:
        return replace(job, state="done", message="")
    if job.active and not _alive(*job.server):
        return replace(job, state="interrupted", message="ConSurv was stopped before it finished.")
    return job


class Queue:
    """Safe to call from any thread. Nothing is started until it is needed.

    Each queue keeps an entry's last job in a `file` of its own, and calls `then` after a success.
    """

    def __init__(
        self,
        command: Sequence[str] = WORKER,
        file: str = "job.json",
        then: Callable[[Entry, Task], object] = lambda entry, task: None,
    ) -> None:
        self._command, self._file, self._then = command, file, then
        self._changed = threading.Condition()
        self._jobs: dict[str, Job] = {}  # those that are active, or whose end could not be written
        self._progress: dict[str, Progress] = {}
        self._waiting: list[Entry] = []
        self._running: Entry | None = None
        self._worker: subprocess.Popen[str] | None = None
        self._thread: threading.Thread | None = None
        self._keep_warm = self._closed = False

    def job(self, entry: Entry) -> Job | None:
        return self._jobs.get(entry.id) or stored_job(entry, self._file)

    def progress(self, entry: Entry) -> Progress | None:
        return self._progress.get(entry.id)

    def ahead_of(self, entry: Entry) -> int:
        """How many jobs must end before this entry's starts."""
        with self._changed:
            ids = [other.id for other in (self._running, *self._waiting) if other]
        return ids.index(entry.id) if entry.id in ids else 0

    def check_room(self, owner: str) -> None:
        with self._changed:
            if sum(entry.owner == owner for entry in self._waiting) >= MOST_WAITING_EACH:
                raise InputError(
                    f"{MOST_WAITING_EACH} of your runs are waiting already. "
                    "Let one finish, or cancel one on the Studies page."
                )

    def submit(self, entry: Entry, task: Task) -> None:
        with self._changed:
            if (job := self.job(entry)) and job.active:
                raise InputError("This study has a run in hand. Let it finish, or cancel it.")
            self.check_room(entry.owner)
            library.remove_drafts(entry)
            job = Job(task, "queued")
            self._save(entry, job)
            self._jobs[entry.id] = job
            self._waiting.append(entry)
            self._wake()

    def cancel(self, entry: Entry) -> None:
        """Stop the entry's job, if it has one. On return nothing writes to its folder."""
        with self._changed:
            job = self.job(entry)
            if job is None or not job.active:
                return
            if entry.id not in self._jobs:
                raise InputError("Another ConSurv dashboard is running this. Cancel it there.")
            if self._running and self._running.id == entry.id:
                self._kill_worker()
                self._running = None
            self._waiting = [other for other in self._waiting if other.id != entry.id]
            self._end(entry, "cancelled")

    def stand_by(self) -> None:
        """Keep a worker waiting with its imports done, which are much of a small study's time."""
        with self._changed:
            self._keep_warm = True
            self._wake()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._kill_worker()
            self._changed.notify_all()
        if self._thread:
            self._thread.join()

    def _wake(self) -> None:
        if self._thread is None:
            self._thread = threading.Thread(target=self._serve, name="jobs", daemon=True)
            self._thread.start()
        self._changed.notify_all()

    def _serve(self) -> None:
        # Workers are started from this thread alone: on Linux they die with the one that made them.
        while entry := self._next():
            try:
                state, message = self._follow(entry)
            except Exception as error:  # the queue must outlive any one job
                state, message = "failed", describe(error)
            with self._changed:
                if state != "done" or _memory(self._worker) > IDLE_MEMORY:
                    self._discard_worker()
                if self._running is entry:  # or else it was cancelled
                    self._running = None
                    if state == "done":
                        self._then(entry, self._jobs[entry.id].task)
                    self._end(entry, state, "" if self._closed else message)
        with self._changed:
            self._discard_worker()
            while self._waiting:
                self._end(self._waiting.pop(), "interrupted")

    def _next(self) -> Entry | None:
        with self._changed:
            while not (self._waiting or self._closed):
                if self._keep_warm:
                    with contextlib.suppress(OSError):  # the next job tries again, and says why
                        self._ready_worker("--warm")
                self._changed.wait()
            if self._closed:
                return None
            entry = self._running = self._waiting.pop(0)
            self._jobs[entry.id] = replace(self._jobs[entry.id], state="running")
            return entry

    def _follow(self, entry: Entry) -> tuple[State, str]:
        with self._changed:
            if self._running is not entry or self._closed:
                return "interrupted", ""
            job = self._jobs[entry.id]
            self._save(entry, job)
            worker = self._ready_worker()
            assert worker.stdin and worker.stdout
            folders = {"input": str(entry.input_folder), "study": str(entry.study_folder)}
            print(json.dumps({"task": asdict(job.task), **folders}), file=worker.stdin, flush=True)
        for line in worker.stdout:
            if not line.endswith("\n"):
                break  # killed in the middle of an answer
            answer = json.loads(line)
            if "done" in answer:
                return "done", ""
            if "failed" in answer:
                if answer["where"]:
                    logging.getLogger(__name__).error("A job failed:\n%s", answer["where"])
                return "failed", answer["failed"]
            with self._changed:
                if self._running is entry:
                    self._progress[entry.id] = _PROGRESS.validate_python(answer["progress"])
        return "interrupted", _STOPPED

    def _end(self, entry: Entry, state: State, message: str = "") -> None:
        self._progress.pop(entry.id, None)
        with contextlib.suppress(OSError):
            library.remove_drafts(entry)
        job = self._jobs[entry.id] = replace(self._jobs[entry.id], state=state, message=message)
        with contextlib.suppress(OSError):
            self._save(entry, job)
            del self._jobs[entry.id]

    def _ready_worker(self, *arguments: str) -> subprocess.Popen[str]:
        if self._worker is None or self._worker.poll() is not None:
            self._discard_worker()
            self._worker = subprocess.Popen(
                [*self._command, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # libraries' warnings quote the data
                text=True,
                env=os.environ | {SERVER: str(os.getpid())},
            )
        return self._worker

    def _kill_worker(self) -> None:
        if self._worker and self._worker.poll() is None:
            with contextlib.suppress(psutil.Error):
                for child in psutil.Process(self._worker.pid).children(recursive=True):
                    child.kill()
            self._worker.kill()
            self._worker.wait()

    def _discard_worker(self) -> None:
        if self._worker:
            with contextlib.suppress(BrokenPipeError), self._worker:  # closes its pipes
                self._kill_worker()
            self._worker = None

    def _save(self, entry: Entry, job: Job) -> None:
        write_whole(entry.folder / self._file, _JOB.dump_json(job))


def _alive(pid: int, started: float) -> bool:
    try:
        process = psutil.Process(pid)
        return abs(process.create_time() - started) < 2 and process.status() != "zombie"
    except psutil.Error:
        return False


def _memory(worker: subprocess.Popen[str] | None) -> int:
    try:
        return psutil.Process(worker.pid).memory_info().rss if worker else 0
    except psutil.Error:
        return 0
