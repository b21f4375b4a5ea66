"""The queue, with the real worker's process and protocol but a stand-in for the training."""

import errno
import os
import subprocess
import sys
import time

import psutil
import pytest

from consurv.errors import InputError
from consurv_dashboard.workspace import jobs, library
from consurv_dashboard.workspace.jobs import Queue
from consurv_dashboard.workspace.tasks import Task

# A job reports its process id, waits for the file `go`, and does what that says.
WORKER = """
import errno, os, sys, time
from consurv.study.progress import Progress
from consurv_dashboard.workspace import worker

def carry_out(task, _, study, report):
    # On Windows, a pipe here that anything waits on would stop the first import of numpy.
    assert os.path.samestat(os.fstat(0), os.stat(os.devnull))
    go = study.with_name("go")
    study.mkdir()
    print("noise from a library")
    report(Progress(0.5, str(os.getpid()), ()))
    while not (go.exists() and go.read_text()):
        time.sleep(0.01)
    if go.read_text() == "fill the disk":
        raise OSError(errno.ENOSPC, "No space left on device")
    if go.read_text() == "crash":
        raise KeyError("Jane" + " Doe")
    (study / "study.json").touch()

worker.carry_out = carry_out
worker.main()
"""
SERVER = """
import sys, time
from consurv_dashboard.workspace import jobs, library, tasks
queue, (waiting, running) = jobs.Queue([sys.executable, "-c", sys.argv[1]]), library.entries()
for entry in (running, waiting):
    queue.submit(entry, tasks.Task("train"))
while not queue.progress(running):
    time.sleep(0.01)
print(queue.progress(running).message, flush=True)
time.sleep(600)
"""
TRAIN = Task("train")
pytestmark = pytest.mark.slow


@pytest.fixture
def add(tmp_path, monkeypatch):
    monkeypatch.setenv("CONSURV_HOME", str(tmp_path))
    monkeypatch.setattr(library.store, "save_cohort", lambda _, folder: (folder / "rows").touch())
    return lambda owner="": library.add(None, "study", owner)


@pytest.fixture
def queue(add):
    queue = Queue([sys.executable, "-c", WORKER])
    yield queue
    queue.close()


def until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def worker_of(queue, entry):
    return psutil.Process(int(until(lambda: queue.progress(entry)).message))


def finish(queue, entry, how="succeed"):
    (entry.folder / "go").write_text(how)
    until(lambda: not queue.job(entry).active)
    return queue.job(entry)


def gone(process):
    try:
        return process.status() == "zombie"
    except psutil.NoSuchProcess:
        return True


def test_five_visitors_run_in_turn_and_each_gets_a_result(queue, add):
    entries = [add(owner) for owner in "abcde"]
    for entry in entries:
        queue.submit(entry, TRAIN)
    worker_of(queue, entries[0])
    assert [queue.job(entry).state for entry in entries] == ["running"] + ["queued"] * 4
    assert [queue.ahead_of(entry) for entry in entries] == [0, 1, 2, 3, 4]
    for entry in entries:
        assert finish(queue, entry).state == "done"
        assert entry.finished and not entry.input_folder.exists()


def test_cancel_ends_the_worker_and_keeps_the_cohort(queue, add):
    running, waiting, last = add(), add(), add()
    for entry in (running, waiting, last):
        queue.submit(entry, TRAIN)
    worker = worker_of(queue, running)
    queue.cancel(waiting)
    queue.cancel(running)
    assert gone(worker)
    assert jobs.stored_job(running).state == jobs.stored_job(waiting).state == "cancelled"
    assert {path.name for path in running.folder.iterdir()} == {"entry.json", "job.json", "input"}
    queue.submit(running, TRAIN)
    assert finish(queue, last).state == finish(queue, running).state == "done"
    assert not waiting.finished


def test_a_killed_worker_leaves_a_run_that_starts_again(queue, add):
    entry = add()
    queue.submit(entry, TRAIN)
    worker_of(queue, entry).kill()
    until(lambda: queue.job(entry).state == "interrupted")
    queue.submit(entry, queue.job(entry).task)
    assert finish(queue, entry).state == "done"


@pytest.mark.parametrize("platform", [sys.platform, "another"])  # only Linux kills it for us
def test_a_killed_server_leaves_no_worker_and_runs_that_start_again(queue, add, platform):
    entries = [add(), add()]
    script = WORKER.replace("worker.main()", f"sys.platform = {platform!r}; worker.main()")
    command = [sys.executable, "-c", SERVER, script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ) as server:
        try:
            worker = psutil.Process(int(server.stdout.readline()))
            assert [queue.job(entry).state for entry in entries] == ["running", "queued"]
            with pytest.raises(InputError, match="Another ConSurv"):
                queue.cancel(entries[0])
        finally:
            server.kill()
    until(lambda: gone(worker))
    for entry in entries:
        assert queue.job(entry).state == "interrupted"
        queue.submit(entry, queue.job(entry).task)
        assert finish(queue, entry).state == "done"


def test_a_full_disk_is_reported_even_when_that_cannot_be_written(queue, add, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    entry = add()
    queue.submit(entry, TRAIN)
    worker_of(queue, entry)
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "write_whole", full)
        job = finish(queue, entry, "fill the disk")
    assert job.state == "failed" and "disk is full" in job.message
    (entry.folder / "go").unlink()
    queue.submit(entry, job.task)
    assert finish(queue, entry).state == "done"


def test_a_crash_quotes_no_data(queue, add, caplog):
    entry = add()
    queue.submit(entry, TRAIN)
    job = finish(queue, entry, "crash")
    assert job.state == "failed" and "KeyError" in job.message and "carry_out" in caplog.text
    assert "Jane Doe" not in job.message + caplog.text


def test_one_visitor_cannot_fill_the_queue_or_run_a_study_twice(queue, add):
    first = add("a")
    queue.submit(first, TRAIN)
    worker_of(queue, first)
    with pytest.raises(InputError, match="in hand"):
        queue.submit(first, TRAIN)
    for _ in range(jobs.MOST_WAITING_EACH):
        queue.submit(add("a"), TRAIN)
    with pytest.raises(InputError, match="waiting already"):
        queue.submit(add("a"), TRAIN)
    queue.submit(add("b"), TRAIN)
