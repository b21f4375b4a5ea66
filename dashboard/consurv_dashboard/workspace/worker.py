"""The process that trains: `python -m consurv_dashboard.workspace.worker`.

It takes one order a line on standard input and answers with lines of JSON. It ends when that input
closes, which the system sees to however its server dies.
"""

import contextlib
import ctypes
import json
import os
import queue
import signal
import sys
import threading
from dataclasses import asdict
from pathlib import Path
from typing import Any

from consurv.errors import InputError
from consurv.failures import describe, locate
from consurv.study.progress import OnProgress

_PR_SET_PDEATHSIG = 1


def main() -> None:
    os.umask(0o077)
    if sys.platform == "linux":
        # Compiled code can keep the listening thread from running for seconds.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # whatever a library prints is no answer

    def answer(**fields: Any) -> None:
        answers.write(json.dumps(fields, default=lambda array: array.tolist()) + "\n")

    orders: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(orders,), daemon=True).start()
    if "--warm" in sys.argv:
        with contextlib.suppress(Exception):  # the first job meets the same fault, and reports it
            from consurv.study.run import warm_up

            warm_up()
    while True:
        order = orders.get()
        try:
            carry_out(order, lambda progress: answer(progress=asdict(progress)))
        except Exception as error:
            expected = isinstance(error, InputError | OSError | MemoryError)
            answer(failed=describe(error), where="" if expected else locate(error))
        else:
            answer(done=True)


def carry_out(order: dict[str, Any], on_progress: OnProgress) -> None:
    from consurv.study import extend, run, store
    from consurv.study.records import Settings

    task, folder = order["task"], Path(order["study"])
    if task["kind"] == "train":
        cohort = store.load_cohort(Path(order["input"]))
        store.save_study(run.run_study(cohort, Settings(**task["settings"]), on_progress), folder)
    elif task["kind"] == "methods":
        extend.add_methods(folder, tuple(task["methods"]), on_progress)
    else:
        extend.add_controls(folder, on_progress)


def _listen(orders: queue.SimpleQueue[dict[str, Any]]) -> None:
    try:
        for line in sys.stdin:
            orders.put(json.loads(line))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
