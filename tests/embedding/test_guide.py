"""What explains a map: its shading and its named regions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import consurv
from consurv.embedding.named_regions import Trait, named_regions
from consurv.embedding.shading import shade
from consurv.outcome import Outcome
from consurv.present.maps import map_guide
from consurv.present.regions import region_account

SPOT = np.array([[7.0, 7.0]])


def simulated(patients, seed, planted=1.0, competing=1.0):
    """Rates of 0.3 and 0.2, times these factors around `SPOT`. Follow-up shortens with x."""
    random = np.random.default_rng(seed)
    xy = random.uniform(0, 10, (patients, 2))
    near = np.linalg.norm(xy - SPOT, axis=1) < 2
    rates = np.column_stack([xy[:, 0] / 15 + 0.1, 0.3 * planted**near, 0.2 * competing**near])
    onsets = random.exponential(1 / rates)
    return xy, Outcome.of(onsets.min(axis=1), onsets.argmin(axis=1))


def side_at(shading, xy):
    sides = np.sign((shading.risk - shading.cohort_risk) * shading.strength)
    return sides[np.searchsorted(shading.x, xy[:, 0]), np.searchsorted(shading.y, xy[:, 1])]


@pytest.mark.slow
def test_nine_in_ten_maps_of_noise_are_left_unshaded():
    assert sum(shade(*simulated(300, seed), 1.0).is_empty for seed in range(20)) >= 18


def test_a_planted_group_is_shaded_and_nothing_far_from_it():
    xy, outcome = simulated(500, 0, planted=5)
    shading = shade(xy, outcome, 1.0)
    assert side_at(shading, SPOT) == 1
    assert not (side_at(shading, xy[np.linalg.norm(xy - SPOT, axis=1) > 3.5]) == 1).any()


@pytest.mark.parametrize(("planted", "competing", "side"), [(4, 1, 1), (1, 15, -1)])
def test_the_shade_is_the_real_risk_under_censoring_and_competition(planted, competing, side):
    shading = shade(*simulated(30_000, 0, planted, competing), 1.0)
    rate, total = 0.3 * planted, 0.3 * planted + 0.2 * competing
    found = shading.risk[np.searchsorted(shading.x, 7), np.searchsorted(shading.y, 7)]
    assert found == pytest.approx(rate / total * (1 - np.exp(-total)), abs=0.04)
    assert side_at(shading, SPOT) == side


def test_noise_entered_four_times_is_not_shaded():
    (xy, outcome), rows = simulated(200, 1), np.arange(800) % 200
    assert not shade(xy[rows], outcome.take(rows), 1.0).is_empty
    assert shade(xy[rows], outcome.take(rows), 1.0, rows).is_empty


def test_regions_hold_everyone_once_and_are_named_by_what_most_share():
    random = np.random.default_rng(0)
    island = np.arange(600) % 6
    xy = np.column_stack([10 * island, 0 * island]) + random.normal(size=(600, 2))
    frame = pd.DataFrame(random.normal(size=(600, 300))).add_prefix("gene")
    frame["age"] = np.where(island == 5, random.uniform(70, 90, 600), random.uniform(40, 70, 600))
    frame["stage"] = pd.Categorical(np.where(island == 0, "I", "II"))
    frame["marker"] = np.where(island == 1, np.nan, random.normal(size=600))
    regions = named_regions(xy, frame, np.arange(600))
    assert [one.points.tolist() for one in regions] == [list(range(k, 600, 6)) for k in range(6)]
    assert regions[0].traits == (Trait("stage", "I"),)
    assert regions[1].traits == (Trait("marker", "(blank)"),)
    assert regions[3].traits == ()
    assert regions[5].traits == (Trait("age", cut=70),)
    assert named_regions(xy[:70], frame, np.arange(70)) == []


def test_a_study_s_cards_say_what_a_lasso_of_them_says(trained_study):
    guide = map_guide(trained_study)
    assert guide.risk_rises
    cards = [one for one in consurv.plots.embedding(trained_study).data if one.type == "treemap"]
    assert len(cards) == len(guide.regions) == 6
    for card, region in zip(cards, guide.regions, strict=True):
        account = region_account(trained_study, region.outline, "x")
        assert f"{len(account.rows)} patients" in card.text[0]
        assert region.detail in account.finding[1]

    drawn = trained_study.maps["ConSurv"]
    outcome = drawn.outcome.take(slice(None, None, -1))
    cohort, maps = (
        replace(trained_study.cohort, outcome=outcome),
        {"ConSurv": replace(drawn, outcome=outcome)},
    )
    blind = map_guide(replace(trained_study, cohort=cohort, maps=maps)).regions
    assert [(one.outline, one.name) for one in blind] == [
        (one.outline, one.name) for one in guide.regions
    ]


def test_python_colours_by_a_column_or_a_short_name(trained_study):
    assert consurv.plots.embedding(trained_study, "stage").layout.legend.title.text == "stage"
    bar = consurv.plots.embedding(trained_study, colour="risk").layout.coloraxis.colorbar
    assert bar.title.text == "Predicted risk at 5 years"
    with pytest.raises(consurv.InputError, match="age, stage"):
        consurv.plots.embedding(trained_study, "grade")
