"""Each loss against a calculation written out by hand."""

from math import exp, log

import pytest
import torch

from consurv.model.losses import contrastive_loss, hazard_nll, outcome_weights, similar_outcome


def test_likelihood_of_an_event_and_a_censoring():
    hazards = torch.tensor([[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]])
    # The first dies in the second bin. The other is censored a quarter into the third.
    loss = hazard_nll(
        hazards.logit()[:, None],
        torch.tensor([1, 2]),
        torch.tensor([2.0, 2.25]),
        torch.tensor([1, 0]),
    )
    assert loss.item() == pytest.approx(-(log(0.9 * 0.2) + log(0.6 * 0.5 * 0.4**0.25)) / 2)


def test_likelihood_of_a_competing_event():
    chances = torch.tensor([[[0.1, 0.2], [0.3, 0.1]]])
    logits = (chances / (1 - chances.sum(1))).log()
    loss = hazard_nll(logits, torch.tensor([1]), torch.tensor([2.0]), torch.tensor([2]))
    assert loss.item() == pytest.approx(-log(0.6 * 0.1))


def test_events_of_two_causes_differ_even_at_one_time():
    weights = outcome_weights(torch.ones(4), torch.tensor([1, 2, 2, 0]), sigma=1, margin=0.1)
    assert weights.tolist() == [[0, 1, 1, 0], [1, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]]


def test_weights_count_only_pairs_whose_outcomes_surely_differ():
    time = torch.tensor([1.0, 3.0, 1.2, 4.0, 0.5])
    event = torch.tensor([1.0, 1.0, 0.0, 0.0, 0.0])
    expected = torch.zeros(5, 5)
    # Two events; and each event against the censoring at 4. The censoring at 1.2 is inside
    # the margin of the first event, and the one at 0.5 comes before both.
    for i, j, gap in [(0, 1, 2), (0, 3, 3), (1, 3, 1)]:
        expected[i, j] = expected[j, i] = 1 - exp(-gap / 2)
    torch.testing.assert_close(outcome_weights(time, event, sigma=2, margin=0.5), expected)


def test_the_margin_does_not_apply_between_two_events():
    weights = outcome_weights(torch.tensor([1.0, 1.1]), torch.ones(2), sigma=1, margin=0.5)
    assert weights[0, 1].item() == pytest.approx(1 - exp(-0.1), rel=1e-5)


def test_contrastive_loss_reweights_negatives_and_skips_an_anchor_without_any():
    anchor = torch.tensor([[2.0, 0.0], [0.0, 1.0], [-1.0, 0.0]])
    view = torch.tensor([[3.0, 4.0], [0.0, 5.0], [-1.0, 0.0]])
    weights = torch.tensor([[0.0, 0.2, 0.6], [0.5, 0.0, 0.0], [0.0, 0.0, 0.0]])
    # Cosines over a temperature of 0.5. Weights over their mean: (0.5, 1.5) and (2, 0).
    first = -log(exp(1.2) / (exp(1.2) + 0.5 * exp(0) + 1.5 * exp(-2)))
    second = -log(exp(2) / (exp(2) + 2 * exp(1.6)))
    loss = contrastive_loss(anchor, view, weights, temperature=0.5)
    assert loss.item() == pytest.approx((first + second + 0) / 3)


def test_members_on_a_leading_axis_do_not_mix():
    generator = torch.Generator().manual_seed(0)
    anchor, view = torch.randn(2, 3, 8, 4, generator=generator)
    time = torch.rand(3, 8, generator=generator)
    event = (torch.rand(3, 8, generator=generator) < 0.6).float()

    def loss(at):
        weights = outcome_weights(time[at], event[at], 0.3, 0.1)
        return contrastive_loss(anchor[at], view[at], weights, 0.5)

    torch.testing.assert_close(loss(slice(None)), torch.stack([loss(m) for m in range(3)]))


def test_patients_are_paired_with_the_nearest_outcome():
    time = torch.tensor([[0.9, 0.1, 0.15, 0.2, 0.8], [0.5, 0.4, 0.3, 0.2, 0.1]])
    event = torch.tensor([[1.0, 1, 0, 1, 0], [1, 1, 1, 1, 1]])
    assert similar_outcome(time, event).tolist() == [[2, 3, 0, 1, 4], [0, 2, 1, 4, 3]]
