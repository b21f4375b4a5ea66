"""Work that other processes start on while this one is busy, and that it finishes with them.

A small cohort's fits are mostly Python, so threads would take turns.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from importlib import import_module

import psutil
from joblib import cpu_count
from joblib.externals.loky import get_reusable_executor

MOST_HELPERS = 3  # each holds a copy of torch
IDLE_SECONDS = 1800


def helpers() -> int:
    return min(cpu_count() - 1, MOST_HELPERS)


def start_helpers() -> None:
    """Let them do their imports before there is work."""
    for _ in range(helpers()):
        _pool().submit(int)


@contextmanager
def in_background[T](tasks: Sequence[Callable[[], T]]) -> Iterator[Callable[[], list[T]]]:
    """Start on `tasks`. Yields the function that does those left here, and gives all results."""
    waiting, results = deque(range(len(tasks))), dict[int, T]()

    def work(run: Callable[[Callable[[], T]], T]) -> None:
        while (index := _next(waiting)) is not None:
            results[index] = run(tasks[index])

    def delegate() -> None:
        # Whatever fails over there is done again here, where its error can be shown.
        with suppress(Exception):
            work(lambda task: _pool().submit(task).result())

    def finish() -> list[T]:
        work(lambda task: task())
        for thread in threads:
            thread.join()
        return [results[i] if i in results else task() for i, task in enumerate(tasks)]

    threads = [threading.Thread(target=delegate, daemon=True) for _ in tasks[: helpers()]]
    for thread in threads:
        thread.start()
    try:
        yield finish
    finally:
        waiting.clear()


def _next(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _pool() -> Executor:
    return get_reusable_executor(
        helpers(), timeout=IDLE_SECONDS, initializer=_prepare, initargs=(os.getpid(),)
    )


def _prepare(parent: int) -> None:
    """A helper holds patients' rows, so it must not outlive its parent, however that ends."""

    def end_with_parent() -> None:
        with suppress(psutil.Error):
            psutil.Process(parent).wait()
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    import_module("consurv.study.repeats")
