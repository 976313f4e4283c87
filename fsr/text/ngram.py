"""A letter n-gram with Witten–Bell interpolation, as tables over the histories that occur."""

from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from fsr.core.arrays import Doubles, Ints
from fsr.text.letters import Letters

BOUNDARY = -1
"""The column of what stands before a word's first letter and after its last."""


class Histories(NamedTuple):
    """Row 0 is the empty history. There is a column for each letter, and a last for `BOUNDARY`."""

    probabilities: Doubles
    """Of each symbol coming next."""
    following: Ints
    """The row of the longest history that is known once that symbol has come."""
    last: Ints
    """(rows,): the column of each history's own last symbol."""


def count_histories(words: Iterable[Letters], alphabet: Sequence[str], order: int) -> Histories:
    """Runs of up to `order` − 1 symbols. Every single symbol is a history, whatever `words` are."""
    width = len(alphabet) + 1
    text = _symbols(words, alphabet)
    # Each pass takes the histories of one length. They start as copies of their longest ends.
    level = Histories(
        np.full((1, width), 1 / width),
        np.zeros((1, width), np.int32),
        np.array([BOUNDARY], np.int32),
    )
    places = np.flatnonzero(text >= 0)
    rows = np.zeros(len(places), np.int64)
    levels: list[Histories] = []
    while len(level.probabilities):
        cells = rows * width + text[places]
        # The first boundary opens a word, but ends none.
        counted = cells[places > 0] if len(levels) < order else cells[:0]
        counts = np.bincount(counted, minlength=level.probabilities.size).reshape(-1, width)
        probabilities = _interpolate(counts, level.probabilities)
        grows = np.full(counts.shape, not levels)
        grows[:, :BOUNDARY] |= (counts[:, :BOUNDARY] > 0) & (len(levels) + 1 < order)
        longer = grows.cumsum().reshape(grows.shape) - 1
        first_longer = sum(len(done.probabilities) for done in levels) + len(probabilities)
        following = np.where(grows, first_longer + longer, level.following).astype(np.int32)
        levels.append(Histories(probabilities, following, level.last))

        known = Histories(*map(np.concatenate, zip(*levels, strict=True)))
        ends = level.following[grows]
        last = grows.nonzero()[1].astype(np.int32)
        level = Histories(known.probabilities[ends], known.following[ends], last)
        goes_on = grows.ravel()[cells] & (np.append(text, -1)[places + 1] >= 0)
        places, rows = places[goes_on] + 1, longer.ravel()[cells[goes_on]]
    return known


def _symbols(words: Iterable[Letters], alphabet: Sequence[str]) -> Ints:
    """The words' columns end to end, between boundaries. A letter outside the alphabet is −1."""
    columns = {symbol: column for column, symbol in enumerate([*alphabet, None])}
    symbols = chain([None], chain.from_iterable((*word, None) for word in words))
    return np.fromiter(map(columns.get, symbols, repeat(-1)), np.int32)


def _interpolate(counts: np.ndarray, shorter: Doubles) -> Doubles:
    """The more kinds of symbol follow a history, the more its shorter end is trusted."""
    kinds = np.maximum(np.count_nonzero(counts, axis=1, keepdims=True), 1)
    return (counts + kinds * shorter) / (counts.sum(axis=1, keepdims=True) + kinds)
