"""From a word's cues to the probability that it is right, as learnt on held-out takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fsr.core.arrays import Doubles
from fsr.hmm.engine import Hypothesis
from fsr.models.confidence import Confidence, agreement
from fsr.text.letters import Letters

CUES = 4
"""For each letter: how usual its shape is, each network's log odds, and its lead in the search."""
_UNLISTED = 0.03  # How likely a spelling that the dictionary lacks is, against one that it has.


@dataclass(frozen=True, eq=False)
class Calibrator:
    known: Doubles
    """A logistic regression on the first cue: that the shape is one of the model's letters."""
    right: Doubles
    """One on all cues: that it is this letter. The intercepts are last."""
    rivals: Doubles
    """Log odds for each unit of a path's score, and those of a word that the search missed."""

    @classmethod
    def untrained(cls) -> Self:
        return cls(np.zeros(2), np.zeros(CUES + 1), np.ones(2))

    @classmethod
    def load(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        blank = vars(cls.untrained())
        return cls(*(arrays[f"calibration_{n}"].reshape(one.shape) for n, one in blank.items()))

    def arrays(self) -> dict[str, np.ndarray]:
        return {f"calibration_{name}": array for name, array in vars(self).items()}

    @property
    def scale(self) -> float:
        return float(self.rivals[0])

    def __call__(self, cues: Doubles, paths: Sequence[Hypothesis]) -> Confidence:
        """Of the first path, whose cues these are. It is right if all its letters are, and it
        lacks none that a longer path has. The other paths share the chance that it is misread.
        """
        known, right = logistic(cues[:, :1], self.known), logistic(cues, self.right)
        gaps = rival_gaps(paths)
        longer = min((gap for word, gap in gaps.items() if len(word) > len(cues)), default=np.inf)
        is_spelling = known.min()
        whole = float(is_spelling * right.prod() / (1 + np.exp(-self.scale * longer)))
        shares = rival_shares(np.array([*gaps.values()]), self.rivals)[:-1] * (is_spelling - whole)
        spellings = {paths[0].letters: whole} | dict(zip(gaps, shares.tolist(), strict=True))
        return Confidence((known * right).tolist(), spellings, 0)


def among_listed(free: Confidence, answer: Letters, found: Sequence[Hypothesis]) -> Confidence:
    """By Bayes' rule, from the confidence of free spelling and the dictionary's words `found`.

    What no spelling explains lowers the confidence, but does not show that a word is unlisted.
    """
    listed = {path.letters: free.spellings[path.letters] for path in found}
    total = _UNLISTED + (1 - _UNLISTED) * sum(listed.values())
    spellings = {word: chance / total for word, chance in listed.items()}
    others = sum(chance for word, chance in free.spellings.items() if word not in listed)
    return Confidence(agreement(answer, spellings), spellings, _UNLISTED * others / total)


def logistic(inputs: Doubles, weights: Doubles) -> Doubles:
    return np.exp(-np.logaddexp(0, -(inputs @ weights[:-1] + weights[-1])))


def rival_gaps(paths: Sequence[Hypothesis]) -> dict[Letters, float]:
    """How far each other spelling is behind the first path."""
    best = paths[0]
    return {p.letters: max(0, best.score - p.score) for p in paths if p.letters != best.letters}


def rival_shares(gaps: Doubles, weights: Doubles) -> Doubles:
    """If the first path is wrong: the chance of each rival, and last of none of them."""
    odds = np.exp(np.append(-weights[0] * (gaps - gaps.min(initial=np.inf)), weights[1]))
    return odds / odds.sum()
