"""Whatever the bytes, the result is a reading or an InputError; past a limit, a cheap refusal."""

import contextlib
import gzip
import os
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from consurv.cohort.build import build_cohort
from consurv.cohort.formats import limits
from consurv.cohort.records import Choices
from consurv.cohort.table import read_table
from consurv.errors import InputError
from consurv.matching.columns import Mapping, match_predictors
from consurv.present import cohort as describe
from consurv.present.cohort_tables import baseline_table
from tests.cohort.samples import simulated
from tests.cohort.test_formats import WRITERS

ROUNDS = int(os.environ.get("DAMAGE_ROUNDS", "1"))
FRAME = simulated(25).assign(
    id=np.arange(25) * 3, seen="2019-03-01", left=[f"{i + 1}/04/2020" for i in range(25)]
)
PIECES = [
    b'"',
    b",",
    b";",
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b"#",
    b"-",
    b"NA",
    b"1e999",
    b"1e300",
    b"<",
    b" ",
    b".",
]
CHOICES = [
    Choices(),
    Choices(start="seen", end="left", event="event", include=("id",)),
    Choices(start="seen", event_date="left", cutoff="2020-04-15", categories=("age",)),
    Choices(time="time", event_time="age", id="sex", include=("left",)),
]


def damaged(data, random):
    data = bytearray(data)
    for _ in range(random.integers(1, 5)):
        at, span = random.integers(len(data) + 1), random.integers(1, 40)
        match random.integers(6):
            case 0:
                del data[at : at + span]
            case 1:
                data[at : at + 1] = random.bytes(1)
            case 2:
                data[at:at] = data[at : at + span] * 2
            case 3 if random.random() < 0.3:
                del data[at:]
            case _:
                data[at : at + random.integers(2)] = PIECES[random.integers(len(PIECES))]
    return bytes(data)


def check_read_or_refused(data):
    """How many of the ways to read `data` gave a cohort."""
    readings = 0
    with contextlib.suppress(InputError):
        table = read_table(data)
        for choices in CHOICES:
            with contextlib.suppress(InputError):
                cohort = build_cohort(table, choices)
                reading = cohort.reading
                assert len(cohort) + sum(step.rows for step in reading.flow) == reading.rows
                assert np.isfinite(cohort.outcome.time).all() and (cohort.outcome.time >= 0).all()
                assert len(cohort.predictors) == len(cohort.ids) == len(cohort)
                assert describe.read_back(cohort)
                baseline_table(cohort)
                assert len(match_predictors(table, reading, Mapping())) == reading.rows
                readings += 1
    return readings


@pytest.mark.slow
@pytest.mark.parametrize("separator", [",", ";"])
def test_damaged_text(separator):
    data = FRAME.to_csv(index=False, sep=separator, decimal=".,"[separator == ";"]).encode()
    random = np.random.default_rng(0)
    assert sum(check_read_or_refused(damaged(data, random)) for _ in range(50 * ROUNDS)) > 0


@pytest.mark.slow
@pytest.mark.parametrize("extension", WRITERS)
def test_damaged_binary_files(extension, tmp_path):
    path = tmp_path / f"cohort.{extension}"
    WRITERS[extension](FRAME.astype({"id": float, "event": float}), path)
    random = np.random.default_rng(0)
    for _ in range(ROUNDS):
        check_read_or_refused(damaged(path.read_bytes(), random))


def test_the_limits_lie_above_the_sizes_that_are_promised():
    limits.check_shape(1_000_000, 33)
    limits.check_shape(500, 20_003)


def write_oversized(folder):
    with (folder / "large.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    (folder / "bomb.gz").write_bytes(gzip.compress(b"1,0\n" * 2**22, 1) * 64)
    (folder / "long.csv").write_bytes(b"time,event\n" + b"1,0\n" * (limits.MAX_ROWS + 1))
    (folder / "wide.csv").write_bytes((b"a," * limits.MAX_COLUMNS + b"a\n") * 2)
    (folder / "cells.csv").write_bytes(b"a," * 999 + b"a\n" + (b"," * 999 + b"\n") * 60_001)
    pd.DataFrame({"time": np.zeros(limits.MAX_ROWS + 1)}).to_parquet(folder / "long.parquet")
    book = openpyxl.Workbook()
    for row in range(1, 20_000, 400):
        book.active.cell(row, row * 4 // 5 + 1, 1)
    book.save(folder / "diagonal.xlsx")
    with (
        zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("cohort.csv", "w") as member,
    ):
        for _ in range((limits.MAX_UNPACKED_BYTES >> 24) + 1):
            member.write(bytes(2**24))


UNDER_A_CAP = """
import pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (700 * 2**20,) * 2)
from consurv.cohort.table import read_table
from consurv.errors import InputError
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    try:
        read_table(path)
    except InputError as error:
        print(path.name, error)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's memory limit")
def test_oversized_files_are_refused_under_a_memory_cap(tmp_path):
    write_oversized(tmp_path)
    lean = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    run = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, tmp_path],
        capture_output=True,
        text=True,
        env=os.environ | lean,
        check=True,
    )
    refusals = run.stdout.splitlines()
    assert len(refusals) == 8
    assert all("over the limit" in refusal for refusal in refusals), refusals
