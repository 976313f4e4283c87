"""Read one word from any model's scores: its spelling, its letters' times and its alternatives."""

from collections import deque
from functools import cached_property
from itertools import pairwise
from math import ceil

import numpy as np

from fsr.core.arrays import Floats
from fsr.frontends.base import Features
from fsr.hmm.alignment import best_path
from fsr.hmm.beam import BeamDecoder, Search
from fsr.hmm.engine import Hypothesis, Segment
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar
from fsr.hmm.models import log_probabilities
from fsr.hmm.topology import Topology
from fsr.models.confidence import Evidence
from fsr.models.model import Model
from fsr.models.words import Alternative, Letter, Word
from fsr.text.letters import Letters, format_label

# Spellings that are weighed against each other, however few the caller asks to see.
RIVALS = 10
DOUBTFUL_BELOW = 0.5


class WordReader:
    """A model that is prepared for one grammar."""

    def __init__(self, model: Model, grammar: Grammar) -> None:
        self.model, self._grammar = model, grammar
        self.decoder = BeamDecoder(model.topology, model.topology.network(grammar))

    @cached_property
    def free(self) -> "WordReader":
        """The same model, for free spelling."""
        if isinstance(self._grammar, FreeSpelling):
            return self
        return WordReader(self.model, FreeSpelling())

    def begin(self) -> "LiveSearch":
        return LiveSearch(self.model, self.free.decoder)

    def read(self, features: Features, n_best: int) -> Word:
        if not (len(features.values) and (evidence := self.search(features.values, n_best))):
            return Word()
        confidence, spelled = self.model.confidence(evidence), evidence.best.letters
        frames, fps = features.frames[evidence.rows], features.fps
        bounds = pairwise(np.append(frames, frames[-1] + 1)[evidence.borders].tolist())
        letters = (
            Letter(letter, first, end, first / fps, end / fps, own)
            for letter, (first, end), own in zip(spelled, bounds, confidence.letters, strict=True)
        )
        alternatives = (
            Alternative(format_label(path.letters), confidence.spellings[path.letters])
            for path in evidence.ranked[:n_best]
        )
        whole = confidence.spellings.get(spelled, 0.0)
        return Word(
            format_label(spelled),
            whole,
            tuple(letters),
            tuple(alternatives),
            doubtful=whole < DOUBTFUL_BELOW,
            unlisted=confidence.unlisted > 0.5,
            frames_without_hand=int(
                ((frames[0] < features.gaps) & (features.gaps < frames[-1])).sum()
            ),
        )

    def search(self, values: Floats, n_best: int = 1) -> Evidence | None:
        scores, rows = self.model.score_word(values)
        if not (ranked := self.decoder.best(scores, max(n_best, RIVALS))):
            return None
        best = self.model.engine_path(values, self._grammar) or ranked[0]
        if not best.letters:  # An edited grammar may allow no path.
            return None
        is_listed = isinstance(self._grammar, Dictionary)
        free = self.free.decoder.best(scores, RIVALS) if is_listed else []
        borders = letter_borders(best, scores, self.model.topology)
        return Evidence(values, rows, scores, best, borders, ranked, free)


class LiveSearch:
    """A word that is being spelled."""

    def __init__(self, model: Model, decoder: BeamDecoder) -> None:
        self._model, self._search = model, Search(decoder)
        earlier, self._lag = model.context
        self._rows: deque[Floats] = deque(maxlen=earlier + 1)
        self._waiting = 0
        self._letters: Letters = ()

    def advance(self, row: Floats) -> Letters:
        """Take the next row of features. Returns the letters so far, whatever the grammar.

        A model that looks ahead is run on a few rows at once, which costs far less.
        """
        self._rows.append(row)
        self._waiting += 1
        if self._waiting > 2 * (lag := self._lag):
            for scores in self._model.score(np.array(self._rows))[-self._waiting : -lag or None]:
                self._search.advance(scores)
            self._waiting, self._letters = lag, self._search.partial().letters
        return self._letters


def letter_borders(path: Hypothesis, scores: Floats, topology: Topology) -> list[int]:
    """The row at which each letter starts, and the row after the last letter."""
    spelling, borders = [segment for segment in path.segments if segment.unit], []
    for place, segment in enumerate(spelling):
        if len(segment.unit) == 1 or place == 0:
            borders.append(segment.start)
        if len(segment.unit) == 2:
            borders.append(_midpoint(segment, scores, topology))
    return [*borders, spelling[-1].end]


def _midpoint(segment: Segment, scores: Floats, topology: Topology) -> int:
    """The row at which a transition is halfway through its states."""
    unit = topology.units.index(segment.unit)
    own = scores[segment.start : segment.end].T[topology.columns[unit]].copy()
    path = np.empty(own.shape[1], np.int32)
    best_path(own, 0, len(path), log_probabilities(topology.transitions[unit]), path)
    # Of three states, the second is the whole move.
    states = topology.lengths[unit]
    middle = path.searchsorted([1, 2] if states == 3 else [states / 2]).mean()
    return segment.start + min(ceil(middle), len(path) - 1)
