"""How likely a word and each of its letters are to be right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from fsr.core.arrays import Flags, Floats
from fsr.hmm.engine import Hypothesis
from fsr.text.letters import Letters


class Calibration(NamedTuple):
    scale: float
    """Log odds for each unit of difference between path scores."""
    unlisted: float
    """The log odds, before looking, that a word is not in the dictionary."""


class Evidence(NamedTuple):
    """What the search of one word found."""

    values: Floats
    """The recording's features."""
    rows: np.ndarray
    """Those of them that were searched."""
    scores: Floats
    best: Hypothesis
    borders: Sequence[int]
    """Where in `rows` each letter of `best` starts, and where the last one ends."""
    ranked: Sequence[Hypothesis]
    """The likeliest spellings that the grammar allows."""
    free: Sequence[Hypothesis]
    """Beside a dictionary's words, the likeliest of all spellings."""


class Confidence(NamedTuple):
    """Probabilities."""

    letters: Sequence[float]
    spellings: dict[Letters, float]
    """Of the ranked ones, at least."""
    unlisted: float
    """That the word is none of the dictionary's."""


def among_best(evidence: Evidence, calibration: Calibration) -> Confidence:
    """The spellings that were found share all the probability, by their paths' scores."""
    odds = {path.letters: calibration.scale * path.score for path in evidence.ranked}
    listed = len(odds)
    for free in evidence.free[:1]:
        odds.setdefault(free.letters, calibration.scale * free.score + calibration.unlisted)
    shares = np.exp(np.array([*odds.values()]) - max(odds.values()))
    shares /= shares.sum()
    spellings = dict(zip(odds, shares.tolist(), strict=True))
    letters = agreement(evidence.best.letters, spellings)
    return Confidence(letters, spellings, float(shares[listed:].sum()))


def agreement(word: Letters, probabilities: dict[Letters, float]) -> Sequence[float]:
    """For each letter of `word`, the total probability of the spellings that have it there."""
    totals = np.zeros(len(word))
    for other, probability in probabilities.items():
        totals += probability * shared_letters(word, other)
    return totals.clip(0, 1).tolist()


def shared_letters(word: Letters, other: Letters) -> Flags:
    """Which letters of `word` the `other` has in the same place."""
    is_shared = np.zeros(len(word), bool)
    for block in Levenshtein.opcodes(word, other):
        is_shared[block.src_start : block.src_end] = block.tag == "equal"
    return is_shared
