"""From the networks' probabilities to what the decoders search: scores, and HMMs that read them.

Times are in frames at the recipe's own rate.
"""

from itertools import product
from math import log

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fsr.core.arrays import Floats
from fsr.hmm.models import ModelSet, linear_transitions
from fsr.text.letters import Letters

BETWEEN, DOUBLING, AWAY = -3, -2, -1
"""The context network's classes after the letters."""
STATES = 3

_SHAPE_SAY = 0.3  # The shape network's own share in which letter it is.
_NEIGHBOURS = 0.5  # How much a move between two letters is expected to look like them.
# A hold lasts while the shape's posteriors overlap a frame's own this much. The pace is a low
# quantile of that over frames. The first and last hold may be waits, and count as few frames.
_ALIKE, _PACE_QUANTILE, _LONGEST_HOLD = 0.6, 0.25, 150
_END_FRAMES = 6
_EVIDENCE_FRAMES = 5  # However long a word's letters last, each counts as this many frames.
# The log odds of a move do not shrink with the pace, since slow signers move hardly slower.
_MOVE_WEIGHT = 2
# A transition shows in the letters' scores too, but a doubled letter has only its move.
_MOVE_SHARE = 0.25
# Holds longer than this give jitter more chances to pass for a doubling, which must be plainer.
_DOUBLING_PACE, _DOUBLING_POWER = 14, 3
_SHORTEST_HOLD = 0.25  # Of the pace. A briefer halt is part of the move around it.
_LAST_HOLD = 4  # Frames. A word may be cut out in the middle of a move, which doubles no letter.
_LETTER_COST = 5


def spelling_rows(context: Floats) -> slice:
    """Those left when each end loses what is more likely not spelling. There may be none."""
    odds = context[:, AWAY] - np.logaddexp.reduce(context[:, :AWAY], axis=1)
    first, dropped = (int(np.append(0, way.cumsum()).argmax()) for way in (odds, odds[::-1]))
    return slice(first, len(odds) - dropped)


def letter_scores(shapes: Floats, context: Floats) -> Floats:
    """(rows, letters + 2): the score of each letter, of a transition, and of a doubling."""
    of_letters, pace = context[:, :BETWEEN], pace_of(shapes, context)
    which = (1 - _SHAPE_SAY) * of_letters + _SHAPE_SAY * shapes[:, : of_letters.shape[1]]
    which = (which - which.max(axis=1, keepdims=True)) * min(1, _EVIDENCE_FRAMES / pace)
    holding = np.logaddexp.reduce(of_letters, axis=1)
    moving = np.logaddexp(context[:, BETWEEN], context[:, AWAY]) + log(_MOVE_SHARE)
    plainness = _DOUBLING_POWER * log(min(1, _DOUBLING_PACE / pace))
    doubling = np.logaddexp(moving, context[:, DOUBLING] + plainness)
    moves = (whole_moves(one - holding, pace) for one in (moving, doubling))
    return np.column_stack([which, *(_MOVE_WEIGHT * odds for odds in moves)])


def whole_moves(odds: Floats, pace: float) -> Floats:
    """A move's log odds, with its brief halts filled, and with no gain at the recording's ends."""
    width = int(_SHORTEST_HOLD * pace)
    highs = sliding_window_view(np.pad(odds, width, "edge"), width + 1).max(axis=1)
    odds = sliding_window_view(highs, width + 1).min(axis=1)
    for way in odds, odds[::-1]:
        is_at_end = np.logical_and.accumulate((way > 0) | (np.arange(len(way)) < _LAST_HOLD))
        np.minimum(way, 0, out=way, where=is_at_end)
    return odds


def pace_of(shapes: Floats, context: Floats) -> float:
    """About how many frames a letter is held."""
    posteriors = np.exp(shapes / 2)
    holds, (forward, backward) = np.ones(len(shapes)), np.ones((2, len(shapes)), bool)
    for lag in range(1, min(len(shapes), _LONGEST_HOLD)):
        is_alike = np.einsum("fc,fc->f", posteriors[lag:], posteriors[:-lag]) >= _ALIKE
        forward, backward = forward[:-1] & is_alike, backward[1:] & is_alike
        if not forward.any() and not backward.any():
            break
        holds[:-lag] += forward
        holds[lag:] += backward
    weights = np.exp(context[:, :BETWEEN]).sum(axis=1) + 1e-6
    for end in slice(int(holds[0])), slice(-int(holds[-1]), None):
        weights[end] *= min(1, _END_FRAMES / weights[end].sum())
    return float(np.quantile(holds, _PACE_QUANTILE, weights=weights, method="inverted_cdf"))


def letter_hmms(alphabet: Letters) -> ModelSet:
    """The model of XY holds X, moves, and holds Y. Its Gaussians only pick out `letter_scores`.

    With unit variances and a constant of −|mean|², a log density is row·mean, plus a term that
    all share. So any decoder of Gaussians, HVite included, can search the networks' scores.
    """
    letters = len(alphabet)
    held, moves = np.split(np.eye(letters + 2, dtype=np.float32), [letters])
    first, second = np.divmod(np.arange(letters**2), letters)
    near = _NEIGHBOURS * (held[first] + held[second]) / 2
    means = np.vstack([held, near + moves[(first == second).astype(int)]])
    pairs = np.column_stack([first, letters + np.arange(letters**2), second])
    gaussians = np.vstack([pairs, np.arange(letters)[:, None].repeat(STATES, axis=1)])
    # Leaving a move costs the new letter's price. Its Gaussian takes back what staying gains.
    stay = 1 / (1 + np.exp(-_LETTER_COST))
    arcs = [linear_transitions([0.5, middle, 0.5]) for middle in (stay, 0.5)]
    transitions = np.repeat(arcs, [letters**2, letters], axis=0)
    gconsts = -(means**2).sum(axis=1)
    gconsts[letters:] += 2 * np.log(2 * stay)
    units = (*product(alphabet, repeat=2), *product(alphabet))
    variances = np.ones_like(means)
    return ModelSet(units, gaussians.astype(np.int32), transitions, means, variances, gconsts)
