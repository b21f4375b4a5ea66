"""The API as a notebook uses it."""

import pandas as pd
import plotly.graph_objects as go
import pytest

import consurv
from consurv.cohort.build import build_cohort
from consurv.cohort.records import Choices
from consurv.cohort.table import read_table
from consurv.study.records import Settings
from consurv.study.run import run_study
from consurv.study.store import load_study, save_study
from tests.simulate import clinical_cohort


def test_every_public_name_exists():
    assert all(getattr(consurv, name) for name in consurv.__all__)
    assert all(callable(getattr(consurv.plots, name)) for name in consurv.plots.__all__)


def test_a_question_names_the_keyword_in_python_and_the_option_in_a_terminal():
    frame = clinical_cohort(60).assign(death=["x", "y", "z"] * 20)
    with pytest.raises(consurv.Question, match="event_value=…") as asked:
        consurv.read_cohort(frame, time="months", event="death")
    assert "--" not in str(asked.value)
    assert "--event-value" in asked.value.for_terminal


def test_training_refuses_what_is_no_cohort_or_no_setting():
    frame = clinical_cohort(60)
    with pytest.raises(consurv.InputError, match="read_cohort"):
        consurv.train(frame)
    with pytest.raises(consurv.InputError, match="no setting 'horison'"):
        consurv.train(consurv.read_cohort(frame, time="months", event="death"), horison=3)


@pytest.mark.slow
def test_a_frame_becomes_a_study_plots_predictions_a_validation_and_a_report(tmp_path, capsys):
    frame = clinical_cohort(150).rename(columns={"age": "<b>age</b>"})
    other = clinical_cohort(200, seed=1).rename(columns={"age": "<b>age</b>"})
    cohort = consurv.read_cohort(frame, time="months", event="death")
    consurv.train(cohort, horizon=36, repeats=1).save(str(tmp_path / "study"))
    assert "Training ConSurv" in capsys.readouterr().err
    study = consurv.load(str(tmp_path / "study"))

    risks = consurv.predict(study, other, at=[12, 36])
    assert isinstance(risks, pd.DataFrame)
    assert (risks["risk_12"] < risks["risk_36"]).all()
    validation = consurv.validate(study, consurv.read_cohort(other, time="months", event="death"))
    for result in (cohort, study, study.model(), validation):
        assert len(repr(result)) < 2500
        assert result._repr_html_().startswith("<table")
        assert "<b>" not in result._repr_html_()
    plots = consurv.plots
    figures = plots.embedding(study), plots.subgroups(study, by="stage")
    assert all(isinstance(one, go.Figure) for one in (*figures, plots.patient(study, "P0-00001")))
    consurv.report(study, str(tmp_path / "report.html"))
    assert "3 years" in (tmp_path / "report.html").read_text()


@pytest.mark.slow
def test_the_steps_behind_the_api_work_as_documented(tmp_path):
    clinical_cohort(100).to_csv(tmp_path / "cohort.csv", index=False)
    cohort = build_cohort(
        read_table(tmp_path / "cohort.csv"), Choices(time="months", event="death")
    )
    save_study(run_study(cohort, Settings(seed=0, repeats=1)), tmp_path / "study")
    study = load_study(tmp_path / "study")
    assert "ConSurv" in study.comparison.discrimination.sentence
    assert study.held_out_risk().shape == study.maps["ConSurv"].xy[:, 0].shape == (100,)
