"""The improved recipe's model, of format 3: the networks, and what tells how sure they are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np

from fsr.core.arrays import Doubles, Floats
from fsr.frontends.base import FrontEnd
from fsr.hmm.engine import Hypothesis
from fsr.models.confidence import Calibration, Confidence, Evidence, shared_letters
from fsr.models.improved.calibrator import Calibrator, among_listed
from fsr.models.improved.networks import NetworkModel
from fsr.models.improved.novelty import Novelty
from fsr.models.improved.shapes import Frames
from fsr.models.reader import letter_borders
from fsr.models.settings import Settings
from fsr.text.letters import Letters

# A letter is judged by the better quarter of its frames, since the others lead into and out of it.
_QUANTILE = 0.75


@dataclass(frozen=True, eq=False)
class ImprovedModel(NetworkModel):
    novelty: Novelty
    calibrator: Calibrator

    @property
    def calibration(self) -> Calibration:  # type: ignore[override]
        return Calibration(self.calibrator.scale, 0)

    @classmethod
    def load(
        cls,
        arrays: Mapping[str, np.ndarray],
        settings: Settings,
        front_end: FrontEnd,
        width: int,
        **further: Any,
    ) -> Self:
        own = {"novelty": Novelty.load(arrays), "calibrator": Calibrator.load(arrays)}
        return super().load(arrays, settings, front_end, width, **own)

    def arrays(self) -> dict[str, np.ndarray]:
        return super().arrays() | self.novelty.arrays() | self.calibrator.arrays()

    def adapt(self, sequences: Sequence[Floats], words: Sequence[Letters]) -> Self:
        adapted = super().adapt(sequences, words)
        shapes = adapted.transform.shapes
        own = Frames.of([*map(shapes.align, self._takes(sequences, words))], shapes.front_end)
        return replace(adapted, novelty=shapes.novelty(self.replay, own))

    def confidence(self, evidence: Evidence) -> Confidence:
        paths = [*evidence.free, evidence.best, *evidence.ranked]
        free = self.calibrator(self.cues(evidence, paths), paths)
        return among_listed(free, evidence.best.letters, evidence.ranked) if evidence.free else free

    def cues(self, evidence: Evidence, paths: Sequence[Hypothesis]) -> Doubles:
        """(letters, cues): what speaks for each letter of the first path, against the others."""
        scorer, alphabet = self.transform, sorted(self.alphabet)
        raised = scorer.raised(evidence.values)
        shapes, context = scorer.network(evidence.values[raised])
        embeddings = scorer.shapes.embed(scorer.shapes.front_end.split(evidence.values[raised])[0])
        best, cues = paths[0], []
        borders = letter_borders(best, evidence.scores, self.topology)
        for letter, (first, end) in zip(best.letters, pairwise(borders), strict=True):
            label = alphabet.index(letter)
            rows = evidence.rows[first : max(end, first + 1)] - raised.start
            of_frames = (
                -self.novelty(embeddings[rows], label),
                _log_odds(shapes[rows, label]),
                _log_odds(context[rows, label]),
            )
            cues.append(np.quantile(of_frames, _QUANTILE, axis=1))
        return np.column_stack([cues, np.log1p(_leads(paths))])


def _log_odds(log_probabilities: Floats) -> Floats:
    return log_probabilities - np.log(1e-6 - np.expm1(log_probabilities))


def _leads(paths: Sequence[Hypothesis]) -> Doubles:
    """For each letter of the first path, how far behind the best path without that letter is."""
    best = paths[0]
    gaps = np.array([max(0, best.score - path.score) for path in paths])[:, None]
    is_shared = [shared_letters(best.letters, path.letters) for path in paths]
    return np.where(is_shared, gaps.max(), gaps).min(axis=0)
