"""A set of models, whose states may share Gaussians."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.hmm.network import LOG_ZERO
from fsr.hmm.topology import Topology
from fsr.io.htk.models import Hmm, gconsts_of
from fsr.text.letters import Letters


@dataclass(frozen=True, eq=False)
class ModelSet:
    """M models of N emitting states, over S mixtures of K Gaussians in D features.

    A model with fewer states is filled up with states that no arc enters or leaves.
    """

    units: tuple[Letters, ...]
    """What each model stands for: a transition's two letters, one letter, or `SILENCE`."""
    gaussians: Ints
    """(M, N): the mixture of each state."""
    transitions: Floats
    """(M, N + 2, N + 2) probabilities, from the entry to the exit."""
    means: Floats
    """(S × K, D), mixture by mixture."""
    variances: Floats
    """(S × K, D)"""
    gconsts: Floats
    """(S × K,)"""
    weights: Floats | None = None
    """(S, K). None if K is 1."""
    insertion_penalty: float = 0.0
    """What a path's score gains with each word of the grammar, as by HVite's -p."""

    @classmethod
    def of(cls, models: Mapping[Letters, Hmm]) -> Self:
        """Gather separate models, each state with a mixture of its own."""
        states = max(model.states for model in models.values())
        mixtures = max(model.mixtures for model in models.values())
        members = [_filled_up(model, states, mixtures) for model in models.values()]
        weights = [model.weights for model in members if model.weights is not None]
        return cls(
            tuple(models),
            np.arange(len(members) * states, dtype=np.int32).reshape(-1, states),
            np.stack([model.transitions for model in members]),
            np.concatenate([model.means for model in members]),
            np.concatenate([model.variances for model in members]),
            np.concatenate([model.gconsts for model in members]),
            np.concatenate(weights) if mixtures > 1 else None,
        )

    @property
    def mixtures(self) -> int:
        return 1 if self.weights is None else self.weights.shape[1]

    @cached_property
    def topology(self) -> Topology:
        return Topology(self.units, self.gaussians, self.transitions, self.insertion_penalty)

    @property
    def lengths(self) -> Ints:
        return self.topology.lengths

    @property
    def own_mixtures(self) -> Ints:
        """Those of all states but the ones that only fill up a model."""
        return self.gaussians[np.arange(self.gaussians.shape[1]) < self.lengths[:, None]]

    def rows_of(self, mixtures: Ints) -> Ints:
        """The rows of these mixtures' Gaussians."""
        own = np.arange(self.mixtures, dtype=np.int32)
        return (mixtures[:, None] * self.mixtures + own).ravel()

    def weighted_gconsts(self) -> Floats:
        """The constants with which each Gaussian's density includes its weight."""
        if self.weights is None:
            return self.gconsts
        return self.gconsts - 2 * log_probabilities(self.weights).ravel()

    def separate(self) -> dict[Letters, Hmm]:
        return {unit: self._member(n, self.lengths[n]) for n, unit in enumerate(self.units)}

    def _member(self, number: int, length: int) -> Hmm:
        used, kept = self.gaussians[number, :length], [*range(length + 1), -1]
        rows, transitions = self.rows_of(used), self.transitions[number][kept][:, kept]
        weights = None if self.weights is None else self.weights[used]
        return Hmm(self.means[rows], self.variances[rows], self.gconsts[rows], transitions, weights)


def _filled_up(model: Hmm, states: int, mixtures: int) -> Hmm:
    """With copies that have no arc or no weight."""
    if (model.states, model.mixtures) == (states, mixtures):
        return model
    state = np.arange(states).clip(max=model.states - 1)
    component = np.arange(mixtures).clip(max=model.mixtures - 1)
    rows = (state[:, None] * model.mixtures + component).ravel()
    weights = np.zeros((states, mixtures), np.float32)
    weights[:, : model.mixtures] = 1 if model.weights is None else model.weights[state]
    transitions, kept = np.zeros((states + 2,) * 2, np.float32), [*range(model.states + 1), -1]
    transitions[np.ix_(kept, kept)] = model.transitions
    return Hmm(model.means[rows], model.variances[rows], model.gconsts[rows], transitions, weights)


def flat_model(transitions: Floats, mean: Floats, variance: Floats) -> Hmm:
    """A model whose states all have the same Gaussian."""
    means, variances = (np.tile(one, (len(transitions) - 2, 1)) for one in (mean, variance))
    return Hmm(means, variances, gconsts_of(variances), transitions)


def log_probabilities(probabilities: Floats) -> Floats:
    logs = np.full(probabilities.shape, LOG_ZERO)
    np.log(probabilities, out=logs, where=probabilities > 0, dtype=np.float64)
    return logs.astype(np.float32)


def linear_transitions(stay: Sequence[float]) -> Floats:
    """The transition matrix of states that repeat with these probabilities, or else move on."""
    onward = [1, *(1 - probability for probability in stay)]
    return (np.diag([0, *stay, 0]) + np.diag(onward, 1)).astype(np.float32)
