"""Read one word: its spelling, its letters' times, its rivals and how sure all that is."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from fsr.core.arrays import Floats, Ints
from fsr.hmm.alignment import best_path
from fsr.hmm.beam import BeamDecoder
from fsr.hmm.engine import Hypothesis, Segment
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar
from fsr.hmm.models import ModelSet, log_probabilities
from fsr.hmm.network import build_network
from fsr.hmm.trellis import Trellis
from fsr.models.words import Alternative, Letter, Word
from fsr.text.letters import Letters, format_label

# Spellings that share the probability, however few the caller asks to see.
_RIVALS = 10
# The log odds, before looking, that a word is not in the dictionary.
_UNLISTED = -6.0


class WordReader:
    """`acoustic_scale` turns differences between path scores into log odds."""

    def __init__(self, models: ModelSet, grammar: Grammar, acoustic_scale: float) -> None:
        self.decoder = BeamDecoder(models, build_network(grammar, models.units))
        self.acoustic_scale = acoustic_scale
        self._models = models
        self._unlisted = (
            BeamDecoder(models, build_network(FreeSpelling(), models.units))
            if isinstance(grammar, Dictionary)
            else None
        )

    def read(
        self,
        trellis: Trellis,
        densities: Floats,
        frames: Ints,
        fps: float,
        n_best: int,
        chosen: Hypothesis | None = None,
    ) -> Word:
        """Row i of `densities` is of the recording's frame `frames[i]`.

        `trellis` is `decoder`'s search of those rows, and maybe of later ones. `chosen` is another
        engine's path, to describe in place of our own best.
        """
        ranked = trellis.best(max(n_best, _RIVALS), len(densities))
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
        rivals = (
            Alternative(format_label(h.letters), probabilities[h.letters]) for h in ranked[:n_best]
        )
        confidence = probabilities.get(best.letters, 0.0)
        return Word(format_label(best.letters), confidence, tuple(letters), tuple(rivals))

    def _midpoint(self, segment: Segment, densities: Floats) -> int:
        """The row at which a transition reaches the later half of its states."""
        model = self._models.units.index(segment.unit)
        own = densities[segment.start : segment.end].T[self._models.gaussians[model]].copy()
        path = np.empty(own.shape[1], np.int32)
        best_path(own, 0, len(path), log_probabilities(self._models.transitions[model]), path)
        return segment.start + min(int(path.searchsorted(len(own) / 2)), len(path) - 1)


def _agreement(word: Letters, probabilities: dict[Letters, float]) -> Sequence[float]:
    """For each letter of `word`, the total probability of the spellings that have it there."""
    totals = np.zeros(len(word))
    for rival, probability in probabilities.items():
        for block in Levenshtein.opcodes(word, rival):
            if block.tag == "equal":
                totals[block.src_start : block.src_end] += probability
    return totals.clip(0, 1).tolist()
