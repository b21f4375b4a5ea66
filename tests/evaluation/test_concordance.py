import numpy as np
import pytest
from pytest import approx

from consurv.evaluation.concordance import count_pairs, harrell_c
from consurv.outcome import Outcome


@pytest.mark.parametrize("seed", range(20))
def test_pairs_match_a_direct_count(seed):
    rng = np.random.default_rng(seed)
    time, risk, fold = (rng.integers(0, top, 60) for top in (8, 1 + seed * 4, 1 + seed % 3))
    event, weight = rng.random(60) < 0.6, rng.random(60)
    outlasted = (time[:, None] < time) | ((time[:, None] == time) & ~event)
    counted = event[:, None] & outlasted & (fold[:, None] == fold)
    credit = (1 + np.sign(risk[:, None] - risk)) / 2
    assert harrell_c(Outcome.of(time, event), risk, fold) == approx(credit[counted].mean())

    pairs, total = (
        count_pairs(Outcome.of(time, event), risk, fold, weight),
        counted * weight[:, None],
    )
    assert pairs.first_total == approx(total.sum(axis=1))
    assert pairs.second_total == approx(total.sum(axis=0))
    assert pairs.first_agreeing == approx((total * credit).sum(axis=1))
    assert pairs.second_agreeing == approx((total * credit).sum(axis=0))


def test_no_pairs_gives_nan():
    assert np.isnan(harrell_c(Outcome.of([1, 2], [0, 1]), [0.1, 0.2]))
    assert np.isnan(harrell_c(Outcome.of([], []), []))


def test_billions_of_pairs_do_not_overflow():
    time = np.arange(100_000.0)
    assert harrell_c(Outcome.of(time, time >= 0), -time) == 1
