"""The process that trains or draws maps: `python -m consurv_dashboard.workspace.worker`.

It takes one order a line on standard input and answers with lines of JSON. It ends with its server.
"""

import contextlib
import ctypes
import json
import os
import signal
import sys
import threading
from dataclasses import asdict
from pathlib import Path
from typing import Any

import psutil

from consurv.errors import InputError
from consurv.failures import describe, locate
from consurv_dashboard.workspace.tasks import Task, carry_out

SERVER = "CONSURV_SERVER_PID"  # on Windows the parent is a launcher, and not the server
_PR_SET_PDEATHSIG = 1


def main() -> None:
    os.umask(0o077)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to act on
    if sys.platform == "linux":
        # Compiled code can keep the watching thread from running for seconds.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_end_with_server, daemon=True).start()
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # whatever a library prints is no answer
    # On Windows, importing numpy or scipy hangs while anything waits on piped standard input, here
    # or in a process that inherits it. So orders come by a private copy, read only between jobs.
    orders = os.fdopen(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def answer(**fields: Any) -> None:
        answers.write(json.dumps(fields, default=lambda array: array.tolist()) + "\n")

    if "--warm" in sys.argv:
        with contextlib.suppress(Exception):  # the first job meets the same fault, and reports it
            _warm_up(for_maps="--maps" in sys.argv)
    for line in orders:
        order = json.loads(line)
        try:
            task, folders = Task(**order["task"]), (Path(order["input"]), Path(order["study"]))
            carry_out(task, *folders, lambda progress: answer(progress=asdict(progress)))
        except Exception as error:
            expected = isinstance(error, InputError | OSError | MemoryError)
            answer(failed=describe(error), where="" if expected else locate(error))
        else:
            answer(done=True)


def _warm_up(for_maps: bool) -> None:
    if for_maps and sys.platform != "win32":
        os.nice(5)  # a first study must not wait for umap to compile
    from consurv.study.run import warm_up

    warm_up(with_map=for_maps)


def _end_with_server() -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        psutil.Process(int(os.environ[SERVER])).wait()
    os._exit(0)


if __name__ == "__main__":
    main()
