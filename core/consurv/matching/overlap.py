"""Which rows of another file are patients of the study.

Each row is judged by itself, as in record linkage: a value that it shares with a patient counts
for the more the rarer it is, one that differs counts against, and a blank counts for nothing.
The study's own patients, who are all different people, show how much of that chance can give.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from consurv.cohort.records import Cohort
from consurv.outcome import Outcome

NOT_FOUND = -1
MOST_READ = 100  # columns: more are slow, and tell patients apart no better
MOST_COMPARED = 30
MOST_SEARCHED = 8
SAMPLE = 5000
# How often one patient's value differs between two files. Follow-up is updated far more often.
CORRECTED, FOLLOWED_UP = 0.05, 0.3


@dataclass(frozen=True, eq=False)
class _Values:
    """Codes, (patients, columns), that are equal where the values are. A blank is 0."""

    study: np.ndarray
    file: np.ndarray
    shared: np.ndarray  # like `study`: how many of the study's other patients have that value
    unseen: np.ndarray  # (columns,): as much for a value that none of them has
    changed: np.ndarray  # (columns,)

    def evidence(self, codes: np.ndarray, rows: np.ndarray, own: bool = False) -> np.ndarray:
        """The log likelihood ratio that `codes` are the study's `rows`, and not strangers'.

        `own` says that `codes` are of the study too, and so were counted in `shared`.
        """
        theirs = self.study[rows]
        chance = (np.maximum(self.shared[rows] - own, 0) + self.unseen) / len(self.study)
        weights = np.where(codes == theirs, -np.log(np.minimum(chance, 1)), np.log(self.changed))
        return np.sum(weights, axis=1, where=(codes > 0) & (theirs > 0))


def find_in_study(
    study: Cohort,
    predictors: pd.DataFrame,
    ids: np.ndarray | None = None,
    outcome: Outcome | None = None,
) -> np.ndarray:
    """For each row, that patient's row in the study, or `NOT_FOUND`.

    `outcome` is in the study's unit. Two hospitals may both number their patients 1, 2, 3, so an
    identifier counts only where the values bear it out.
    """
    values, size = _coded(study, predictors, outcome), len(study)
    if len(predictors) == size > 30 and np.array_equal(values.study, values.file):
        return np.arange(size)  # the study's own file is known by its order, if values repeat
    by_id = np.full(len(predictors), NOT_FOUND)
    if ids is not None and study.reading.choices.id is not None:
        by_id = _look_up(study.ids.astype(str), np.asarray(ids).astype(str))
    group = np.arange(size) if study.group is None else study.group
    found = _link(values, by_id, group)
    if not (linked := found != NOT_FOUND).any():
        return found
    # Those found show which columns changed between the files, and so what a difference means.
    mine, theirs = values.file[linked], values.study[found[linked]]
    known = (mine > 0) & (theirs > 0)
    changed = (np.sum(known & (mine != theirs), 0) + 10 * values.changed) / (known.sum(0) + 10)
    return _link(replace(values, changed=changed), by_id, group)


def _link(values: _Values, by_id: np.ndarray, group: np.ndarray) -> np.ndarray:
    """By identifier first, then by the values alone."""
    found, size, random = by_id.copy(), len(group), np.random.default_rng(0)
    named = np.flatnonzero(by_id != NOT_FOUND)
    one, other = random.integers(size, size=(2, SAMPLE))
    by_chance = values.evidence(values.study[one], other, own=True)[group[one] != group[other]]
    evidence = values.evidence(values.file[named], by_id[named])
    found[named[_odds(evidence, by_chance, candidates=1, prior=0.5) <= 1]] = NOT_FOUND
    if (left := found == NOT_FOUND).any():
        sample = random.permutation(size)[:SAMPLE]
        by_chance = _most_alike(values, values.study[sample], (group, sample))[1]
        by_value, evidence = _most_alike(values, values.file[left])
        likely = _odds(evidence, by_chance, candidates=size, prior=0.02) > 10
        found[left] = np.where(likely, by_value, NOT_FOUND)
    return found


def _coded(study: Cohort, predictors: pd.DataFrame, outcome: Outcome | None) -> _Values:
    """The outcome and the columns that tell patients apart best, in that order."""
    size = len(study)
    columns = [
        _codes(study.predictors[n], predictors[n]) for n in study.predictors.columns[:MOST_READ]
    ]
    columns.sort(key=lambda codes: (not codes[size:].any(), -np.unique(codes[:size]).size))
    changed = [CORRECTED] * len(columns)
    if outcome is not None:
        times = _codes(pd.Series(study.outcome.time), pd.Series(outcome.time))
        causes = np.minimum(np.r_[study.outcome.cause, outcome.cause], 2)
        columns, changed = [3 * times + causes, *columns], [FOLLOWED_UP, *changed]
    codes = np.column_stack(columns[:MOST_COMPARED]).astype(np.int32)
    shared = np.column_stack([np.bincount(own)[own] - 1 for own in codes[:size].T])
    unseen = np.mean((shared > 0) & (codes[:size] > 0), axis=0) + 1 / size
    return _Values(codes[:size], codes[size:], shared, unseen, np.array(changed[:MOST_COMPARED]))


def _codes(own: pd.Series, other: pd.Series) -> np.ndarray:
    # Single precision forgives the last digits that a spreadsheet or a change of unit loses.
    kind = np.float32 if own.dtype == float else object
    return pd.factorize(np.concatenate([own.to_numpy(kind), other.to_numpy(kind)]))[0] + 1


def _most_alike(
    values: _Values, codes: np.ndarray, own: tuple[np.ndarray, np.ndarray] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's likeliest patient of the study, and the evidence for them.

    Candidates agree on all the leading columns but for the first and one other. With `own`, the
    study's groups and the rows that `codes` are, nobody is a candidate for their own group.
    """
    searched = np.flatnonzero(values.file.any(axis=0))[:MOST_SEARCHED]
    mixers = np.random.default_rng(0).integers(2**63, size=len(searched), dtype=np.uint64)
    parts = [one[:, searched].astype(np.uint64) * mixers for one in (values.study, codes)]
    whole = [part.sum(axis=1) for part in parts]
    best, evidence = np.full(len(codes), NOT_FOUND), np.full(len(codes), -np.inf)
    others = range(1, len(searched))
    for skipped in [[], [0], *([j] for j in others), *([0, j] for j in others)]:
        if len(skipped) >= len(searched):
            continue
        known, wanted = (w - p[:, skipped].sum(axis=1) for w, p in zip(whole, parts, strict=True))
        rows = _look_up(known, wanted)
        if own:
            group, selves = own
            rows = np.where(group[rows] == group[selves], _look_up(known, wanted, "last"), rows)
            rows[group[rows] == group[selves]] = NOT_FOUND
        tried = np.flatnonzero((rows != NOT_FOUND) & (rows != best))
        found = values.evidence(codes[tried], rows[tried], own is not None)
        better = found > evidence[tried]
        best[tried[better]], evidence[tried[better]] = rows[tried[better]], found[better]
    return best, evidence


