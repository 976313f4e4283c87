"""Baum–Welch re-estimation of one model, as HRest does it."""

import math

import numpy as np

from fsr.core.arrays import Doubles, Floats, Ints
from fsr.core.jit import kernel
from fsr.hmm.alignment import backward, forward, log_add
from fsr.hmm.estimation import ITERATIONS, TOLERANCE, Counts, Estimate, empty_counts, update
from fsr.hmm.gaussians import training_densities
from fsr.hmm.models import IMPOSSIBLE, LOG_ZERO

# A term this far below a sum's largest, in logarithms, cannot change a float32 total.
_PRUNING_THRESHOLD = 36.0


@kernel
def train_by_baum_welch(
    model: Estimate, frames: Floats, columns: Floats, bounds: Ints, floor: Floats
) -> bool:
    """Train in place on the sequences between `bounds`. False if a state is never occupied."""
    states, width = model.means.shape
    alpha, beta = np.empty((states, len(frames))), np.empty((states, len(frames)))
    previous = np.float32(LOG_ZERO)
    for _ in range(ITERATIONS):
        densities = training_densities(columns, model.means, model.variances, model.gconsts)
        counts = empty_counts(states, width)
        total, usable = np.float32(0), 0
        for sequence in range(len(bounds) - 1):
            first, end = int(bounds[sequence]), int(bounds[sequence + 1])
            forwards = forward(densities, first, end - first, model.arcs, alpha)
            if forwards < IMPOSSIBLE:
                continue
            backwards = backward(densities, first, end - first, model.arcs, beta)
            likelihood = np.float32((forwards + backwards) / 2)
            _count_states(alpha, beta, first, end, likelihood, frames, model.means, counts)
            _count_arcs(alpha, beta, first, end, likelihood, densities, model.arcs, counts)
            total += likelihood
            usable += 1
        if not update(model, counts, floor):
            return False
        average = total / np.float32(usable)
        if abs(average - previous) < TOLERANCE:
            break
        previous = average
    return True


@kernel
def _count_states(
    alpha: Doubles,
    beta: Doubles,
    first: int,
    end: int,
    likelihood: np.float32,
    frames: Floats,
    means: Floats,
    counts: Counts,
) -> None:
    occupancy, offsets, squared_offsets, _, departures = counts
    for state in range(len(means)):
        peak = LOG_ZERO
        for frame in range(first, end):
            peak = max(peak, alpha[state, frame] + beta[state, frame])
        if peak < IMPOSSIBLE:
            continue
        visits = LOG_ZERO
        for frame in range(first, end):
            through = alpha[state, frame] + beta[state, frame]
            if through < peak - _PRUNING_THRESHOLD:
                continue
            visits = log_add(visits, through)
            share = math.exp(through - likelihood)
            occupancy[state] += share
            for feature in range(frames.shape[1]):
                offset = frames[frame, feature] - means[state, feature]
                offsets[state, feature] += offset * share
                squared_offsets[state, feature] += offset * offset * share
        departures[state + 1] += np.float32(math.exp(visits - likelihood))


@kernel
def _count_arcs(
    alpha: Doubles,
    beta: Doubles,
    first: int,
    end: int,
    likelihood: np.float32,
    densities: Floats,
    arcs: Floats,
    counts: Counts,
) -> None:
    states, crossings = len(densities), np.empty(end - first - 1)
    for state in range(states):
        if arcs[0, state + 1] > IMPOSSIBLE:
            entering = np.float64(arcs[0, state + 1]) + densities[state, first] + beta[state, first]
            entries = math.exp(entering - likelihood)
            counts.arcs[0, state + 1] += entries
            counts.departures[0] += entries
        for target in range(state, states):
            arc = arcs[state + 1, target + 1]
            if arc < IMPOSSIBLE:
                continue
            peak = LOG_ZERO
            for step in range(len(crossings)):
                frame = np.uint64(first + step + 1)
                arriving = alpha[state, np.uint64(first + step)] + arc + densities[target, frame]
                crossings[step] = arriving + beta[target, frame]
                peak = max(peak, crossings[step])
            # A sum that is below half of a count's last bit leaves the count as it is.
            most = len(crossings) * math.exp(peak - likelihood)
            if most <= counts.arcs[state + 1, target + 1] * 2.0**-26:
                continue
            total = LOG_ZERO
            for crossing in crossings:
                if crossing >= peak - _PRUNING_THRESHOLD:
                    total = log_add(total, crossing)
            counts.arcs[state + 1, target + 1] += math.exp(total - likelihood)
        if arcs[state + 1, states + 1] > IMPOSSIBLE:
            leaving = arcs[state + 1, states + 1] + alpha[state, end - 1]
            counts.arcs[state + 1, states + 1] += math.exp(leaving - likelihood)
