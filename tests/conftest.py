import os

import pytest
from filelock import FileLock

import consurv
from tests.simulate import as_cohort, as_competing_cohort, clinical_cohort, competing_cohort


def pytest_collection_modifyitems(items):
    """Whatever needs a browser or a trained study is left out of the quick tier."""
    for item in items:
        if {"browser", "shared_folder"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True, scope="session")
def _keep_out_of_the_users_data_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONSURV_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """The same for every process of one run, so that each study is trained once."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


def trained_once(folder, cohort):
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            consurv.train(cohort(), horizon=60, repeats=1, progress=False).save(folder)
    return folder


@pytest.fixture(scope="session")
def trained_study_folder(shared_folder):
    """A study of `clinical_cohort(400)`, in months. Copy it before changing it."""
    return trained_once(shared_folder / "trained", lambda: as_cohort(clinical_cohort(400)))


@pytest.fixture(scope="session")
def trained_study(trained_study_folder):
    return consurv.load(trained_study_folder)


@pytest.fixture(scope="session")
def competing_study_folder(shared_folder):
    """The same, of `competing_cohort(400)`."""
    folder = shared_folder / "competing"
    return trained_once(folder, lambda: as_competing_cohort(competing_cohort(400)))


@pytest.fixture(scope="session")
def competing_study(competing_study_folder):
    return consurv.load(competing_study_folder)
