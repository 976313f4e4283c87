"""Read one word: its spelling, its letters' times, its alternatives and how sure all that is."""

from collections import deque
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from math import ceil
from typing import NamedTuple, Protocol

import numpy as np
from rapidfuzz.distance import Levenshtein

from fsr.core.arrays import Floats
from fsr.core.workers import Workers
from fsr.frontends.base import Features
from fsr.hmm.alignment import best_path
from fsr.hmm.beam import BeamDecoder, Search
from fsr.hmm.engine import Engine, Hypothesis, Segment
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar
from fsr.hmm.models import ModelSet, log_probabilities
from fsr.hmm.network import build_network
from fsr.models.words import Alternative, Letter, Word
from fsr.text.letters import Letters, format_label

# Spellings that share the probability, however few the caller asks to see.
_SHARING = 10
_DOUBTFUL_BELOW = 0.5


class Odds(NamedTuple):
    scale: float
    """Log odds for each unit of difference between path scores."""
    unlisted: float
    """The log odds, before looking, that a word is not in the dictionary."""


class Observations(NamedTuple):
    values: Floats
    rows: np.ndarray
    """The row of the features that each is of."""


class Transform(Protocol):
    """From a front end's features to what the HMMs describe."""

    @property
    def context(self) -> int:
        """How many earlier rows a stream must keep for it."""

    @property
    def lag(self) -> int:
        """How many later rows a stream should wait for."""

    @property
    def lowered_by(self) -> float: ...

    def __call__(self, values: Floats) -> Floats:
        """Row by row."""

    def observe(self, values: Floats) -> Observations:
        """Of a whole recording, only the rows that spell."""


def observe(transform: Transform, values: Floats) -> Observations:
    if len(values):
        return transform.observe(values)
    nothing = np.empty((0, observed_width(transform, values.shape[1])), np.float32)
    return Observations(nothing, np.arange(0))


def observed_width(transform: Transform, width: int) -> int:
    return int(transform(np.arange(width, dtype=np.float32)[None]).shape[1])


class WordReader:
    def __init__(
        self, transform: Transform, models: ModelSet, grammar: Grammar, odds: Odds
    ) -> None:
        self.transform, self._odds = transform, odds
        network = build_network(grammar, models.units, models.insertion_penalty)
        self.decoder = BeamDecoder(models, network)
        self._models, self._grammar = models, grammar

    @cached_property
    def free(self) -> "WordReader":
        if isinstance(self._grammar, FreeSpelling):
            return self
        return WordReader(self.transform, self._models, FreeSpelling(), self._odds)

    def begin(self) -> "LiveSearch":
        return LiveSearch(self.transform, self.free.decoder)

    def read(self, features: Features, n_best: int, engine: Engine | None = None) -> Word:
        """With an `engine`, that engine finds the best path."""
        observed, rows = observe(self.transform, features.values)
        densities = self.decoder.tiles.log_densities(observed)
        if not (ranked := self.decoder.best(densities, max(n_best, _SHARING))):
            return Word()
        best = ranked[0]
        if engine:
            (best,) = engine.decode(self._models, self._grammar, [observed], Workers(1))
            if not best.letters:  # An edited grammar may allow no path.
                return Word()
        probabilities = self._probabilities(ranked, densities)

        frames, fps = features.frames[rows], features.fps
        bounds = pairwise(
            np.append(frames, frames[-1] + 1)[self._borders(best, densities)].tolist()
        )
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
        return Word(
            format_label(best.letters),
            confidence,
            tuple(letters),
            tuple(alternatives),
            doubtful=confidence < _DOUBTFUL_BELOW,
            unlisted=sum(probabilities[h.letters] for h in ranked) < _DOUBTFUL_BELOW,
            frames_without_hand=int(
                ((frames[0] < features.gaps) & (features.gaps < frames[-1])).sum()
            ),
        )

    def _probabilities(
        self, ranked: Sequence[Hypothesis], densities: Floats
    ) -> dict[Letters, float]:
        """Of the ranked spellings and, beside a dictionary's, of the best free one."""
        odds = {path.letters: self._odds.scale * path.score for path in ranked}
        if isinstance(self._grammar, Dictionary):
            for free in self.free.decoder.best(densities, 1):
                odds.setdefault(free.letters, self._odds.scale * free.score + self._odds.unlisted)
        shares = np.exp(np.array([*odds.values()]) - max(odds.values()))
        return dict(zip(odds, (shares / shares.sum()).tolist(), strict=True))

    def _borders(self, path: Hypothesis, densities: Floats) -> list[int]:
        """The row at which each letter starts, and the row after the last letter."""
        spelling, borders = [segment for segment in path.segments if segment.unit], []
        for place, segment in enumerate(spelling):
            if len(segment.unit) == 1 or place == 0:
                borders.append(segment.start)
            if len(segment.unit) == 2:
                borders.append(self._midpoint(segment, densities))
        return [*borders, spelling[-1].end]

    def _midpoint(self, segment: Segment, densities: Floats) -> int:
        """The row at which a transition is halfway through its states."""
        model = self._models.units.index(segment.unit)
        own = densities[segment.start : segment.end].T[self._models.gaussians[model]].copy()
        path = np.empty(own.shape[1], np.int32)
        best_path(own, 0, len(path), log_probabilities(self._models.transitions[model]), path)
        # Of three states, the second is the whole move.
        states = self._models.lengths[model]
        middle = path.searchsorted([1, 2] if states == 3 else [states / 2]).mean()
        return segment.start + min(ceil(middle), len(path) - 1)


class LiveSearch:
    def __init__(self, transform: Transform, decoder: BeamDecoder) -> None:
        self._transform, self._tiles, self._search = transform, decoder.tiles, Search(decoder)
        self._rows: deque[Floats] = deque(maxlen=transform.context + 1)
        self._waiting = 0
        self._letters: Letters = ()

    def advance(self, row: Floats) -> Letters:
        """A transform that looks ahead is run on a few rows at once, which costs far less."""
        self._rows.append(row)
        self._waiting += 1
        if self._waiting > 2 * (lag := self._transform.lag):
            observed = self._transform(np.array(self._rows))[-self._waiting : -lag or None]
            for densities in self._tiles.log_densities(observed):
                self._search.advance(densities)
            self._waiting, self._letters = lag, self._search.partial().letters
        return self._letters


def _agreement(word: Letters, probabilities: dict[Letters, float]) -> Sequence[float]:
    """For each letter of `word`, the total probability of the spellings that have it there."""
    totals = np.zeros(len(word))
    for other, probability in probabilities.items():
        for block in Levenshtein.opcodes(word, other):
            if block.tag == "equal":
                totals[block.src_start : block.src_end] += probability
    return totals.clip(0, 1).tolist()
