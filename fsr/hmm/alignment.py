"""One sequence against one left-to-right model: its best path, and its sums over all paths.

`densities` is (N, all frames), of which the sequence takes `length` from `first` on. `arcs` is
(N + 2, N + 2) log probabilities, so emitting state j is row and column j + 1.
"""

import math

import numpy as np

from fsr.core.arrays import Doubles, Floats, Ints
from fsr.core.jit import kernel
from fsr.hmm.models import IMPOSSIBLE, LOG_ZERO

_NEGLIGIBLE = -math.log(1e10)


@kernel
def log_add(first: float, second: float) -> float:
    """ln(e^first + e^second), dropping a term that is 1e10 times smaller, as HTK does."""
    larger, difference = max(first, second), -abs(first - second)
    if larger < IMPOSSIBLE:
        return LOG_ZERO
    if difference < _NEGLIGIBLE:
        return larger
    return larger + math.log(1.0 + math.exp(difference))


@kernel
def longest_step(arcs: Floats) -> int:
    """The most states by which an arc between emitting states advances."""
    longest = 0
    for source in range(1, len(arcs) - 1):
        for target in range(source, len(arcs) - 1):
            if arcs[source, target] > IMPOSSIBLE:
                longest = max(longest, target - source)
    return longest


@kernel
def best_path(densities: Floats, first: int, length: int, arcs: Floats, path: Ints) -> float:
    """Write each frame's state into `path`, and return the score. Ties go to the earlier state."""
    states, reach = len(densities), longest_step(arcs)
    scores = np.empty(states, np.float32)
    came_from = np.empty((length, states), np.int32)
    for state in range(states):
        scores[state] = arcs[0, state + 1] + densities[state, first]
    for frame in range(1, length):
        for state in range(states - 1, -1, -1):
            best, best_source = np.float32(LOG_ZERO), state
            for source in range(max(0, state - reach), state + 1):
                score = scores[source] + arcs[source + 1, state + 1]
                if score > best:
                    best, best_source = score, source
            scores[state] = best + densities[state, first + frame]
            came_from[frame, state] = best_source
    total, last = np.float32(LOG_ZERO), states - 1
    for state in range(states):
        score = scores[state] + arcs[state + 1, states + 1]
        if score > total:
            total, last = score, state
    for frame in range(length - 1, -1, -1):
        path[first + frame] = last
        last = came_from[frame, last]
    return float(total)


@kernel
def forward(densities: Floats, first: int, length: int, arcs: Floats, alpha: Doubles) -> float:
    """Fill the sequence's part of `alpha`, shaped as `densities`; return the log likelihood."""
    states, reach = len(densities), longest_step(arcs)
    for state in range(states):
        alpha[state, first] = np.float64(arcs[0, state + 1]) + densities[state, first]
    for frame in range(first + 1, first + length):
        for state in range(states):
            total = LOG_ZERO
            for source in range(max(0, state - reach), state + 1):
                total = log_add(total, alpha[source, frame - 1] + arcs[source + 1, state + 1])
            alpha[state, frame] = total + densities[state, frame]
    total = LOG_ZERO
    for state in range(states):
        total = log_add(total, alpha[state, first + length - 1] + arcs[state + 1, states + 1])
    return total


@kernel
def backward(densities: Floats, first: int, length: int, arcs: Floats, beta: Doubles) -> float:
    """Fill the sequence's part of `beta`, shaped as `densities`; return the log likelihood."""
    states, reach = len(densities), longest_step(arcs)
    for state in range(states):
        beta[state, first + length - 1] = arcs[state + 1, states + 1]
    for frame in range(first + length - 2, first - 1, -1):
        for state in range(states):
            total = LOG_ZERO
            for target in range(state, min(states, state + reach + 1)):
                step = np.float64(arcs[state + 1, target + 1]) + densities[target, frame + 1]
                total = log_add(total, step + beta[target, frame + 1])
            beta[state, frame] = total
    total = LOG_ZERO
    for state in range(states):
        step = np.float64(arcs[0, state + 1]) + densities[state, first]
        total = log_add(total, step + beta[state, first])
    return total
