"""The baseline that makes expected events equal those observed, in every bin."""

import torch
from torch import Tensor

from consurv.model.batches import Batch
from consurv.model.losses import any_cause, exposure

CHUNK_ROWS = 65_536


def fit_life_table(patients: Batch, effects: Tensor, functions: Tensor) -> Tensor:
    """Each cause's baseline logit in each bin, (causes, bins), beside the patients' own logits.

    Those are `effects` (patients, causes, functions) times `functions` (functions, bins).
    """
    causes, bins = effects.shape[1], functions.shape[1]
    cells = torch.bincount(patients.cause * bins + patients.bin, minlength=(causes + 1) * bins)
    # A trace of an event, and of none, keeps every bin finite.
    events, trace = cells.view(-1, bins)[1:], 0.05
    parts = list(zip(effects.split(CHUNK_ROWS), patients.lived.split(CHUNK_ROWS), strict=True))
    at_risk = sum(exposure(lived, bins).sum(0) for _, lived in parts)
    baseline = start = ((events + trace) / (at_risk - events.sum(0) + trace)).log()
    for _ in range(12):
        slope, curvature = events - trace * (baseline - start), torch.full_like(start, trace)
        for own, lived in parts:
            logits = own @ functions + baseline
            chance = any_cause(logits).sigmoid().unsqueeze(-2)
            chance = chance if causes == 1 else chance * logits.softmax(-2)
            expected = chance * exposure(lived, bins).unsqueeze(-2)
            slope, curvature = slope - expected.sum(0), curvature + (expected * (1 - chance)).sum(0)
        # The causes step as if alone, so together they could overshoot.
        step = (slope / curvature).clamp(-1.5, 1.5) * (1 if causes == 1 else 0.9)
        baseline = baseline + step
        if step.abs().max() < 0.05:
            break
    return baseline