def _odds(evidence: np.ndarray, by_chance: np.ndarray, candidates: int, prior: float) -> np.ndarray:
    """That each pair is one person. How many of the pairs are is learnt from the other pairs."""
    # Related columns count the same evidence twice, so it is capped by how often chance gives it.
    as_high = len(by_chance) - np.searchsorted(np.sort(by_chance), evidence - 1e-6)
    ratio = np.exp(np.minimum(evidence, 200)) / candidates
    cap = np.where(as_high, len(by_chance) / np.maximum(as_high, 1), np.inf)
    # Among strangers the cap averages this much, not 1, and would make the share drift upwards.
    modest = np.minimum(ratio, cap / (1 + np.log1p(len(by_chance))))
    odds = np.ones(len(ratio))
    for _ in range(100):
        likely = odds * modest / (1 + odds * modest)
        share = (likely.sum() - likely + prior) / max(len(ratio), 1)
        odds = share / (1 - share)
    return odds * np.minimum(ratio, cap)


def _look_up(known: np.ndarray, wanted: np.ndarray, keep: str = "first") -> np.ndarray:
    rows = pd.Series(np.arange(len(known)), known)
    return (
        rows[~rows.index.duplicated(keep)].reindex(wanted, fill_value=NOT_FOUND).to_numpy(copy=True)
    )
