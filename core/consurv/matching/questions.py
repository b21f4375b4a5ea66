"""The question that stops a file whose values mean nothing to the model."""

import shlex

import pandas as pd

from consurv.cohort.predictor import Predictor
from consurv.matching.bands import bands_for
from consurv.questions import Question
from consurv.words import listed, quoted


class UnseenValues(Question):
    """Most patients have `values` of `predictor` that are none of its levels."""

    def __init__(self, predictor: Predictor, values: list[str], unseen: int, known: int) -> None:
        self.predictor, self.values = predictor, values
        super().__init__(
            f"For {unseen:,} of {known:,} patients, {quoted(predictor.name)} has a value that the "
            f"model never saw, such as {listed(map(quoted, values[:3]))}, and so would tell it "
            f"nothing. Its levels are {listed(map(quoted, predictor.levels))}. Which level does "
            "each value stand for?",
            "map_level",
        )

    def _message(self, how: str) -> str:
        name, bands = self.predictor.name, bands_for(self.predictor.levels, pd.Index(self.values))
        example = {band: level for level, band in bands.items()} or {self.values[0]: "LEVEL"}
        if how == self.option:
            mapped = " ".join(shlex.join([how, name, *pair]) for pair in example.items())
            accepted = shlex.join(["--accept-unseen", name])
        else:
            mapped, accepted = f"map_level={ {name: example}!r}", f"accept_unseen={name!r}"
        return f"{self.prompt} Answer with {mapped}; or, if these values are new, with {accepted}."
