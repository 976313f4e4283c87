"""The forward–backward pass over a chain of models, and what it counts for each of them."""

import math
from typing import NamedTuple

import numpy as np

from fsr.core.arrays import Doubles, Flags, Floats, Ints
from fsr.core.jit import kernel
from fsr.hmm.chains import Chain
from fsr.hmm.gaussians import add_densities
from fsr.hmm.log_sums import NEGLIGIBLE_GAP, log_add
from fsr.hmm.network import IMPOSSIBLE, LOG_ZERO

# HERest's -c: a Gaussian learns nothing from a frame of which it has a smaller share.
_LEAST_LOG_SHARE = -10
_LEAST_SHARE = math.exp(_LEAST_LOG_SHARE)
# Features that are added up in registers.
_RUN = 8


class Parameters(NamedTuple):
    """A whole set's, of S mixtures of K Gaussians."""

    means: Floats
    """(S, K, D)"""
    precisions: Floats
    gconsts: Floats
    """(S, K), with the weights."""
    arcs: Doubles
    """The logarithm of each cell of the transitions."""


class Sums(NamedTuple):
    """Shaped as the `Parameters`. Offsets are from the current means."""

    offsets: Floats
    squared_offsets: Floats
    occupancy: Floats
    arcs: Doubles


@kernel
def count_chain(
    chain: Chain, frames: Floats, columns: Floats, bounds: Ints, models: Parameters, sums: Sums
) -> Flags:
    """Add the sequences between `bounds` to `sums`. Returns whether each has a path."""
    size, arc_count = models.gconsts.shape[1], len(chain.target)
    components = np.empty((len(chain.used), size, columns.shape[1]), np.float32)
    densities = np.empty((len(chain.used), columns.shape[1]), np.float32)
    for place, mixture in enumerate(chain.used):
        for component in range(size):
            _log_densities(columns, models, mixture, component, components[place, component])
        for frame in range(columns.shape[1]):
            densities[place, frame] = components[place, 0, frame]
        for component in range(1, size):
            add_densities(densities[place], components[place, component])
    arcs, uses = np.empty(arc_count), np.zeros(arc_count)
    for arc in range(arc_count):
        arcs[arc] = models.arcs[chain.factors[arc, 0]] + models.arcs[chain.factors[arc, 1]]

    shares, fits = np.zeros(densities.shape, np.float32), np.zeros(len(bounds) - 1, np.bool_)
    for sequence in range(len(fits)):
        first, end = bounds[sequence], bounds[sequence + 1]
        scores = np.full((end - first + 1, len(chain.mixture) + 1), LOG_ZERO)
        fits[sequence] = _backward(chain, arcs, densities, first, scores)
        if fits[sequence]:
            _forward(chain, arcs, scores, first, shares, uses)

    for arc in range(arc_count):
        sums.arcs[chain.factors[arc, 0]] += uses[arc]
        sums.arcs[chain.factors[arc, 1]] += uses[arc]
    for place, mixture in enumerate(chain.used):
        _count_frames(
            shares[place], components[place], densities[place], frames, mixture, models, sums
        )
    return fits


@kernel
def _log_densities(
    columns: Floats, models: Parameters, mixture: int, component: int, densities: Floats
) -> None:
    mean, precision = models.means[mixture, component], models.precisions[mixture, component]
    width, frames = columns.shape
    densities.fill(models.gconsts[mixture, component])
    for first in range(0, width - _RUN + 1, _RUN):
        for frame in range(frames):
            total = densities[frame]
            for step in range(_RUN):
                feature = np.uint64(first + step)
                difference = columns[feature, frame] - mean[feature]
                total += difference * difference * precision[feature]
            densities[frame] = total
    for rest in range(width - width % _RUN, width):
        for frame in range(frames):
            difference = columns[rest, frame] - mean[rest]
            densities[frame] += difference * difference * precision[rest]
    for frame in range(frames):
        densities[frame] *= np.float32(-0.5)


@kernel
def _backward(chain: Chain, arcs: Doubles, densities: Floats, first: int, scores: Doubles) -> bool:
    """`scores[t, p]` becomes the log likelihood of the frames from t on, if t is in state p.

    Returns whether there is a path.
    """
    _, mixture, first_arc, target, _, margins = chain
    length, states = len(scores) - 1, len(mixture)
    scores[length, states] = 0.0
    for frame in range(length - 1, -1, -1):
        for state in range(states):
            if frame < margins[state, 0] or frame + margins[state, 1] >= length:
                continue
            onward = LOG_ZERO
            for arc in range(np.uint64(first_arc[state]), np.uint64(first_arc[state + 1])):
                onward = log_add(onward, arcs[arc] + scores[frame + 1, np.uint64(target[arc])])
            scores[frame, state] = onward + densities[np.uint64(mixture[state]), first + frame]
    for entry in range(first_arc[states], first_arc[states + 1]):
        if arcs[entry] + scores[0, target[entry]] > IMPOSSIBLE:
            return True
    return False


@kernel
def _forward(
    chain: Chain, arcs: Doubles, scores: Doubles, first: int, shares: Floats, uses: Doubles
) -> None:
    """Add each mixture's share of each frame to `shares`, and each arc's use to `uses`.

    A state's share flows on along its arcs, in proportion to the `scores` that they lead to. So
    only the few states that have a share need any work.
    """
    _, mixture, first_arc, target, _, _ = chain
    states, odds = len(mixture), np.empty(len(arcs))
    here, onward = np.zeros(states + 1), np.zeros(states + 1)
    here[states] = 1.0
    for frame in range(len(scores)):
        for state in range(states + 1):
            share = here[state]
            if share < 1e-8:
                continue
            if frame:
                shares[mixture[state], first + frame - 1] += share
            low, high = np.uint64(first_arc[state]), np.uint64(first_arc[state + 1])
            peak, total = LOG_ZERO, 0.0
            for arc in range(low, high):
                odds[arc] = arcs[arc] + scores[frame, np.uint64(target[arc])]
                peak = max(peak, odds[arc])
            for arc in range(low, high):
                gap = odds[arc] - peak
                odds[arc] = 0.0 if gap < -NEGLIGIBLE_GAP else math.exp(gap) if gap else 1.0
                total += odds[arc]
            for arc in range(low, high):
                flow = share / total * odds[arc]
                uses[arc] += flow
                onward[np.uint64(target[arc])] += flow
        for state in range(states + 1):
            here[state], onward[state] = onward[state], 0.0


@kernel
def _count_frames(
    shares: Floats,
    components: Floats,
    densities: Floats,
    frames: Floats,
    mixture: int,
    models: Parameters,
    sums: Sums,
) -> None:
    for component in range(len(components)):
        mean, offsets = models.means[mixture, component], sums.offsets[mixture, component]
        squared_offsets = sums.squared_offsets[mixture, component]
        for frame in range(len(frames)):
            share, gap = shares[frame], components[component, frame] - densities[frame]
            if share <= _LEAST_SHARE or gap < _LEAST_LOG_SHARE:
                continue
            share *= np.exp(gap) if gap else np.float32(1)
            if share <= _LEAST_SHARE:
                continue
            sums.occupancy[mixture, component] += share
            for feature in range(frames.shape[1]):
                offset = frames[frame, feature] - mean[feature]
                offsets[feature] += offset * share
                squared_offsets[feature] += offset * share * offset
