"""Assign each frame of a labelled recording to a Gaussian, without marked boundaries."""

from collections.abc import Sequence, Sized
from functools import lru_cache

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.hmm.alignment import best_path
from fsr.hmm.gaussians import training_densities
from fsr.hmm.models import ModelSet, log_probabilities
from fsr.models.improved.states import TiedStates, linear_transitions
from fsr.text.letters import Letters, transitions_of


class Aligner:
    """Aligns a fixed list of words. Each result holds the Gaussian of every frame of them all."""

    def __init__(self, states: TiedStates, words: Sequence[Letters]) -> None:
        self.states = states
        rows = dict(zip(states.units, states.gaussians, strict=True))
        self._chains = [np.concatenate([rows[u] for u in transitions_of(word)]) for word in words]
        self._stay = tuple(states.transitions[0].diagonal()[1:-1].tolist())

    def evenly(self, sequences: Sequence[Sized]) -> Ints:
        """A first guess: a word's states share its frames equally."""
        return np.concatenate(list(map(_evenly, self._chains, sequences)))

    def by_likelihood(self, sequences: Sequence[Floats], models: ModelSet) -> Ints:
        pairs = zip(self._chains, sequences, strict=True)
        return np.concatenate([self._best_path(chain, frames, models) for chain, frames in pairs])

    def _best_path(self, chain: Ints, frames: Floats, models: ModelSet) -> Ints:
        if len(frames) <= len(chain):
            return _evenly(chain, frames)
        densities = training_densities(
            frames.T.copy(), models.means[chain], models.variances[chain], models.gconsts[chain]
        )
        path = np.empty(len(frames), np.int32)
        arcs = _linear_arcs(self._stay * (len(chain) // len(self._stay)))
        best_path(densities, 0, len(frames), arcs, path)
        return chain[path]


def _evenly(chain: Ints, frames: Sized) -> Ints:
    return chain[((np.arange(len(frames)) + 0.5) * len(chain) / len(frames)).astype(int)]


@lru_cache(maxsize=32)
def _linear_arcs(stay: tuple[float, ...]) -> Floats:
    return log_probabilities(linear_transitions(stay))
