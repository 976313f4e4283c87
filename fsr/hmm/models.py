"""A set of models of equal length, whose states may share Gaussians."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.core.errors import FsrError
from fsr.io.htk.models import Hmm
from fsr.text.letters import Letters

LOG_ZERO = -1e10
"""HTK's stand-in for the logarithm of zero."""
IMPOSSIBLE = -5e9
"""Any log probability below this means zero."""


@dataclass(frozen=True, eq=False)
class ModelSet:
    """M models of N emitting states, over G Gaussians in D features."""

    units: tuple[Letters, ...]
    """What each model stands for: a transition's two letters, or one letter spelled alone."""
    gaussians: Ints
    """(M, N): the Gaussian of each state."""
    transitions: Floats
    """(M, N + 2, N + 2) probabilities, from the entry to the exit."""
    means: Floats
    """(G, D)"""
    variances: Floats
    """(G, D)"""
    gconsts: Floats
    """(G,)"""

    @classmethod
    def of(cls, models: Mapping[Letters, Hmm]) -> Self:
        """Gather separate models, each state with a Gaussian of its own."""
        members = list(models.values())
        if len({model.means.shape for model in members}) != 1:
            raise FsrError("The models differ in their number of states or features.")
        count, states = len(members), len(members[0].means)
        return cls(
            tuple(models),
            np.arange(count * states, dtype=np.int32).reshape(count, states),
            np.stack([model.transitions for model in members]),
            np.concatenate([model.means for model in members]),
            np.concatenate([model.variances for model in members]),
            np.concatenate([model.gconsts for model in members]),
        )

    def separate(self) -> dict[Letters, Hmm]:
        return {
            unit: Hmm(self.means[used], self.variances[used], self.gconsts[used], transitions)
            for unit, used, transitions in zip(
                self.units, self.gaussians, self.transitions, strict=True
            )
        }


def log_probabilities(probabilities: Floats) -> Floats:
    logs = np.full(probabilities.shape, LOG_ZERO)
    np.log(probabilities, out=logs, where=probabilities > 0, dtype=np.float64)
    return logs.astype(np.float32)


def linear_transitions(stay: Sequence[float]) -> Floats:
    """The transition matrix of states that repeat with these probabilities, or else move on."""
    onward = [1, *(1 - probability for probability in stay)]
    return (np.diag([0, *stay, 0]) + np.diag(onward, 1)).astype(np.float32)
