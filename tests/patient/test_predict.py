import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import consurv
from consurv.study.store import save_study
from consurv.study.store.model_file import model_bytes
from consurv_dashboard.cli import main
from tests.explain.studies import clinical_study
from tests.simulate import clinical_cohort

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("predict")
    save_study(clinical_study(), folder / "study")
    (folder / "model.consurv").write_bytes(model_bytes(clinical_study().model()))
    return folder


@pytest.fixture
def predict(saved, tmp_path):
    def run(frame, *options, source="study"):
        """The table written, or the message of a refusal."""
        file, out = tmp_path / "new.csv", tmp_path / "risks.csv"
        frame.to_csv(file, index=False)
        out.unlink(missing_ok=True)
        arguments = ["predict", saved / source, file, "--out", out, *(options or ("--at", "60"))]
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        if result.exit_code:
            assert result.exit_code == 2 and not out.exists()
            return result.stderr
        return pd.read_csv(out, dtype={"flags": str}).fillna({"flags": ""})

    return run


@pytest.fixture
def new():
    return clinical_cohort(12, seed=1).drop(columns=["months", "death"])


def test_many_times_give_no_warning(new):
    risks = consurv.predict(clinical_study(), new, at=np.linspace(1, 60, 120).tolist())
    assert len(risks.filter(like="risk_").columns) == 120


def test_a_dictionary_is_one_patient(new):
    one = consurv.predict(clinical_study(), new.iloc[0].to_dict())
    pd.testing.assert_frame_equal(one, consurv.predict(clinical_study(), new[:1]))


def test_a_row_a_patient_in_order_with_times_as_typed(predict, new):
    risks = predict(new[new.columns[::-1]], "--at", "60", "--at", "12.50")
    assert list(risks) == ["id", "risk_60", "risk_12.50", "in_study", "flags"]
    assert list(risks["id"]) == list(new["id"]) and not risks["in_study"].any()
    models = clinical_study().model().estimators
    expected = np.mean([one.predict_survival_function(new, [60, 12.5]) for one in models], axis=0)
    np.testing.assert_allclose(risks[["risk_60", "risk_12.50"]], 1 - expected, atol=1e-6)


def test_python_gives_the_commands_table(predict, new):
    risks = consurv.predict(clinical_study(), new, at=[60, 12.5])
    written = predict(new, "--at", "60", "--at", "12.5")
    pd.testing.assert_frame_equal(risks, written, check_dtype=False)


def test_a_model_file_gives_the_same_risks(predict, new):
    from_file = predict(new, source="model.consurv")
    np.testing.assert_array_equal(from_file["risk_60"], predict(new)["risk_60"])
    assert from_file["in_study"].isna().all()


def test_patients_of_the_study_are_flagged_and_get_their_held_out_risk(predict, new):
    risks = predict(pd.concat([new[:2], clinical_cohort(1500)[[*new]].iloc[[9, 3]]]))
    assert list(risks["in_study"]) == [0, 0, 1, 1]
    assert list(risks["flags"].str.contains("was in the study")) == [False, False, True, True]
    held_out = clinical_study().held_out_risk()[[9, 3]]
    np.testing.assert_allclose(risks["risk_60"][2:], held_out, atol=1e-6)


def test_odd_values_are_flagged_on_their_row(predict, new):
    new.loc[1, "age"], new.loc[2, "stage"] = 170, "IV"
    risks = predict(new)
    assert "age is 170" in risks["flags"][1] and '"IV"' in risks["flags"][2]
    complete = new.drop([1, 2]).dropna().index
    assert (risks["flags"][complete] == "").all() and risks["risk_60"].notna().all()


def test_a_blank_that_matters_is_flagged_with_its_range_also_from_a_model_file(predict, new):
    new.loc[0, "stage"] = None
    by_stage = predict(new.iloc[[0] * 3].assign(stage=["I", "II", "III"]))["risk_60"]
    words = f"stage is unknown, and its plausible values give a risk of {by_stage.min():.0%} to "
    for source in ("study", "model.consurv"):
        flags = predict(new, source=source)["flags"]
        assert f"{words}{by_stage.max():.0%} by 5 years" in flags[0]
        assert "stage" not in "".join(flags[1:])


def test_columns_and_levels_under_other_names_are_asked_about_and_mapped(predict, new):
    other = new.rename(columns={"age": "years"}).replace({"treated": {"yes": "ja", "no": "nein"}})
    options = ["--at", "60", "--map", "age=years"]
    assert "--map-level" in predict(other, *options)
    levels = ["--map-level", "treated", "ja", "yes", "--map-level", "treated", "nein", "no"]
    pd.testing.assert_frame_equal(predict(other, *options, *levels), predict(new))


def test_a_time_may_come_with_its_unit(predict, new):
    risks = predict(new, "--at", "2 years", "--at", "24")
    np.testing.assert_array_equal(risks["risk_2 years"], risks["risk_24"])


@pytest.mark.parametrize("method", ["CoxPH", "Spline Cox"])
def test_cox_answers_from_the_whole_cohort_and_held_out_for_its_own(predict, new, method):
    study, own = clinical_study(), clinical_cohort(1500)[[*new]][:2]
    risks = predict(pd.concat([own, new]), "--at", "60", "--method", method, "--explain")
    held_out = study.held_out_risk(method=method)
    whole = study.model(method).whole.incidence(new, [60])[:, 0, 0]
    np.testing.assert_allclose(risks["risk_60"], [*held_out[:2], *whole], atol=1e-6)
    np.testing.assert_allclose(risks["baseline"], held_out.mean(), atol=1e-6)
    assert "holds ConSurv" in predict(new, "--at", "60", "--method", method, source="model.consurv")


def test_the_competing_risk_stands_beside_the_risk(competing_study):
    frame = competing_study.cohort.predictors[:5]
    risks = consurv.predict(competing_study, frame, at=[24, 60], explain=True)
    assert list(risks)[1:5] == ["risk_24", "competing_risk_24", "risk_60", "competing_risk_60"]
    fold = np.where(risks["in_study"], competing_study.fold[:5], -1)
    both = competing_study.model().incidence(frame, [60], fold)[..., 0]
    np.testing.assert_allclose(risks[["risk_60", "competing_risk_60"]], both, atol=1e-6)
    explained = risks["baseline"] + risks.filter(like="effect_").sum(axis=1)
    np.testing.assert_allclose(explained, risks["risk_24"], atol=1e-9)


def test_past_the_follow_up_is_a_blank_with_its_reason(predict, new):
    risks = predict(new, "--at", "60", "--at", "900")
    assert risks["risk_900"].isna().all() and risks["risk_60"].notna().all()
    assert risks["flags"].str.contains("past the longest follow-up").all()


def test_the_explanation_sums_to_the_risk_at_the_first_time(predict, new):
    risks = predict(new, "--at", "24", "--at", "60", "--explain")
    effects = risks.filter(like="effect_")
    assert list(effects) == ["effect_age", "effect_stage", "effect_treated", "effect_marker"]
    total = risks["baseline"] + effects.sum(axis=1)
    np.testing.assert_allclose(total, risks["risk_24"], rtol=0, atol=1e-12)


def test_refusals_name_the_cause(predict, new):
    assert '"stage"' in predict(new.drop(columns="stage"))
    assert '"age" holds text' in predict(new.assign(age="old"))
    for time in ("soon", "-1", "nan"):
        assert "is not a time" in predict(new, f"--at={time}")
    assert "study's folder" in predict(new, "--at", "60", "--explain", source="model.consurv")
