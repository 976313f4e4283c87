"""Parameters from counts, with the precision and rounding that HTK's tools use.

Whether training stops at one iteration or the next hangs on the last bit of a float32, so the
types and the order of these sums are what make the two engines agree.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from fsr.core.arrays import Flags, Floats, Ints
from fsr.core.jit import inline_kernel, kernel
from fsr.hmm.aligned import LINE, aligned_empty, padded
from fsr.hmm.models import log_probabilities
from fsr.hmm.network import IMPOSSIBLE, LOG_ZERO
from fsr.hmm.sequences import bounds_of
from fsr.io.htk.models import Hmm

ITERATIONS = 20
TOLERANCE = np.float32(1e-4)


class Estimate(NamedTuple):
    """A model in training, or a stack of them: as `Hmm`, but with log probabilities for arcs."""

    means: Floats
    variances: Floats
    gconsts: Floats
    arcs: Floats

    @classmethod
    def of(cls, models: Iterable[Hmm]) -> "Estimate":
        parts = ((one.means, one.variances, one.gconsts, one.transitions) for one in models)
        means, variances, gconsts, transitions = map(np.array, zip(*parts, strict=True))
        return cls(means, variances, gconsts, log_probabilities(transitions))

    def saved(self, chosen: Flags) -> list[Hmm]:
        """These models as the next tool reads them, after HTK has saved seven digits."""
        means, variances, gconsts, arcs = (part[chosen] for part in self)
        _exponentiate(arcs.reshape(-1, arcs.shape[2]))
        return list(map(Hmm, *map(seven_digits, (means, variances, gconsts, arcs))))


@inline_kernel
def member(models: Estimate, number: int) -> Estimate:
    means, variances, gconsts, arcs = models
    return Estimate(means[number], variances[number], gconsts[number], arcs[number])


class Takes(NamedTuple):
    """The sequences of M models, end to end."""

    frames: Floats
    """(T, D)"""
    columns: Floats
    """(D, at least T): the frames, transposed."""
    bounds: Ints
    firsts: Ints
    """(M + 1,): the number of each model's first sequence."""
    densities: Floats
    """(N, at least T): room for each state's."""


def join_takes(takes: Sequence[Sequence[Floats]], states: int) -> Takes:
    sequences = [*chain(*takes)]
    frames = np.ascontiguousarray(np.concatenate(sequences))
    columns = padded(frames.T, 1, LINE)
    densities = aligned_empty((states, columns.shape[1]))
    return Takes(frames, columns, bounds_of(sequences), bounds_of(takes), densities)


class Counts(NamedTuple):
    """One iteration's sums. Offsets are from the current means."""

    occupancy: Floats
    """(N,)"""
    offsets: Floats
    """(N, D)"""
    squared_offsets: Floats
    """(N, D)"""
    arcs: Floats
    """(N + 2, N + 2)"""
    departures: Floats
    """(N + 2,): each row's total, which HTK sums apart from the row."""


def empty_counts(states: int, width: int) -> Counts:
    return Counts(
        np.zeros(states, np.float32),
        np.zeros((states, width), np.float32),
        np.zeros((states, width), np.float32),
        np.zeros((states + 2, states + 2), np.float32),
        np.zeros(states + 2, np.float32),
    )


@kernel
def clear(counts: Counts) -> None:
    for state in range(len(counts.occupancy)):
        counts.occupancy[state] = 0
        for feature in range(counts.offsets.shape[1]):
            counts.offsets[state, feature] = counts.squared_offsets[state, feature] = 0
    for source in range(len(counts.arcs)):
        counts.departures[source] = 0
        for target in range(len(counts.arcs)):
            counts.arcs[source, target] = 0


@kernel
def update(model: Estimate, counts: Counts, floor: Floats) -> bool:
    """Re-estimate `model` in place. False if a state has no frames."""
    means, variances = model.means, model.variances
    for state in range(len(means)):
        occupancy = counts.occupancy[state]
        if occupancy == 0:
            return False
        for feature in range(len(floor)):
            old_mean = means[state, feature]
            means[state, feature] += counts.offsets[state, feature] / occupancy
            shift = means[state, feature] - old_mean
            variance = counts.squared_offsets[state, feature] / occupancy - shift * shift
            variances[state, feature] = max(variance, floor[feature])
    update_gconsts(variances, model.gconsts)
    for source in range(len(model.arcs) - 1):
        departures, total = counts.departures[source], np.float32(0)
        for target in range(len(model.arcs)):
            total += counts.arcs[source, target] / departures
        for target in range(len(model.arcs)):
            share = counts.arcs[source, target] / departures / total
            model.arcs[source, target] = math.log(np.float64(share)) if share > 0 else LOG_ZERO
    return True


@kernel
def update_gconsts(variances: Floats, gconsts: Floats) -> None:
    states, width = variances.shape
    for state in range(states):
        total = np.float32(width * math.log(2 * math.pi))
        for feature in range(width):
            total += np.float32(math.log(np.float64(variances[state, feature])))
        gconsts[state] = total


@kernel
def _exponentiate(arcs: Floats) -> None:
    """Turn each row into probabilities that add up to 1, unless it has no arc."""
    for source in range(len(arcs)):
        total = np.float32(0)
        for target in range(arcs.shape[1]):
            arc = np.float64(arcs[source, target])
            arcs[source, target] = math.exp(arc) if arc > IMPOSSIBLE else 0
            total += arcs[source, target]
        for target in range(arcs.shape[1] if total else 0):
            arcs[source, target] /= total


def seven_digits(values: Floats) -> Floats:
    """`values` after printing with %e and reading back."""
    rounded = values.flatten()
    _round_to_seven_digits(rounded)
    return rounded.reshape(values.shape)


_POWERS_OF_TEN = np.array([float(f"1e{exponent}") for exponent in range(53)])


@kernel
def _round_to_seven_digits(values: Floats) -> None:
    for index in range(len(values)):
        value = np.float64(values[index])
        if value == 0:
            continue
        decimals = 6 - math.floor(math.log10(abs(value)))
        scale = _POWERS_OF_TEN[min(abs(decimals), len(_POWERS_OF_TEN) - 1)]
        if decimals >= 0:
            values[index] = np.rint(value * scale) / scale
        else:
            values[index] = np.rint(value / scale) * scale
