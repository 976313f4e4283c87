"""Rates with 95% intervals, and paired tests between systems.

Both take one score a sample (1 is right, 0 is wrong, and a letter score may be anything up to 1)
and two optional labels a sample:

- `groups`, such as signers. The rate is the plain mean of the groups' rates, as in the paper.
- `units`, such as the recording that a frame comes from. Samples of one unit are not independent,
  so they are resampled together. Without it, each sample is a unit.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from fsr.core.arrays import Doubles

_DRAWS = 20_000
_SEED = 0

_Labels = ArrayLike | None
_Kinds = tuple[tuple[tuple[float, float], int], ...]
"""Each (total score, samples) that a group's units have, with the number of such units."""


@dataclass(frozen=True, slots=True)
class Rate:
    """A rate and its 95% interval, in percent."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Difference:
    """How far one system's rate lies above another's, and the two-sided p-value of that."""

    points: float
    p_value: float


def estimate_rate(
    scores: ArrayLike, *, groups: _Labels = None, units: _Labels = None, weights: ArrayLike = 1
) -> Rate:
    """The weighted mean score, with an interval from a seeded Bayesian bootstrap.

    Half a wholly wrong unit and half a wholly right one join the resampling. For right-or-wrong
    scores that gives Jeffreys' interval, and a flawless sample keeps an interval of some width.

    >>> rate = estimate_rate([True] * 200)
    >>> rate.value, round(rate.low), rate.high
    (100.0, 99, 100.0)
    """
    tallies = list(_tally_units(scores, groups, units, weights))
    value = np.mean([totals.sum() / sizes.sum() for totals, sizes in tallies])
    kinds = (Counter(map(tuple, np.column_stack(tally).tolist())) for tally in tallies)
    low, high = _interval(tuple(tuple(sorted(group.items())) for group in kinds))
    return Rate(100 * float(value), 100 * float(min(low, value)), 100 * float(max(high, value)))


def paired_test(
    first: ArrayLike, second: ArrayLike, *, groups: _Labels = None, units: _Labels = None
) -> Difference:
    """Compare two systems' scores on the same samples by swapping them at random within units.

    For right-or-wrong scores this is McNemar's exact test, up to sampling error.
    """
    differences = np.asarray(first, float) - np.asarray(second, float)
    tallies = list(_tally_units(differences, groups, units))
    shares = np.concatenate([totals / sizes.sum() for totals, sizes in tallies]) / len(tallies)
    magnitudes, counts = np.unique(np.abs(shares[shares != 0]), return_counts=True)
    kept = np.random.default_rng(_SEED).binomial(counts, 0.5, (_DRAWS, len(counts)))
    as_extreme = np.abs((2 * kept - counts) @ magnitudes) >= abs(shares.sum()) - 1e-12
    return Difference(100 * float(shares.sum()), (int(as_extreme.sum()) + 1) / (_DRAWS + 1))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values for having made several comparisons.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(1.0, float(p_value)) for p_value in adjusted]


def _tally_units(
    scores: ArrayLike, groups: _Labels, units: _Labels, weights: ArrayLike = 1
) -> Iterator[tuple[Doubles, Doubles]]:
    """For each group, its units' total scores and numbers of samples."""
    values = np.asarray(scores, float)
    if not len(values):
        raise ValueError("A rate needs at least one score.")
    group_of = np.zeros(len(values)) if groups is None else np.asarray(groups)
    unit_of = np.arange(len(values)) if units is None else np.asarray(units)
    for group in np.unique(group_of):
        members = group_of == group
        _, unit = np.unique(unit_of[members], return_inverse=True)
        sizes = np.broadcast_to(weights, values.shape)[members]
        totals = np.bincount(unit, values[members] * sizes)
        yield totals.astype(float), np.bincount(unit, sizes).astype(float)


@lru_cache(maxsize=4096)  # A state search meets the same tallies again and again.
def _interval(groups: tuple[_Kinds, ...]) -> list[float]:
    random = np.random.default_rng(_SEED)
    draws = np.mean([_resample(kinds, 0.5 / len(groups), random) for kinds in groups], axis=0)
    return np.quantile(draws, [0.025, 0.975]).tolist()


def _resample(kinds: _Kinds, prior: float, random: np.random.Generator) -> Doubles:
    # Equal units share one gamma weight, so the cost does not grow with the number of samples.
    units, counts = zip(*kinds, strict=True)
    usual = np.average([size for _, size in units], weights=counts)
    weights = random.standard_gamma([*counts, prior, prior], (_DRAWS, len(kinds) + 2))
    total, size = (weights @ np.array([*units, (0, usual), (usual, usual)])).T
    return total / size
