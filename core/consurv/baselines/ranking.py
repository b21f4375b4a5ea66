"""The pairwise ranking term of DeepHit, which DCS and the NLL + Rank ablation use too."""

import torch
from torch import Tensor

from consurv.model.batches import Batch
from consurv.model.losses import at_bin

BLOCK = 128
# An eighth of pycox's default on a full block: heavier weights lost in both C and IBS.
RANK_WEIGHT = 0.5 / BLOCK


def pair_penalties(
    risk: Tensor, bin: Tensor, time: Tensor, event: Tensor, sigma: float
) -> tuple[Tensor, Tensor]:
    """exp(-(F_i - F_j) / sigma) at i's bin where i's event comes before j's time, else 0.

    `risk` is F, (..., patients, bins). Returns the (..., i, j) penalties and which pairs count.
    """
    others = risk.mT.gather(-2, bin.unsqueeze(-1).expand(*bin.shape, bin.shape[-1]))
    comparable = (time.unsqueeze(-1) < time.unsqueeze(-2)) * event.unsqueeze(-1)
    return torch.exp((others - at_bin(risk, bin).unsqueeze(-1)) / sigma) * comparable, comparable


def ranking_loss(risk: Tensor, batch: Batch, sigma: float = 0.1) -> Tensor:
    """DeepHit's term (Lee et al., AAAI 2018): the penalties summed, over the number of patients."""
    penalties, _ = pair_penalties(*in_blocks(risk, batch.bin, batch.time, batch.event), sigma=sigma)
    return penalties.sum(-1).mean((-1, -2))


def in_blocks(
    risk: Tensor, bin: Tensor, time: Tensor, event: Tensor
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Split the patient axis into blocks, so that the number of pairs stays linear in patients."""
    blocks = -(-bin.shape[1] // BLOCK)
    size = bin.shape[1] // blocks

    def split(values: Tensor) -> Tensor:
        return values[:, : blocks * size].unflatten(1, (blocks, size))

    return split(risk), split(bin), split(time), split(event)
