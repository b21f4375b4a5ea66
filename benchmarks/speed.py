"""Wall time and peak memory of the commands on simulated files: `python -m benchmarks.speed`."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import click
import pandas as pd

from benchmarks.protocol import markdown

SIZES = [(2_000, 30), (10_000, 30), (100_000, 30), (500, 20_000)]


def simulate(folder: Path, patients: int, columns: int, seed: int = 0, text: bool = False) -> Path:
    """In another process: a child's peak memory starts from its parent's."""
    path = folder / f"{patients}x{columns}-{seed}.csv"
    code = (
        "import sys; from benchmarks.cohorts import simulated; "
        "simulated(*map(int, sys.argv[2:])).to_csv(sys.argv[1], index=False)"
    )
    subprocess.run(
        [sys.executable, "-c", code, path, *map(str, (patients, columns, seed, int(text)))],
        check=True,
    )
    return path


def timed(folder: Path, *arguments: object) -> dict[str, str]:
    command = [sys.executable, "-m", "consurv_dashboard", *map(str, arguments)]
    environment = os.environ | {"CONSURV_HOME": str(folder / "home")}
    started = perf_counter()
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{' '.join(command)} failed")
    return {"Seconds": f"{perf_counter() - started:.2f}", "GB": f"{usage.ru_maxrss / 1e6:.2f}"}


def tasks(folder: Path, million: bool) -> Iterator[tuple[str, tuple[object, ...]]]:
    yield "`--help`", ("--help",)
    yield "`inspect`, 100,000 × 50", ("inspect", simulate(folder, 100_000, 50))
    for patients, columns in SIZES + [(1_000_000, 30)] * million:
        file, study = simulate(folder, patients, columns), folder / f"study{patients}"
        yield f"`train`, {patients:,} × {columns:,}", ("train", file, "--out", study)
    file = simulate(folder, 500, 1000, text=True)
    yield "`train`, 500 × 1,000 text columns", ("train", file, "--out", folder / "texts")
    study, out = folder / "study2000", folder / "out"
    new = simulate(folder, 100_000, 30, seed=1)
    yield "`predict`, 100,000 rows", ("predict", study, new, "--at", 1000, "--out", out)
    new = simulate(folder, 10_000, 30, seed=1)
    yield "`validate`, 10,000 patients", ("validate", study, new, "--at", 1000)
    yield "`report`, 10,000 patients", ("report", folder / "study10000", "--out", out)
    yield "`compare`, 2,000 × 30", ("compare", simulate(folder, 2_000, 30))


@click.command()
@click.option("--million", is_flag=True, help="Train on 1,000,000 × 30 as well.")
def main(million: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = {task: timed(folder, *arguments) for task, arguments in tasks(folder, million)}
    click.echo(markdown(pd.DataFrame(rows).T.rename_axis("Command")))


if __name__ == "__main__":
    main()
