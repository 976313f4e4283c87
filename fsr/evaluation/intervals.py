"""Rates with 95% intervals, and paired tests between systems.

Both take one score a sample (1 is right, 0 is wrong, and a letter score may be anything up to 1)
and optional labels for each sample:

- `groups`, such as signers. The rate is the plain mean of the groups' rates, as in the paper.
- `units`, such as the recording that a frame comes from. Samples of one unit are not independent,
  so they are resampled together. Without it, each sample is a unit.
- `clusters`, such as signers again, if they stand for others who were not tested. The interval then
  also shows how the rate would vary with other clusters.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import erfc

import numpy as np
from numpy.typing import ArrayLike

from fsr.core.arrays import Doubles, Floats

_DRAWS = 20_000
_SEED = 0
_FEWEST_APART = 50
_NORMAL_REACH = 1.96
# With more differences than this, or more sizes of them, their sum is as good as normal.
_MOST_SWAPPED, _MOST_MAGNITUDES = 1000, 200

_Labels = np.ndarray | Sequence[Hashable] | None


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
    scores: ArrayLike,
    *,
    groups: _Labels = None,
    units: _Labels = None,
    clusters: _Labels = None,
    weights: ArrayLike = 1,
) -> Rate:
    """The weighted mean score, with an interval from a seeded Bayesian bootstrap.

    Half a wholly wrong unit and half a wholly right one join the resampling. For right-or-wrong
    scores that gives Jeffreys' interval. If all are right, or all wrong, it is the exact one.

    >>> rate = estimate_rate([True] * 200)
    >>> rate.value, round(rate.low), rate.high
    (100.0, 98, 100.0)
    """
    totals, sizes, group_of = _tally_units(scores, groups, units, weights)
    value = float(np.mean(np.bincount(group_of, totals) / np.bincount(group_of, sizes)))
    bounds = [value, *_bootstrap_interval(totals, sizes, group_of)]
    if clusters is not None:
        totals, sizes, group_of = _tally_units(scores, groups, clusters, weights)
        bounds += _cluster_interval(totals / sizes, _shares(sizes, group_of))
    return Rate(100 * value, 100 * float(min(bounds)), 100 * float(max(bounds)))


def paired_test(
    first: ArrayLike, second: ArrayLike, *, groups: _Labels = None, units: _Labels = None
) -> Difference:
    """Compare two systems' scores on the same samples by swapping them at random within units.

    For right-or-wrong scores this is McNemar's exact test, up to sampling error.
    """
    differences = np.asarray(first, float) - np.asarray(second, float)
    totals, sizes, group_of = _tally_units(differences, groups, units)
    group_sizes = np.bincount(group_of, sizes)
    shares = totals / group_sizes[group_of] / len(group_sizes)
    magnitudes, counts = np.unique(np.abs(shares[shares != 0]), return_counts=True)
    if counts.sum() > _MOST_SWAPPED or len(counts) > _MOST_MAGNITUDES:
        p_value = erfc(abs(shares.sum()) / np.sqrt(2 * shares @ shares))
    else:
        kept = np.random.default_rng(_SEED).binomial(counts, 0.5, (_DRAWS, len(counts)))
        as_extreme = np.abs((2 * kept - counts) @ magnitudes) >= abs(shares.sum()) - 1e-12
        p_value = (int(as_extreme.sum()) + 1) / (_DRAWS + 1)
    return Difference(100 * float(shares.sum()), p_value)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values for having made several comparisons.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(1.0, float(p_value)) for p_value in adjusted]


def numbered(labels: Iterable[Hashable]) -> np.ndarray:
    """Each label's number, counted from 0 as they first appear."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int64)


