"""Viterbi training from a uniform segmentation, as HInit does it."""

import numpy as np

from fsr.core.arrays import Doubles, Flags, Floats, Ints
from fsr.core.jit import inline_kernel, kernel
from fsr.hmm.alignment import best_path
from fsr.hmm.estimation import (
    ITERATIONS,
    TOLERANCE,
    Counts,
    Estimate,
    Takes,
    clear,
    empty_counts,
    member,
    update,
    update_gconsts,
)
from fsr.hmm.gaussians import training_densities
from fsr.hmm.network import IMPOSSIBLE


def train_by_viterbi(models: Estimate, takes: Takes, floor: Floats) -> Flags:
    """Train a stack of models in place. False for one with a state that is never visited."""
    count, states, width = models.means.shape
    path, is_trained = np.empty(len(takes.frames), np.int32), np.empty(count, np.bool_)
    _segment_evenly(takes.bounds, takes.firsts, states, path)
    means, variances = models.means.reshape(-1, width), models.variances.reshape(-1, width)
    means.fill(0)
    sizes = np.bincount(path, minlength=len(means)).astype(np.float32)
    _start_from(path, sizes, takes.frames, floor, means, variances, np.zeros(means.shape))
    update_gconsts(variances, models.gconsts.ravel())
    _initialise_each(models, takes, floor, empty_counts(states, width), path, is_trained)
    return is_trained


@kernel
def _initialise_each(
    models: Estimate, takes: Takes, floor: Floats, counts: Counts, path: Ints, is_trained: Flags
) -> None:
    for number in range(len(is_trained)):
        is_trained[number] = _iterate(member(models, number), number, takes, floor, counts, path)


@inline_kernel
def _iterate(
    model: Estimate, number: int, takes: Takes, floor: Floats, counts: Counts, path: Ints
) -> bool:
    frames, columns, bounds, firsts, densities = takes
    low, high, previous = firsts[number], firsts[number + 1], np.float32(0)
    for iteration in range(ITERATIONS):
        training_densities(
            columns,
            bounds[low],
            bounds[high],
            model.means,
            model.variances,
            model.gconsts,
            densities,
        )
        clear(counts)
        total = np.float32(0)
        for sequence in range(low, high):
            first, end = int(bounds[sequence]), int(bounds[sequence + 1])
            score = best_path(densities, first, end - first, model.arcs, path)
            if score < IMPOSSIBLE:
                return False
            total += np.float32(score)
            _count_path(path, first, end, frames, model.means, counts)
        average = total / np.float32(high - low)
        if iteration > 0 and abs(average - previous) < TOLERANCE:
            break
        if not update(model, counts, floor):
            return False
        previous = average
    return True


@kernel
def _segment_evenly(bounds: Ints, firsts: Ints, states: int, path: Ints) -> None:
    """Give each state an equal part of each sequence. States are numbered through all models."""
    for model in range(len(firsts) - 1):
        for sequence in range(firsts[model], firsts[model + 1]):
            first, end = bounds[sequence], bounds[sequence + 1]
            frames_a_state = np.float32(end - first) / np.float32(states)
            for frame in range(first, end):
                # HTK numbers emitting states from 2, and that addition takes part in the rounding.
                state = int(np.float32(frame - first) / frames_a_state + np.float32(2)) - 2
                path[frame] = model * states + min(state, states - 1)


@kernel
def _start_from(
    path: Ints,
    sizes: Floats,
    frames: Floats,
    floor: Floats,
    means: Floats,
    variances: Floats,
    squares: Doubles,
) -> None:
    """`means` and `squares` come as zeros."""
    states, width = means.shape
    for frame in range(len(frames)):
        state = path[frame]
        for feature in range(width):
            means[state, feature] += frames[frame, feature]
    for state in range(states):
        for feature in range(width):
            means[state, feature] /= sizes[state]
    for frame in range(len(frames)):
        state = path[frame]
        for feature in range(width):
            offset = np.float64(frames[frame, feature] - means[state, feature])
            squares[state, feature] += offset * offset
    for state in range(states):
        for feature in range(width):
            variance = np.float32(squares[state, feature] / sizes[state])
            variances[state, feature] = max(variance, floor[feature])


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
