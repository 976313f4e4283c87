"""The best path of one sequence through one left-to-right model.

`densities` is (N, all frames), of which the sequence takes `length` from `first` on. `arcs` is
(N + 2, N + 2) log probabilities, so emitting state j is row and column j + 1.
"""

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.jit import kernel
from fsr.hmm.network import IMPOSSIBLE, LOG_ZERO


@kernel
def longest_step(arcs: Floats) -> int:
    """The most states by which an arc between emitting states advances."""
    longest = 0
    for source in range(1, len(arcs) - 1):
        for target in range(source + longest, len(arcs) - 1):
            if arcs[source, target] > IMPOSSIBLE:
                longest = target - source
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
        # From the last state back, each reads its predecessors before they are overwritten.
        for state in range(states - 1, -1, -1):
            best, best_source = np.float32(LOG_ZERO), state
            for source in range(state - reach if state > reach else 0, state + 1):
                # Unsigned indices spare the test for counting from the end.
                score = scores[np.uint64(source)] + arcs[np.uint64(source + 1), state + 1]
                best_source = source if score > best else best_source
                best = score if score > best else best
            scores[state] = best + densities[state, np.uint64(first + frame)]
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
