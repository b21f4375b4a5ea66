"""Patients who must stay together: those of one group, and those who are copies of one another."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import pdtrc

from consurv.cohort.numerals import is_text
from consurv.outcome import Outcome
from consurv.words import counted, quoted

_MANY_VALUES = 10
_MOST_COLUMNS = 200  # rows that are identical in this many are identical enough
_MOST_WEIGHED = 60
_MOST_TRIED = 10
_SAMPLE = 2000


def find_groups(
    column: pd.Series | None, predictors: pd.DataFrame, outcome: Outcome
) -> tuple[np.ndarray | None, list[str]]:
    """Each patient's group, or None if all stand alone; and the notes that say so."""
    size, notes = len(outcome), []
    links = [] if column is None else [pd.factorize(column)[0]]
    named = _joined(links, size)
    if column is not None:
        notes.append(
            f"Patients with the same {quoted(str(column.name))} stay together: "
            f"{counted(named.max() + 1, 'group')}."
        )
    first = predictors.iloc[:, :_MOST_COLUMNS]
    columns = [(c.cat.codes.where(c.notna()) if is_text(c) else c) for _, c in first.items()]
    values = np.array([*columns, outcome.time, outcome.cause], float)
    codes = np.array([pd.factorize(one)[0] for one in values])
    many = np.flatnonzero(codes[:-2].max(axis=1, initial=0) >= _MANY_VALUES - 1)
    # Two eyes share their measurements, and a patient who was entered twice shares everything.
    links += [_copies(values[many], codes[many]), _copies(values, codes)]
    links.append(_partial_copies(values[many], codes[many], outcome.time))
    group = _joined(links, size)
    if group.max() < named.max():
        merged = pd.Series(named).groupby(group).transform("nunique").to_numpy() > 1
        notes.append(
            f"{counted(int(merged.sum()), 'row')} match another more closely than chance "
            "explains. They count as separate patients, but stay together whenever patients are "
            "held out or resampled. If they repeat a patient, remove the repeats."
        )
    return (group if group.max() + 1 < size else None), notes


def _joined(links: list[np.ndarray], size: int) -> np.ndarray:
    """Codes from 0 that are equal wherever one of the `links` is. There, -1 links to nobody."""
    if not links:
        return np.arange(size)
    rows = [np.flatnonzero(codes >= 0) for codes in links]
    hubs = [
        (i + 1) * size + codes[own] for i, (codes, own) in enumerate(zip(links, rows, strict=True))
    ]
    ends = np.concatenate(rows), np.concatenate(hubs)
    graph = coo_array((np.ones(len(ends[0])), ends), shape=((len(links) + 1) * size,) * 2)
    return pd.factorize(connected_components(graph, directed=False)[1][:size])[0]


def _kinds(codes: np.ndarray) -> np.ndarray:
    """A code for each different row of (columns, patients)."""
    size = codes.shape[1]
    kind = np.zeros(size, int)
    for column in codes:
        kind = pd.factorize(kind * (size + 1) + column + 1)[0]
        if kind.max() + 1 == size:
            break
    return kind


def _partial_copies(values: np.ndarray, codes: np.ndarray, time: np.ndarray) -> np.ndarray:
    """Copies in most columns, beside a few that belong to the row, such as an eye's pressure.

    Rows that agree in three neighbouring columns show which others they share. Strangers can agree
    in a score and its parts, so most must share their time as well.
    """
    size = codes.shape[1]
    for start in range(min(len(codes) - 2, _MOST_TRIED)):
        kind = _kinds(codes[start : start + 3])
        lead = np.unique(kind, return_index=True)[1][kind]
        rows = np.flatnonzero((lead != np.arange(size)) & (codes[start] >= 0))[:_SAMPLE]
        if len(rows) < 10 or np.mean(time[rows] == time[lead[rows]]) <= 0.5:
            continue
        shared = (codes[:, rows] == codes[:, lead[rows]]).mean(axis=1) > 0.9
        if max(2, len(codes) / 2) < shared.sum() < len(codes):
            found = _copies(values[shared], codes[shared])
            if 0 < (found >= 0).sum() <= 10 * len(np.unique(found)):  # not a hospital's values
                return found
            break  # further tries would find a score beside the measurements that make it
    return np.full(size, -1)


def _copies(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """A code for the rows that are identical beyond chance, and -1 for the others.

    Both arrays are (columns, patients).
    """
    size = codes.shape[1]
    nobody, kind = np.full(size, -1), _kinds(codes)
    if kind.max() + 1 == size:
        return nobody
    richest = np.argsort(-codes.max(axis=1), kind="stable")[:_MOST_WEIGHED]
    expected = _chance_copies(values[richest], codes[richest], kind)
    unlikely = expected < 0.5
    copied = unlikely & (np.bincount(kind)[kind] > 1)
    found, by_chance = copied.sum() / 2, expected[unlikely].sum() / 2
    if not found or found < 5 * by_chance or pdtrc(found - 1, by_chance) > 1e-3:
        return nobody
    # Values that belong to a hospital or a district make a few large groups, and no copies.
    few = len(np.unique(kind[copied])) < 20 and copied.sum() > 10 * len(np.unique(kind[copied]))
    return nobody if few else np.where(copied, kind, -1)


def _chance_copies(values: np.ndarray, codes: np.ndarray, kind: np.ndarray) -> np.ndarray:
    """For each row, how many others chance would make identical to it: the larger of two counts.

    One multiplies the shares of its values. The other counts the rows that miss it by one column,
    which holds however the rest depend on one another, as a district's or imputed values do.
    """
    distinct = np.unique(kind, return_index=True)[1]
    ranks = pd.DataFrame(values[:, distinct[:_SAMPLE]].T).rank(pct=True).fillna(0.5)
    related = ranks.corr().fillna(0).to_numpy() + 1e-6 * np.eye(len(codes))
    unexplained = np.diag(np.linalg.cholesky(related)) ** 2  # by the columns before it
    salts = np.random.default_rng(0).integers(2**62, size=(len(codes), 1))
    terms = codes[:, distinct] * salts
    whole = terms.sum(axis=0)
    by_shares, by_misses = np.full(len(distinct), float(len(distinct))), np.zeros(len(distinct))
    for column, term, new in zip(codes[:, distinct], terms, unexplained, strict=True):
        share = np.where(column >= 0, np.bincount(column + 1)[column + 1] / len(distinct), 1)
        # Few values often go together.
        by_shares *= share ** (new if column.max() >= _MANY_VALUES - 1 else new / 2)
        rest = pd.factorize(whole - term)[0]
        odds = share / np.maximum(1 - share, share)
        by_misses = np.maximum(by_misses, (np.bincount(rest)[rest] - 1) * odds)
    return np.maximum(by_shares, by_misses)[kind]
