from dataclasses import replace

import pytest

import consurv


def test_a_format_1_model_is_trained_again_first(trained_study):
    for old in (
        replace(trained_study, trained_in_format=1),
        replace(trained_study.model(), origin=None),
    ):
        with pytest.raises(consurv.InputError, match="Train the study again"):
            consurv.calculator(old)


def test_a_form_of_hundreds_of_fields_is_refused(trained_study):
    model = trained_study.model()
    wide = replace(model.reading, predictors=model.reading.predictors * 51)
    with pytest.raises(consurv.InputError, match=r"up to 200\. This model has 204"):
        consurv.calculator(replace(model, reading=wide))


def test_the_file_names_its_method_and_no_patient(trained_study, tmp_path):
    page = consurv.calculator(trained_study, tmp_path / "c.html", method="CoxPH")
    assert page == (tmp_path / "c.html").read_text("utf-8") and "This CoxPH model" in page
    assert not any(name in page for name in ("simulated.csv", *trained_study.cohort.ids))
