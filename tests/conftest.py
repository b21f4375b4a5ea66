import pytest


@pytest.fixture(autouse=True, scope="session")
def _keep_out_of_the_users_data_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONSURV_HOME", str(tmp_path_factory.mktemp("home")))
        yield
