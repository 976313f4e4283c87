"""Baum–Welch re-estimation of one model, as HRest does it."""

import math
from typing import NamedTuple

import numpy as np

from fsr.core.arrays import Doubles, Flags, Floats
from fsr.core.jit import inline_kernel, kernel
from fsr.hmm.alignment import longest_step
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
)
from fsr.hmm.gaussians import training_densities
from fsr.hmm.log_sums import log_add
from fsr.hmm.network import IMPOSSIBLE, LOG_ZERO

# A frame this far below a state's total, in logarithms, cannot change the state's float32 sums.
_NEGLIGIBLE_FRAME = 36.0
# Paths this far below all of a sequence's cannot change even the smallest float32, e^−103.
_NEGLIGIBLE_PATHS = 125.0


class Paths(NamedTuple):
    """Log likelihoods of one sequence's paths."""

    onward: Doubles
    """(at least T, N): of the rest of the sequence, from a state at a frame. This is β."""
    through: Doubles
    """(more than T, N): of the paths that are in a state at a frame. This is α + β."""
    visits: Doubles
    """(N,): the sum of that over the frames."""
    crossings: Doubles
    """(N + 2, N + 2): of the paths along an arc, summed over the frames."""


def empty_paths(frames: int, states: int) -> Paths:
    onward, through = np.empty((2, frames + 1, states))
    return Paths(onward, through, np.empty(states), np.full((states + 2,) * 2, LOG_ZERO))


def train_by_baum_welch(models: Estimate, takes: Takes, floor: Floats) -> Flags:
    """Train a stack of models in place. False for one with a state that is never occupied."""
    count, states, width = models.means.shape
    paths, is_trained = empty_paths(np.diff(takes.bounds).max(), states), np.empty(count, np.bool_)
    _reestimate_each(models, takes, floor, empty_counts(states, width), paths, is_trained)
    return is_trained


@kernel
def _reestimate_each(
    models: Estimate, takes: Takes, floor: Floats, counts: Counts, paths: Paths, is_trained: Flags
) -> None:
    for number in range(len(is_trained)):
        is_trained[number] = _iterate(member(models, number), number, takes, floor, counts, paths)


@inline_kernel
def _iterate(
    model: Estimate, number: int, takes: Takes, floor: Floats, counts: Counts, paths: Paths
) -> bool:
    frames, columns, bounds, firsts, densities = takes
    low, high, previous = firsts[number], firsts[number + 1], np.float32(LOG_ZERO)
    for _ in range(ITERATIONS):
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
        total, usable, reach = np.float32(0), 0, longest_step(model.arcs)
        for sequence in range(low, high):
            first, length = bounds[sequence], bounds[sequence + 1] - bounds[sequence]
            backwards = backward(densities, first, length, model.arcs, reach, paths.onward)
            if backwards < IMPOSSIBLE:
                continue
            forwards = forward(densities, first, length, model.arcs, reach, backwards, paths)
            likelihood = np.float32((forwards + backwards) / 2)
            _count(paths, likelihood, frames, first, length, model.means, counts)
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
def backward(
    densities: Floats, first: int, length: int, arcs: Floats, reach: int, onward: Doubles
) -> float:
    """Fill `onward`, and return the log likelihood. `reach` is the arcs' `longest_step`."""
    states = len(densities)
    for state in range(states):
        onward[length - 1, state] = arcs[state + 1, states + 1]
    for frame in range(length - 1, 0, -1):
        column = np.uint64(first + frame)
        for state in range(states):
            total = LOG_ZERO
            for target in range(state, min(states, state + reach + 1)):
                step = np.float64(arcs[state + 1, target + 1]) + densities[target, column]
                total = log_add(total, step + onward[frame, target])
            onward[frame - 1, state] = total
    total = LOG_ZERO
    for state in range(states):
        step = np.float64(arcs[0, state + 1]) + densities[state, first]
        total = log_add(total, step + onward[0, state])
    return total


@kernel
def forward(
    densities: Floats,
    first: int,
    length: int,
    arcs: Floats,
    reach: int,
    likelihood: float,
    paths: Paths,
) -> float:
    """Fill the rest of `paths` after `backward`, and return the log likelihood once more.

    With the `likelihood` known, only the states that count need any work. A row of `through`
    gathers the paths that arrive at its frame, until its turn comes.
    """
    onward, through, visits, crossings = paths
    states, total = len(densities), LOG_ZERO
    for state in range(states):
        through[0, state], visits[state] = arcs[0, state + 1], LOG_ZERO
        crossings[0, state + 1] = through[0, state] + densities[state, first] + onward[0, state]
        for target in range(states + 2):
            crossings[state + 1, target] = LOG_ZERO
    for frame in range(length):
        column, next_column = np.uint64(first + frame), np.uint64(first + frame + 1)
        for state in range(states):
            through[frame + 1, state] = LOG_ZERO
        for state in range(states):
            alpha = through[frame, state] + densities[state, column]
            through[frame, state] = here = alpha + onward[frame, state]
            if here < likelihood - _NEGLIGIBLE_PATHS:
                continue
            visits[state] = log_add(visits[state], here)
            if frame == length - 1:
                crossings[state + 1, states + 1], total = here, log_add(total, here)
                continue
            for target in range(state, min(states, state + reach + 1)):
                step = alpha + arcs[state + 1, target + 1]
                through[frame + 1, target] = log_add(through[frame + 1, target], step)
                along = step + densities[target, next_column] + onward[frame + 1, target]
                crossings[state + 1, target + 1] = log_add(crossings[state + 1, target + 1], along)
    return total


@kernel
def _count(
    paths: Paths,
    likelihood: np.float32,
    frames: Floats,
    first: int,
    length: int,
    means: Floats,
    counts: Counts,
) -> None:
    _, through, visits, crossings = paths
    occupancy, offsets, squared_offsets, arcs, departures = counts
    for state in range(len(means)):
        if visits[state] < IMPOSSIBLE:
            continue
        departures[state + 1] += np.float32(math.exp(visits[state] - likelihood))
        if crossings[0, state + 1] > IMPOSSIBLE:
            entries = math.exp(crossings[0, state + 1] - likelihood)
            arcs[0, state + 1] += entries
            departures[0] += entries
        for target in range(state + 1, len(arcs)):
            if crossings[state + 1, target] > IMPOSSIBLE:
                arcs[state + 1, target] += math.exp(crossings[state + 1, target] - likelihood)
        for frame in range(length):
            if through[frame, state] < visits[state] - _NEGLIGIBLE_FRAME:
                continue
            share, row = math.exp(through[frame, state] - likelihood), np.uint64(first + frame)
            occupancy[state] += share
            for feature in range(frames.shape[1]):
                offset = frames[row, feature] - means[state, feature]
                offsets[state, feature] += offset * share
                squared_offsets[state, feature] += offset * offset * share
