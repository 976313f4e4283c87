"""Viterbi training from a uniform segmentation, as HInit does it."""

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.jit import kernel
from fsr.hmm.alignment import best_path
from fsr.hmm.estimation import (
    ITERATIONS,
    TOLERANCE,
    Counts,
    Estimate,
    empty_counts,
    update,
    update_gconsts,
)
from fsr.hmm.gaussians import training_densities
from fsr.hmm.models import IMPOSSIBLE


@kernel
def train_by_viterbi(
    model: Estimate, frames: Floats, columns: Floats, bounds: Ints, floor: Floats
) -> bool:
    """Train in place on the sequences between `bounds`. False if a state is never visited."""
    states, width = model.means.shape
    sequences = len(bounds) - 1
    path = _uniform_path(bounds, states)
    _start_from(path, frames, floor, model)
    previous = np.float32(0)
    for iteration in range(ITERATIONS):
        densities = training_densities(columns, model.means, model.variances, model.gconsts)
        counts = empty_counts(states, width)
        total = np.float32(0)
        for sequence in range(sequences):
            first, end = int(bounds[sequence]), int(bounds[sequence + 1])
            score = best_path(densities, first, end - first, model.arcs, path)
            if score < IMPOSSIBLE:
                return False
            total += np.float32(score)
            _count_path(path, first, end, frames, model.means, counts)
        average = total / np.float32(sequences)
        if iteration > 0 and abs(average - previous) < TOLERANCE:
            break
        if not update(model, counts, floor):
            return False
        previous = average
    return True


@kernel
def _uniform_path(bounds: Ints, states: int) -> Ints:
    path = np.empty(bounds[-1], np.int32)
    for sequence in range(len(bounds) - 1):
        length = bounds[sequence + 1] - bounds[sequence]
        frames_a_state = np.float32(length) / np.float32(states)
        for frame in range(length):
            # HTK numbers emitting states from 2, and that addition takes part in the rounding.
            state = int(np.float32(frame) / frames_a_state + np.float32(2)) - 2
            path[bounds[sequence] + frame] = min(state, states - 1)
    return path


@kernel
def _start_from(path: Ints, frames: Floats, floor: Floats, model: Estimate) -> None:
    states, width = model.means.shape
    sizes = np.zeros(states, np.float32)
    sums = np.zeros((states, width), np.float32)
    squares = np.zeros((states, width), np.float64)
    for frame in range(len(frames)):
        state = path[frame]
        sizes[state] += 1
        for feature in range(width):
            sums[state, feature] += frames[frame, feature]
    for state in range(states):
        for feature in range(width):
            model.means[state, feature] = sums[state, feature] / sizes[state]
    for frame in range(len(frames)):
        state = path[frame]
        for feature in range(width):
            offset = np.float64(frames[frame, feature] - model.means[state, feature])
            squares[state, feature] += offset * offset
    for state in range(states):
        for feature in range(width):
            variance = np.float32(squares[state, feature] / sizes[state])
            model.variances[state, feature] = max(variance, floor[feature])
    update_gconsts(model.variances, model.gconsts)


@kernel
def _count_path(
    path: Ints, first: int, end: int, frames: Floats, means: Floats, counts: Counts
) -> None:
    occupancy, offsets, squared_offsets, arcs, departures = counts
    source = 0
    for frame in range(first, end):
        state = path[frame]
        occupancy[state] += 1
        for feature in range(frames.shape[1]):
            offset = frames[frame, feature] - means[state, feature]
            offsets[state, feature] += offset
            squared_offsets[state, feature] += offset * offset
        arcs[source, state + 1] += 1
        departures[source] += 1
        source = state + 1
    arcs[source, len(means) + 1] += 1
    departures[source] += 1
