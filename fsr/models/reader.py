"""Read one word: its spelling, its letters' times, its alternatives and how sure all that is."""

from collections import deque
from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

import numpy as np
from rapidfuzz.distance import Levenshtein

from fsr.core.arrays import Floats, Ints
from fsr.frontends.base import Features
from fsr.hmm.alignment import best_path
from fsr.hmm.beam import BeamDecoder, Search
from fsr.hmm.engine import Engine, Hypothesis, Segment
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar
from fsr.hmm.models import ModelSet, log_probabilities
from fsr.hmm.network import build_network
from fsr.hmm.trellis import Trellis
from fsr.models.words import Alternative, Letter, Word
from fsr.text.letters import Letters, format_label
from fsr.workers import Workers

# Spellings that share the probability, however few the caller asks to see.
_SHARING = 10
# The log odds, before looking, that a word is not in the dictionary.
_UNLISTED = -6.0
# After a pause: the log odds by which a new letter must beat the one that was held.
_NEW_LETTER_ODDS = 0.8
# ... and by which it may trail the likeliest state of any transition.
_FORMED_ODDS = 0.1


class Transform(Protocol):
    @property
    def context(self) -> int:
        """How many earlier rows a row's values depend on."""

    def __call__(self, values: Floats) -> Floats:
        """What the HMMs describe, from a front end's features."""


class WordReader:
    def __init__(
        self, transform: Transform, models: ModelSet, grammar: Grammar, acoustic_scale: float
    ) -> None:
        self.transform, self.acoustic_scale = transform, acoustic_scale
        self.decoder = BeamDecoder(models, build_network(grammar, models.units))
        self._models, self._grammar = models, grammar
        self._final_letters = np.array([unit[-1] for unit in models.units])
        self._unlisted = (
            BeamDecoder(models, build_network(FreeSpelling(), models.units))
            if isinstance(grammar, Dictionary)
            else None
        )

    def read(self, features: Features, n_best: int, engine: Engine | None = None) -> Word:
        """With an `engine`, that engine finds the best path."""
        observed = self.transform(features.values)
        paths = engine.decode(self._models, self._grammar, [observed], Workers(1)) if engine else []
        densities = self.decoder.tiles.log_densities(observed)
        trellis = self.decoder.search(densities)
        return self.word(trellis, densities, features.frames, features.fps, n_best, *paths)

    def begin(self) -> "LiveSearch":
        return LiveSearch(self)

    def shows_new_letter(self, row: Floats, held: str) -> bool:
        odds = self.acoustic_scale * self.last_densities([row])[self._models.gaussians]
        finals = odds[:, -1]
        is_new = finals.max() > finals[self._final_letters == held].max() + _NEW_LETTER_ODDS
        return bool(is_new and finals.max() > odds.max() - _FORMED_ODDS)

    def last_densities(self, rows: Sequence[Floats]) -> Floats:
        return self.decoder.tiles.log_densities(self.transform(np.array(rows))[-1:])[0]

    def word(
        self,
        trellis: Trellis,
        densities: Floats,
        frames: Ints,
        fps: float,
        n_best: int,
        chosen: Hypothesis | None = None,
    ) -> Word:
        """Row i of `densities` is of the recording's frame `frames[i]`.

        `trellis` is the search of those rows, and maybe of later ones. `chosen` is another
        engine's path, to describe in place of our own best.
        """
        ranked = trellis.best(max(n_best, _SHARING), len(densities))
        if not ranked:
            return Word()
        best = chosen or ranked[0]
        spellings = [hypothesis.letters for hypothesis in ranked]
        odds = [self.acoustic_scale * hypothesis.score for hypothesis in ranked]
        for free in self._unlisted.best(densities, 1) if self._unlisted else ():
            if free.letters not in spellings:
                spellings.append(free.letters)
                odds.append(self.acoustic_scale * free.score + _UNLISTED)
        shares = np.exp(np.array(odds) - max(odds))
        probabilities = dict(zip(spellings, (shares / shares.sum()).tolist(), strict=True))

        changes = [self._midpoint(s, densities) for s in best.segments if len(s.unit) == 2]
        bounds = pairwise([int(frames[0]), *frames[changes].tolist(), int(frames[-1]) + 1])
        confidences = _agreement(best.letters, probabilities)
        letters = (
            Letter(letter, first, end, first / fps, end / fps, confidence)
            for letter, (first, end), confidence in zip(
                best.letters, bounds, confidences, strict=True
            )
        )
        alternatives = (
            Alternative(format_label(h.letters), probabilities[h.letters]) for h in ranked[:n_best]
        )
        confidence = probabilities.get(best.letters, 0.0)
        return Word(format_label(best.letters), confidence, tuple(letters), tuple(alternatives))

    def _midpoint(self, segment: Segment, densities: Floats) -> int:
        """The row at which a transition reaches the later half of its states."""
        model = self._models.units.index(segment.unit)
        own = densities[segment.start : segment.end].T[self._models.gaussians[model]].copy()
        path = np.empty(own.shape[1], np.int32)
        best_path(own, 0, len(path), log_probabilities(self._models.transitions[model]), path)
        return segment.start + min(int(path.searchsorted(len(own) / 2)), len(path) - 1)


class LiveSearch:
    def __init__(self, reader: WordReader) -> None:
        self._reader, self._search = reader, Search(reader.decoder)
        self._rows: deque[Floats] = deque(maxlen=reader.transform.context + 1)
        self._densities: list[Floats] = []

    def advance(self, row: Floats) -> Letters:
        self._rows.append(row)
        self._densities.append(self._reader.last_densities(self._rows))
        self._search.advance(self._densities[-1])
        return self._search.partial().letters

    def read(self, frames: Sequence[int], fps: float, n_best: int) -> Word:
        densities, numbers = np.array(self._densities[: len(frames)]), np.array(frames, np.int32)
        return self._reader.word(self._search.trellis, densities, numbers, fps, n_best)


def _agreement(word: Letters, probabilities: dict[Letters, float]) -> Sequence[float]:
    """For each letter of `word`, the total probability of the spellings that have it there."""
    totals = np.zeros(len(word))
    for other, probability in probabilities.items():
        for block in Levenshtein.opcodes(word, other):
            if block.tag == "equal":
                totals[block.src_start : block.src_end] += probability
    return totals.clip(0, 1).tolist()
