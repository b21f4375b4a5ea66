import shutil

import pytest

import consurv
from tests.simulate import clinical_cohort

OUTCOME = {"time": "months", "event": "death"}
COMPETING = {"time": "months", "event": "status", "event_value": 1, "competing_value": 2}


@pytest.fixture(scope="package")
def second():
    return clinical_cohort(600, seed=1)


@pytest.fixture(scope="package")
def plain(trained_study, second):
    return consurv.validate(trained_study, second, **OUTCOME)


@pytest.fixture(scope="package")
def model_file(trained_study, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.consurv"
    consurv.export_model(trained_study, path)
    return path


@pytest.fixture
def copied(trained_study_folder, tmp_path):
    """The folder of a study that may be changed."""
    return shutil.copytree(trained_study_folder, tmp_path / "study")
