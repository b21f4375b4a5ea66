"""Patients who must stay together: those of one group, and those who are copies of one another."""

from collections.abc import Sequence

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
_TIME, _CAUSE = -2, -1  # in `values`, which is (columns, patients) throughout
_MIX = np.uint64(0x9E3779B97F4A7C15)

type Rows = np.ndarray | slice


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
    many = [i for i, one in enumerate(values[:-2]) if _many_valued(one)]
    # Two eyes share their measurements, and a patient who was entered twice shares everything.
    links += [_copies(values, many), _copies(values, range(len(values)))]
    links += [_partial_copies(values, many), _copies_with_outcome(values, many)]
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
    if not (links := [codes for codes in links if codes.max() >= 0]):
        return np.arange(size)
    rows = [np.flatnonzero(codes >= 0) for codes in links]
    hubs = [
        (i + 1) * size + codes[own] for i, (codes, own) in enumerate(zip(links, rows, strict=True))
    ]
    ends = np.concatenate(rows), np.concatenate(hubs)
    graph = coo_array((np.ones(len(ends[0])), ends), shape=((len(links) + 1) * size,) * 2)
    return pd.factorize(connected_components(graph, directed=False)[1][:size])[0]


def _many_valued(values: np.ndarray) -> bool:
    return any(pd.Series(part).nunique() >= _MANY_VALUES for part in (values[:100], values))


def _hashed(values: np.ndarray, columns: Sequence[int], rows: Rows = slice(None)) -> np.ndarray:
    """A number for each row that is equal where these `columns` are."""
    hashed = np.zeros(len(values[0, rows]), np.uint64)
    for column in columns:
        hashed ^= np.fmax(values[column, rows] + 0.0, -np.inf).view(np.uint64)  # one 0, one blank
        hashed ^= hashed >> 32
        hashed *= _MIX
    return hashed


def _matches(
    values: np.ndarray, columns: Sequence[int], rows: Rows = slice(None)
) -> tuple[np.ndarray, np.ndarray]:
    """Some pairs among the `rows` that agree in these columns, the first of which is filled."""
    hashed = _hashed(values, columns, rows)
    ordered = np.sort(hashed)
    repeated = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])[:_SAMPLE]
    if not len(repeated):
        return np.empty(0, int), np.empty(0, int)
    among = np.flatnonzero(pd.Series(hashed).isin(repeated) & ~np.isnan(values[columns[0], rows]))
    _, first, kind = np.unique(hashed[among], return_index=True, return_inverse=True)
    among = np.arange(values.shape[1])[rows][among]
    lead = among[first][kind]
    return among[among != lead][:_SAMPLE], lead[among != lead][:_SAMPLE]


def _agreement(values: np.ndarray, rows: np.ndarray, lead: np.ndarray) -> np.ndarray:
    """For each column, the share of the pairs that agree in it."""
    one, other = values[:, rows], values[:, lead]
    return ((one == other) | (np.isnan(one) & np.isnan(other))).mean(axis=1)


def _partial_copies(values: np.ndarray, many: list[int]) -> np.ndarray:
    """Copies in most columns, beside a few that belong to the row, such as an eye's pressure.

    Rows that agree in three neighbouring columns show which others they share. Strangers can agree
    in a score and its parts, so most must share their time as well.
    """
    for start in range(min(len(many) - 2, _MOST_TRIED)):
        rows, lead = _matches(values, many[start : start + 3])
        if len(rows) < 10 or (agreed := _agreement(values, rows, lead))[_TIME] <= 0.5:
            continue
        shared = [column for column in many if agreed[column] > 0.9]
        if max(2, len(many) / 2) < len(shared) < len(many):
            return _few_each(_copies(values, shared))
    return np.full(values.shape[1], -1)


def _copies_with_outcome(values: np.ndarray, many: list[int]) -> np.ndarray:
    """Rows that share an outcome and the patient's own columns, as the slides of one tumour do.

    Those with an event show which columns these are: the censored may share a time by design.
    """
    ended = np.flatnonzero(values[_CAUSE] > 0)
    # Of a large cohort, those with some of the times: copies are drawn together.
    ended = ended[(_hashed(values, [_TIME], ended) >> 32) % (len(ended) // (10 * _SAMPLE) + 1) == 0]
    for width in (2, 1):
        for start in range(min(len(many) - width + 1, _MOST_TRIED)):
            rows, lead = _matches(values, [*many[start : start + width], _TIME], ended)
            if len(rows) < max(10, 0.05 * min(len(ended), _SAMPLE)):
                continue
            strangers = _agreement(values, rows, np.random.default_rng(0).permutation(lead))
            shared = (_agreement(values, rows, lead) > 0.9) & (strangers < 0.8)
            if shared[:_TIME].sum() > 2:
                return _few_each(_copies(values, [*np.flatnonzero(shared[:_CAUSE]), _CAUSE]))
    return np.full(values.shape[1], -1)


def _few_each(found: np.ndarray) -> np.ndarray:
    """The copies, unless they come in crowds, as a hospital's values do."""
    return found if (found >= 0).sum() <= 10 * len(np.unique(found)) else np.full(len(found), -1)


def _copies(values: np.ndarray, columns: Sequence[int]) -> np.ndarray:
    """A code for the rows that are identical in the `columns` beyond chance, and -1 for others."""
    nobody = np.full(values.shape[1], -1)
    kind = pd.factorize(_hashed(values, columns))[0]
    if not columns or kind.max() + 1 == len(kind):
        return nobody
    values = values[list(columns)]
    codes = np.array([pd.factorize(one)[0] for one in values])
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
