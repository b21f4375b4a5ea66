import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from consurv.model.columns import KNOT_SHARES
from consurv.model.components import leading_axes
from consurv.model.learning import learn_features
from consurv.model.rounding import knots_at
from consurv.model.timegrid import bin_edges, incidence_at, locate
from consurv.outcome import Outcome
from tests.simulate import predictors_and_outcome

X, Y = predictors_and_outcome(300)
OUTCOME = Outcome.of_target(Y)


def inputs_of(features, name):
    names = [column.name for column in features.columns]
    return np.r_[features.source == names.index(name), np.zeros(features.additive, bool)]


def test_an_unseen_level_and_a_first_blank_are_the_cohort_average():
    features = learn_features(X, OUTCOME, "rank")
    row = features.transform(X[:1].assign(stage="IV", age=np.nan))[0]
    assert not row[inputs_of(features, "stage") | inputs_of(features, "age")].any()
    np.testing.assert_allclose(features.transform(X)[:, :-1].mean(axis=0), 0, atol=1e-5)


def test_a_blank_is_told_from_a_value_where_training_had_blanks():
    features = learn_features(X, OUTCOME, "linear")
    rows = features.transform(X[:2].assign(marker=[np.nan, X["marker"].mean()]))
    assert np.abs(np.diff(rows[:, inputs_of(features, "marker")], axis=0)).max() > 1


def test_codes_match_whether_they_come_as_integers_floats_or_text():
    frame = pd.DataFrame({"site": pd.Categorical(np.arange(300) % 3)})
    features = learn_features(frame, OUTCOME, "rank")
    expected = features.transform(frame[:3])
    for codes in ([0.0, 1.0, 2.0], ["0", "1", " 2"]):
        np.testing.assert_array_equal(features.transform(pd.DataFrame({"site": codes})), expected)


def test_nullable_and_constant_columns_are_taken():
    frame = X.convert_dtypes().assign(constant=7, empty=np.nan, flag=X["age"] > 60)
    for basis in ("linear", "spline", "rank"):
        assert np.isfinite(learn_features(frame, OUTCOME, basis).transform(frame)).all()


def test_true_and_false_count_whether_they_come_as_text_or_with_blanks():
    old = X["age"] > 60
    for column in (old.astype(str), old.astype(object).mask(X.index == 0)):
        frame = pd.DataFrame({"old": column})
        additive = learn_features(frame, OUTCOME, "rank").transform(frame)[:, -1]
        assert additive[old].mean() > additive[~old].mean() + 0.5


def test_a_spline_is_straight_beyond_its_outer_knots():
    features = learn_features(X[["age"]], OUTCOME, "spline")
    beyond = features.transform(pd.DataFrame({"age": [100.0, 110.0, 120.0]}))
    assert beyond.shape == (3, 3)
    np.testing.assert_allclose(np.diff(beyond, 2, axis=0), 0, atol=1e-4)


def test_a_strong_column_is_not_drowned_among_genes():
    genes = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 1000))).add_prefix("gene")
    features = learn_features(genes.assign(age=X["age"]), OUTCOME, "rank")
    assert len(features.center) < 100
    additive = features.transform(genes.assign(age=X["age"]))[:, -1]
    assert np.corrcoef(additive, X["age"])[0, 1] > 0.9


def test_the_hazard_is_constant_inside_a_bin():
    risk = incidence_at(np.array([0.0, 2, 6]), np.array([[[0.2, 0.8]]]), np.array([0, 1, 2, 3, 9]))
    np.testing.assert_allclose(-np.log1p(-risk[0, 0]), [0, 0.1, 0.2, 0.4, 1.0], atol=1e-12)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(0, 500), min_size=2).filter(any), st.floats(1e-3, 1e3))
def test_a_change_of_unit_moves_nobody_to_another_bin(times, factor):
    time, event = np.array(times, float), np.ones(len(times), int)
    bins, _ = locate(bin_edges(Outcome.of(time, event), 8), time)
    rescaled, _ = locate(bin_edges(Outcome.of(time * factor, event), 8), time * factor)
    np.testing.assert_array_equal(bins, rescaled)


def test_components_of_unrelated_columns_are_shrunk():
    random = np.random.default_rng(0)
    noise = random.normal(size=(200, 5000))
    related = noise + random.normal(size=(200, 1))
    spreads = [(x @ leading_axes(x, True)).std(axis=0).max(initial=0) for x in (noise, related)]
    assert spreads[0] < 0.1 and spreads[1] > 1


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(1, 400), st.floats(1e-6, 1e6), st.floats(-10, 10))
def test_knots_span_the_values_and_are_none_of_them(patients, size, shift):
    values = np.sort(size * (np.random.default_rng(patients).lognormal(size=patients) + shift))
    knots = knots_at(values, KNOT_SHARES)
    assert knots[0] <= values[0] and (knots[-1] >= values[-1] or patients == 1)
    assert not np.isin(knots, values).any()
