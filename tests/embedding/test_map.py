import numpy as np
import pytest
from lifelines import KaplanMeierFitter
from lifelines.utils import concordance_index
from scipy.spatial.distance import cdist
from scipy.stats import ortho_group

from consurv.embedding import patient_map
from consurv.embedding.alignment import align, project
from consurv.embedding.framing import framed, opening_view, rises_to_the_right
from consurv.embedding.neighbours import nearest_unrelated, neighbour_concordance, permutation
from consurv.outcome import Outcome

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.normal(size=(300, 2))
TIME = RANDOM.exponential(np.exp(-POINTS[:, 0]))
EVENT = (RANDOM.random(300) < 0.7) & (TIME.max() > TIME)
OUTCOME = Outcome.of(TIME, EVENT)


def test_rotated_shifted_and_scaled_copies_are_brought_together():
    base = RANDOM.normal(size=(200, 20)) * 0.8 ** np.arange(20)
    copies = [(k + 1) * base @ ortho_group.rvs(20, random_state=k) + k for k in range(5)]
    aligned = [project(copy, frame) for copy, frame in zip(copies, align(copies), strict=True)]
    assert np.mean(aligned[0] ** 2) == pytest.approx(1, rel=1e-4)
    for other in aligned[1:]:
        np.testing.assert_allclose(other, aligned[0], atol=1e-3)


def test_neighbour_concordance_matches_its_definition():
    others = cdist(POINTS, POINTS).argsort(axis=1)[:, 1:31]
    hazard = -np.log(KaplanMeierFitter().fit(TIME, EVENT).predict(TIME).to_numpy())
    score = EVENT[others].sum(axis=1) / hazard[others].sum(axis=1)
    result = neighbour_concordance(POINTS, OUTCOME, seed=0)
    assert result.value == pytest.approx(concordance_index(TIME, -score, EVENT), abs=1e-3)
    assert result.is_pattern


def test_no_pattern_is_claimed_for_unrelated_points():
    assert not neighbour_concordance(POINTS[::-1], OUTCOME, seed=0).is_pattern


@pytest.mark.slow
def test_identical_patients_in_a_file_sorted_by_outcome_show_no_pattern():
    drawn = patient_map.draw_map(
        np.zeros((300, 16)), np.empty(0), Outcome.of(np.sort(TIME), EVENT), seed=0
    )
    assert np.isfinite(drawn.xy).all()
    assert drawn.concordance.value < 0.56


@pytest.mark.slow
def test_a_large_cohort_draws_a_sample_and_places_the_rest_in_their_cluster(monkeypatch):
    monkeypatch.setattr(patient_map, "MOST_DRAWN", 250)
    monkeypatch.setattr(patient_map, "MOST_LAID_OUT", 150)
    cluster = np.arange(300) % 2
    points = POINTS + 50 * cluster[:, None]
    drawn = patient_map.draw_map(points, np.empty(0), OUTCOME, seed=0)
    assert len(drawn.rows) == len(drawn.xy) == 250
    np.testing.assert_array_equal(drawn.outcome.time, TIME[drawn.rows])
    centres = [drawn.xy[cluster[drawn.rows] == k].mean(axis=0) for k in (0, 1)]
    np.testing.assert_array_equal(cdist(drawn.xy, centres).argmin(axis=1), cluster[drawn.rows])
    np.testing.assert_array_equal(cdist(drawn.place(points), centres).argmin(axis=1), cluster)


@pytest.mark.parametrize("size", [2, 7, 100])
def test_members_of_a_group_are_not_each_other_s_neighbours(size):
    group = POINTS[:, 0].argsort().argsort() // size
    apart = np.where(group == group[:, None], np.inf, cdist(POINTS, POINTS))
    assert (nearest_unrelated(POINTS, 30, group) == apart.argsort(axis=1)[:, :30]).all()


def test_a_group_moves_as_one_in_a_permutation():
    random = np.random.default_rng(0)
    group = random.integers(100, size=300)
    order = permutation(300, random, group)
    assert sorted(order) == list(range(300))
    assert len(set(zip(group, group[order], strict=True))) == len(set(group))
    assert (group[order] != group).mean() > 0.7


def test_noise_entered_three_times_shows_no_pattern():
    rows = np.arange(900) % 300
    copies = POINTS[::-1][rows], OUTCOME.take(rows)
    assert neighbour_concordance(*copies, seed=0).is_pattern
    assert not neighbour_concordance(*copies, seed=0, group=rows).is_pattern


@pytest.mark.parametrize("angle", [0, 1, 2.5, 4])
def test_risk_rises_to_the_right_and_outliers_are_drawn_in(angle):
    xy = np.vstack([2 * POINTS, [[80, 5], [-40, 90], [-41, 90]]])
    risk = np.r_[POINTS @ [np.cos(angle), np.sin(angle)], 0, 0, 0]
    turned = framed(xy, risk)
    assert np.corrcoef(turned[:, 0], risk)[0, 1] > 0.95
    assert rises_to_the_right(turned, risk)
    assert not rises_to_the_right(turned[:, ::-1], risk)
    assert (np.ptp(turned[:300], axis=0) > 0.8 * np.ptp(turned, axis=0)).all()
    assert opening_view(turned).holds(turned).all()


def test_a_stored_map_opens_on_its_bulk_and_on_whoever_is_marked():
    xy = np.vstack([POINTS, [[80, 5], [-40, 90]]])
    assert opening_view(xy).holds(xy).tolist() == [True] * 300 + [False] * 2
    assert opening_view(xy, xy[300:]).holds(xy).all()
