"""Codes for "unknown" among a predictor's numbers, such as 999 among body mass indices."""

import numpy as np

from consurv.cohort.numerals import is_code, is_nines

_MOST_AT_AN_END = 4
_FEWEST_OTHERS = 5
_TAIL = 10  # the outermost values that show how quickly the others thin out


def find_codes(values: np.ndarray) -> tuple[float, ...]:
    """Nines and negative whole numbers that a wide gap parts from the other values."""
    if not any(is_code(float(end)) for end in (np.fmin.reduce(values), np.fmax.reduce(values))):
        return ()
    ordered = np.sort(values[~np.isnan(values)])
    distinct = np.unique(ordered).tolist()
    ends = [_outermost(distinct), _outermost(distinct[::-1])]
    while ends[0] or ends[1]:
        others = ordered[~np.isin(ordered, ends[0] + ends[1])]
        if len(others) < _FEWEST_OTHERS or others[0] == others[-1]:
            max(ends, key=len).pop()
            continue
        near = [end for end in ends if end and not _parted(end, ordered, others)]
        if not near:
            break
        for end in near:
            end.pop()
    return tuple(sorted(ends[0] + ends[1]))


def _outermost(distinct: list[float]) -> list[float]:
    """The values at one end that look like codes. Beside 999, so do 998, 997, 888 and 777."""
    if not is_code(first := distinct[0]):
        return []
    kin = (first - 1, first - 2, first * 8 / 9, first * 7 / 9) if is_nines(first) else ()
    codes = []
    for value in distinct[:_MOST_AT_AN_END]:
        if not (is_code(value) or value in kin):
            break
        codes.append(value)
    return codes


def _parted(codes: list[float], ordered: np.ndarray, others: np.ndarray) -> bool:
    """Whether the innermost code lies further out than the other values' tail would ever reach."""
    code, count = codes[-1], int(np.isin(ordered, codes).sum())
    inward = others[::-1] if code > others[-1] else others
    gap, step = abs(code - inward[0]), np.diff(np.unique(others)).min()
    tail = np.abs(inward[:_TAIL] - inward[min(_TAIL, len(inward) // 3)]).mean()
    if gap < (3 if count > 1 or code < 0 else 6) * max(step, tail):
        return False
    low, lower, upper, high = np.quantile(others, [0.025, 0.25, 0.75, 0.975])
    if code < 0 <= others[0]:  # it has the wrong sign, too
        return count > 2 or is_nines(-code) or gap >= (upper - lower) / 2
    if code < 0 and not is_nines(-code):  # among signed values it may be a floor, as for log ratios
        return bool(code <= -7 and gap >= 3 * (high - low))
    if count == 1 and inward[0] < code < 10 and tail > 0:
        return False  # one 9 where counts or measurements thin out
    return bool(gap >= high - low)
