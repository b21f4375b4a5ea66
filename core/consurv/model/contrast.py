"""The settings of the contrastive term, apart from torch so that pages can show them at once."""

from dataclasses import dataclass

from consurv.errors import InputError

# Whose values are swapped into a positive view.
DONORS = {"similar": "a patient with a similar outcome", "random": "a random patient"}
PAPER_SWAP_SHARE = 0.3
RANGES = {
    "beta": (0, 100),
    "sigma": (0.001, 100),
    "margin": (0, 100),
    "swap_share": (0, 1),
    "temperature": (0.05, 100),
}


@dataclass(frozen=True)
class Contrast:
    """`sigma` and `margin` are shares of the 95th-percentile follow-up time."""

    beta: float = 0.3
    sigma: float = 0.25
    margin: float = 0.1
    swap_share: float = 0.9
    temperature: float = 0.5
    donor: str = "similar"

    def __post_init__(self) -> None:
        if self.donor not in DONORS:
            raise InputError(f"donor must be 'similar' or 'random', not {self.donor!r}.")
        for name, (low, high) in RANGES.items():
            value = getattr(self, name)
            if not low <= value <= high:
                raise InputError(f"{name} must be from {low} to {high}, not {value!r}.")
