"""The wheel does the main job outside the checkout, with its theme and examples."""

import csv
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.slow


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel):
    """The wheel's packages, put ahead of the checkout's. Dependencies are this environment's."""
    target = wheel.parent / "installed"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "-t", target, wheel)
    return target


def test_it_holds_every_file_of_both_packages_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    sources = {"core": "", "dashboard": "", "assets": "consurv_dashboard/assets/"}
    assert held == {"consurv_dashboard/.streamlit/config.toml"} | {
        prefix + path.relative_to(ROOT / folder).as_posix()
        for folder, prefix in sources.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and path.name != ".DS_Store"
    }


def test_its_commands_train_on_its_example(installed, tmp_path):
    environment = os.environ | {"PYTHONPATH": str(installed), "CONSURV_HOME": str(tmp_path / "h")}
    outside = {"cwd": tmp_path, "env": environment}
    where = "import consurv, consurv_dashboard.resources as r; print(consurv.__file__, r.ASSETS)"
    assert run(sys.executable, "-c", where, **outside).count(str(installed)) == 2

    consurv, example = installed / "bin/consurv", installed / "consurv_dashboard/assets/gbsg.csv"
    outcome = ("--time", "follow_up_days", "--event", "recurrence_or_death")
    run(consurv, "train", example, *outcome, "--repeats", "1", "--out", "gbsg", **outside)
    run(consurv, "export", "gbsg", "--out", "patients.csv", **outside)
    with (tmp_path / "patients.csv").open() as file:
        risks = [float(row["risk"]) for row in csv.DictReader(file)]
    assert len(risks) == 686 and 0 < min(risks) < max(risks) < 1
    assert "686 patients" in run(consurv, "list", **outside)
