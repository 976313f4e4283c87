"""The Gaussians of the tied states, from aligned frames."""

import numpy as np

from fsr.core.arrays import Doubles, Floats, Ints
from fsr.hmm.models import ModelSet
from fsr.io.htk.models import gconsts_of
from fsr.models.improved.discriminants import sum_by_class
from fsr.models.improved.states import TiedStates

# Each is the number of frames that weighs as much as what is assumed without any.
_LETTER_EFFECT_PRIOR = 20
_TRANSITION_PRIOR = 10
# Neighbouring frames and axes repeat each other's evidence. Wider Gaussians count it about once.
_SHAPE_WIDENING = 10
_SMALLEST_VARIANCE = 0.05
# A doubled letter is taken to bounce or slide, and costs this much log probability a moving frame.
_DOUBLING_BOUNCE = 0.85
_DOUBLING_COST = 1.0
_FRAMES_AT_ONCE = 100_000


def estimate_models(frames: Floats, labels: Ints, states: TiedStates) -> ModelSet:
    """Frame i belongs to Gaussian `labels[i]`.

    All Gaussians share one variance. A wider one would win every frame of an unfamiliar hand.
    """
    counts = np.bincount(labels, minlength=states.count).astype(np.int32)
    means = _means(sum_by_class(frames, labels, states.count), counts, states).astype(np.float32)
    parts = (
        slice(first, first + _FRAMES_AT_ONCE) for first in range(0, len(frames), _FRAMES_AT_ONCE)
    )
    squares = sum(((frames[part] - means[labels[part]]) ** 2).sum(axis=0) for part in parts)
    variance = np.maximum(squares / len(frames), _SMALLEST_VARIANCE)
    variance[:-1] *= _SHAPE_WIDENING
    variances = np.tile(variance, (states.count, 1))
    gconsts = gconsts_of(variances)
    gconsts[states.moving[states.doubled]] += 2 * _DOUBLING_COST
    return ModelSet(states.units, states.gaussians, states.transitions, means, variances, gconsts)


def _means(sums: Doubles, counts: Ints, states: TiedStates) -> Doubles:
    """A moving state starts as a blend of its two letters, is corrected by what is usual when
    leaving the one and when reaching the other, and then by its own frames.
    """
    letters = len(states.alphabet)
    means = states.blends() @ (sums[:letters] / np.maximum(counts[:letters, None], 1))
    doubled = states.doubled
    doubling = states.moving[doubled]
    means[doubling, -1] = np.maximum(means[doubling, -1], _DOUBLING_BOUNCE)
    one_hot = np.eye(letters)
    causes = np.column_stack([one_hot[states.first], one_hot[states.second]]) * ~doubled[:, None]
    causes = np.column_stack([causes, doubled])
    for phase in states.moving.T:
        frames = counts[phase, None]
        effects = np.linalg.solve(
            causes.T @ (frames * causes) + _LETTER_EFFECT_PRIOR * np.eye(causes.shape[1]),
            causes.T @ (sums[phase] - frames * means[phase]),
        )
        expected = means[phase] + causes @ effects
        means[phase] = (sums[phase] + _TRANSITION_PRIOR * expected) / (frames + _TRANSITION_PRIOR)
    return means
