"""Reading a binary format in a process of its own.

On a damaged file the native readers can crash, spin or ask for all the memory there is. Here that
ends a child process, and the user gets a message. Nothing is written to disk.
"""

import json
import subprocess
import sys
from contextlib import suppress

import pyarrow as pa

from consurv.cohort.formats import limits
from consurv.cohort.formats.binary import read_format
from consurv.cohort.formats.layout import Grid
from consurv.errors import InputError
from consurv.questions import Answer, Question

_REFUSED = 2


def read_isolated(kind: str, data: bytes, sheet: str | None) -> Grid:
    """What `read_format` returns or refuses; any other failure is reported as damage."""
    damaged = InputError(
        f"This {kind} file cannot be read: it is damaged, locked with a password or too large. "
        "Open it in the program that made it and save it again, or save it as CSV."
    )
    # -P keeps Python files that lie in the user's folder from being imported.
    command = [sys.executable, "-P", "-m", __name__, json.dumps([kind, sheet])]
    try:
        child = subprocess.run(
            command, input=data, capture_output=True, timeout=limits.MAX_READER_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise damaged from None
    if child.returncode == _REFUSED and child.stdout:
        message, field, answers = json.loads(child.stdout)
        if field:
            raise Question(message, field, (Answer(*answer) for answer in answers))
        raise InputError(message)
    if child.returncode:
        raise damaged
    table = pa.ipc.open_stream(child.stdout).read_all()
    return Grid(table.column_names, table.columns, **json.loads(table.schema.metadata[b"about"]))


def _cap_resources() -> None:
    # Windows has no such limits, and a tighter one may be in force already.
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash dump would hold patient data
        resource.setrlimit(resource.RLIMIT_DATA, (limits.MAX_READER_BYTES,) * 2)


def _main() -> int:
    _cap_resources()
    kind, sheet = json.loads(sys.argv[1])
    try:
        grid = read_format(kind, sys.stdin.buffer.read(), sheet)
        limits.check_unpacked_size(sum(column.nbytes for column in grid.columns))
    except Question as question:
        answers = [(answer.value, answer.count) for answer in question.answers]
        print(json.dumps([question.prompt, question.field, answers]))
        return _REFUSED
    except InputError as error:
        print(json.dumps([str(error), None, []]))
        return _REFUSED
    about = json.dumps({k: v for k, v in vars(grid).items() if k not in ("names", "columns")})
    table = pa.table(grid.columns, names=grid.names, metadata={"about": about})
    table.validate(full=True)
    with pa.ipc.new_stream(sys.stdout.buffer, table.schema) as stream:
        stream.write_table(table)
    return 0


if __name__ == "__main__":
    sys.exit(_main())
