"""The best path through a long chain of states, in time and memory that grow with the frames."""

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.jit import kernel

_BAND = 1000
"""States that are followed at once. A chain of no more than this is searched exactly."""


def follow_chain(scores: Floats, chain: Ints, band: int = _BAND) -> Ints:
    """Each frame's state. State s reads the column `chain[s]`, and lasts for one frame or more."""
    if len(chain) > len(scores):
        raise ValueError("the chain has more states than there are frames")
    path = np.empty(len(scores), np.int32)
    _follow(scores, chain, np.zeros((len(scores), min(band, len(chain))), np.bool_), path)
    return path


@kernel
def _follow(scores: Floats, chain: Ints, has_advanced: np.ndarray, path: Ints) -> None:
    frames, band = has_advanced.shape
    totals = np.full(len(chain), -np.inf)
    totals[0] = scores[0, chain[0]]
    lowest = np.zeros(frames, np.int32)
    best = 0
    for frame in range(1, frames):
        # The band follows the best state, and hurries if the end would be out of reach.
        low, earliest = lowest[frame - 1], len(chain) - (frames - frame)
        if low + band < len(chain) and (best > low + band // 2 or earliest > low):
            low += 1
        lowest[frame], best = low, low + band - 1
        for state in range(low + band - 1, low - 1, -1):
            if state > lowest[frame - 1] and totals[state - 1] > totals[state]:
                totals[state], has_advanced[frame, state - low] = totals[state - 1], True
            totals[state] += scores[frame, chain[state]]
            best = state if totals[state] > totals[best] else best
    state = len(chain) - 1
    for frame in range(frames - 1, -1, -1):
        path[frame] = state
        state -= has_advanced[frame, state - lowest[frame]]
