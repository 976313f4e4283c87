"""The training recordings, with the letter that each of their frames shows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.frontends.base import FrontEnd
from fsr.frontends.endpointing import find_endpoints
from fsr.hmm.alignment import best_path
from fsr.hmm.models import linear_transitions, log_probabilities
from fsr.models.examples import Example
from fsr.text.letters import Letters

FPS = 30.0
"""The recipe's own rate. Every recording is brought to it, so a frame is a fixed time."""
_MOST_VALUES = 60_000_000
_LEAST_LETTER_FRAMES = 3
_REACH_PERCENTILE = 90


@dataclass(frozen=True, eq=False)
class Take:
    signer: str
    word: Ints
    """Its letters' places in the alphabet."""
    values: Floats
    places: Ints
    """For each frame, which of the word's letters it shows."""

    @classmethod
    def evenly(cls, signer: str, letters: Letters, values: Floats, alphabet: Letters) -> Self:
        """A first guess: the letters share the frames equally."""
        places = np.arange(len(values), dtype=np.int32) * len(letters) // len(values)
        return cls(signer, np.array([*map(alphabet.index, letters)], np.int32), values, places)

    @property
    def labels(self) -> Ints:
        return self.word[self.places]

    @property
    def can_align(self) -> bool:
        return 1 < len(self.word) <= len(self.values) / 2

    def aligned(self, scores: Floats) -> Self:
        """By each frame's log probability of each letter."""
        frames = len(scores)
        least = int(np.clip(frames // (4 * len(self.word)), 1, _LEAST_LETTER_FRAMES))
        chain, path = self.word.repeat(least), np.empty(frames, np.int32)
        arcs = log_probabilities(linear_transitions([0.5] * len(chain)))
        best_path(scores.T[chain], 0, frames, arcs, path)
        return replace(self, places=path // least)


def shards_of(examples: Sequence[Example]) -> list[list[Example]]:
    """In equal parts that each fit in memory. The first has every letter, rare ones above all."""
    seen: Counter[str] = Counter()
    ranks, shuffled = np.empty(len(examples)), np.random.default_rng(0).permutation(len(examples))
    for number in shuffled:
        ranks[number] = min(seen[letter] for letter in examples[number].letters)
        seen.update(examples[number].letters)
    order = ranks.argsort(kind="stable")
    sizes = np.cumsum([np.prod(examples[number].values.shape) for number in order])
    count = -(-sizes[-1] // _MOST_VALUES)
    shards = np.where(ranks[order] == 0, 0, (sizes - 1) * count // sizes[-1])
    return [[examples[n] for n in sorted(order[shards == shard])] for shard in np.unique(shards)]


def reach_of(examples: Sequence[Example], front_end: FrontEnd) -> float:
    """Metres by which the letter that moves farthest down does so, beyond what most letters do.

    What all takes share is no letter's own: the signer lowers the hand after each.
    """
    drops = defaultdict(list)
    for example in examples:
        if len(example.letters) == 1 < len(example.values):
            heights = front_end.split(np.asarray(example.values))[1][:, 1]
            drops[example.letters].append((np.maximum.accumulate(heights) - heights).max())
    far = [np.percentile(own, _REACH_PERCENTILE) for own in drops.values()] or [0]
    return float(max(far) - np.percentile(far, 25))


def raised_rows(values: Floats, front_end: FrontEnd, lowered_by: float) -> slice:
    """Those between the hand's way up and its way down, as far as its height tells them."""
    heights = front_end.split(values)[1][:, 1].astype(np.float64)
    return find_endpoints(heights, FPS, lowered_by)