def _tally_units(
    scores: ArrayLike, groups: _Labels, units: _Labels, weights: ArrayLike = 1
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each unit: its total score, its number of samples, and its group's number."""
    values = np.asarray(scores, float)
    if not (count := len(values)):
        raise ValueError("A rate needs at least one score.")
    group_of = np.zeros(count, np.int64) if groups is None else _as_numbers(groups)
    unit_of = np.arange(count) if units is None else _as_numbers(units)
    keys, unit = np.unique(group_of * count + unit_of, return_inverse=True)
    sizes = np.broadcast_to(weights, values.shape)
    return np.bincount(unit, values * sizes), np.bincount(unit, sizes), keys // count


def _as_numbers(labels: np.ndarray | Sequence[Hashable]) -> np.ndarray:
    return np.unique(np.asarray(labels), return_inverse=True)[1]


def _shares(sizes: Doubles, group_of: np.ndarray) -> Doubles:
    """What each unit counts for in the mean of the groups' rates."""
    group_sizes = np.bincount(group_of, sizes)
    return sizes / group_sizes[group_of] / len(group_sizes)


def _bootstrap_interval(totals: Doubles, sizes: Doubles, group_of: np.ndarray) -> Doubles:
    """A few units cannot show their group's spread, so the small groups are resampled as one."""
    rates, shares = totals / sizes, _shares(sizes, group_of)
    if set(np.unique(rates)) in ({0}, {1}):
        # Jeffreys' interval is too short here. This is the lowest rate that so often has no error.
        bound = 0.025 ** (shares @ shares)
        return np.array([bound, 1]) if rates[0] else np.array([0, 1 - bound])
    is_large = np.bincount(group_of)[group_of] >= _FEWEST_APART
    strata = _as_numbers(np.where(is_large, group_of, group_of.max() + 1))
    members = np.split(strata.argsort(kind="stable"), np.bincount(strata).cumsum()[:-1])
    draws, random = np.zeros(_DRAWS), np.random.default_rng(_SEED)
    for own in members:
        # All strata draw from the same weights. In another order, they are independent.
        means = _resample(rates[own], shares[own], 0.5 / len(members))
        draws += shares[own].sum() * np.roll(means, random.integers(_DRAWS))
    return np.quantile(draws, [0.025, 0.975])


def _cluster_interval(rates: Doubles, shares: Doubles) -> list[float]:
    """Student's interval, bent to fit below 100% as Korn and Graubard do for surveys.

    It is Jeffreys' interval for as many right-or-wrong samples as would vary so much.
    """
    from scipy.special import betaincinv, stdtrit

    mean = float(rates @ shares)
    if len(rates) < 2 or not (variance := ((shares * (rates - mean)) ** 2 / (1 - shares)).sum()):
        return []
    freedom = max(1, 1 / (shares @ shares) - 1)
    reach = stdtrit(freedom, 0.975) * np.sqrt(variance)
    if rates.min() < 0:  # Letter rates can be.
        return [mean - reach, min(mean + reach, 1)]
    samples = mean * (1 - mean) * (_NORMAL_REACH / reach) ** 2
    return list(betaincinv(samples * mean + 0.5, samples * (1 - mean) + 0.5, [0.025, 0.975]))


def _resample(rates: Doubles, sizes: Doubles, prior: float) -> Floats:
    # Equal units share one gamma weight, so the cost does not grow with the number of samples.
    kinds, counts = np.unique(rates * sizes + 1j * sizes, return_counts=True)
    usual, used = sizes @ sizes / sizes.sum(), Counter[float]()
    kinds = np.append(kinds, [1j * usual, usual + 1j * usual])
    weights = np.empty((len(kinds), _DRAWS), np.float32)
    for row, count in enumerate([*counts.tolist(), prior, prior]):
        weights[row] = _gamma_draws(count, used[count])
        used[count] += 1
    total, size = np.array([kinds.real, kinds.imag], np.float32) @ weights
    return total / size


@lru_cache(maxsize=2048)  # Drawing would be most of the work for many signers and systems.
def _gamma_draws(shape: float, series: int) -> Floats:
    random = np.random.default_rng([_SEED, series, *shape.as_integer_ratio()])
    return random.standard_gamma(shape, _DRAWS).astype(np.float32)
