"""From the networks' outputs to the probabilities of readings."""

from itertools import groupby

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fsr.core.arrays import Doubles, Floats

Labels = tuple[int, ...]

_TRAJECTORY_WEIGHT = 0.35
_BLANK_BIASES = (0.0, -1.5, 1.5, -3.0, 3.0)
_TINY = 1e-7


def decode_trajectory(frames: Tensor) -> tuple[Doubles, Labels, float]:
    """Decode one stroke's (frames, classes + 2) CTC log probabilities.

    Returns the probabilities of each class alone and, last, of anything else; then the likeliest
    such other reading (no labels for a scribble) and its share of that last probability.
    """
    blank = frames.shape[1] - 1
    scribble = blank - 1
    paths = _best_paths(frames.numpy())
    others = [(scribble,), *sorted(path for path in paths if len(path) > 1)]
    candidates = [*((label,) for label in range(scribble)), *others]
    costs = functional.ctc_loss(
        frames.double()[:, None].expand(-1, len(candidates), -1),
        torch.tensor([label for candidate in candidates for label in candidate]),
        torch.tensor([len(frames)] * len(candidates)),
        torch.tensor([len(candidate) for candidate in candidates]),
        blank=blank,
        reduction="none",
    )
    singles, rest = np.split(np.exp(-costs.numpy()), [scribble])
    other = max(1 - singles.sum(), rest.sum(), _TINY)
    best = others[rest.argmax()]
    return np.append(singles, other), () if scribble in best else best, float(rest.max() / other)


def combine(picture: Doubles, trajectory: Doubles) -> Doubles:
    """The two networks' probabilities as one: their normalised geometric mean."""
    floored = trajectory + _TINY * trajectory[:-1].max()
    product = picture ** (1 - _TRAJECTORY_WEIGHT) * floored**_TRAJECTORY_WEIGHT
    return product / product.sum()


def _best_paths(frames: Floats) -> set[Labels]:
    """The labels along the likeliest path, with the blank made more and less likely."""
    blank = frames.shape[1] - 1
    biases = np.zeros((len(_BLANK_BIASES), 1, blank + 1), np.float32)
    biases[:, 0, blank] = _BLANK_BIASES
    paths = (frames + biases).argmax(axis=2).tolist()
    return {tuple(label for label, _ in groupby(path) if label != blank) for path in paths}
