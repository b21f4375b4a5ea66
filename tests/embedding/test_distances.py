"""Distance in the embedding against difference in event time."""

from itertools import permutations

import numpy as np
import pytest
from scipy.stats import spearmanr

from consurv.embedding import distances
from consurv.embedding.distances import distance_by_time
from consurv.outcome import Outcome


def simulated(patients, signal, seed=0):
    random = np.random.default_rng(seed)
    time = random.exponential(size=patients)
    embedding = random.normal(size=(patients, 3))
    embedding[:, 0] += signal * time
    return embedding, Outcome.of(time, random.random(patients) < 0.7), np.arange(patients) % 5


def test_every_comparable_pair_within_a_fold_counts_once():
    embedding, outcome, fold = simulated(120, 2)
    time, event = outcome.time, outcome.event
    found = distance_by_time(embedding, outcome, fold)
    for trend, later_event in ((found.both_events, True), (found.one_censored, False)):
        pairs = [
            (time[j] - time[i], np.linalg.norm(embedding[i] - embedding[j]))
            for i, j in permutations(range(120), 2)
            if fold[i] == fold[j] and event[i] and time[i] < time[j] and event[j] == later_event
        ]
        assert trend.pairs == len(pairs)
        assert trend.correlation.value == pytest.approx(spearmanr(pairs).statistic)
        assert trend.distance[-1] > 1 > trend.distance[0]


@pytest.mark.parametrize("signal", [0, 1])
def test_the_interval_allows_for_patients_being_in_many_pairs(signal):
    truth = distance_by_time(*simulated(50_000, signal)).both_events.correlation.value
    found = [distance_by_time(*simulated(200, signal, s)).both_events for s in range(1, 151)]
    covered = np.mean([one.correlation.low <= truth <= one.correlation.high for one in found])
    assert 0.88 <= covered <= 0.99


def test_a_large_cohort_is_sampled():
    found = distance_by_time(*simulated(200_000, 0)).both_events
    assert 0.4 * distances.MOST_PAIRS < found.pairs <= distances.MOST_PAIRS
    assert found.distance == pytest.approx(1, abs=0.03)


def test_what_cannot_be_estimated_says_why():
    embedding, outcome, fold = simulated(100, 1)
    uncensored = distance_by_time(embedding, Outcome.of(outcome.time, np.ones(100)), fold)
    assert uncensored.one_censored.correlation.reason == "too few comparable pairs"
    identical = distance_by_time(0 * embedding, outcome, fold)
    assert "same distance" in identical.both_events.correlation.reason
