"""A model made of a shape network and a context network, as formats 2 and 3 are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.corpus.description import CorpusDescription
from fsr.frontends.base import FrontEnd
from fsr.models.hmm_model import HmmModel, Observations, read_hmms
from fsr.models.improved import scores
from fsr.models.improved.context import REACHES, ContextFeatures, ContextNetwork
from fsr.models.improved.mlp import ScaledMlp
from fsr.models.improved.replay import Replay
from fsr.models.improved.shapes import ShapeNetwork
from fsr.models.improved.takes import Take, raised_rows
from fsr.models.settings import ImprovedSettings, Settings
from fsr.text.letters import Letters


@dataclass(frozen=True, eq=False)
class LetterScorer:
    network: ContextNetwork
    lowered_by: float

    reaches: ClassVar[tuple[int, ...]] = REACHES
    context, lag = 64, 2
    spelling_rows = staticmethod(scores.spelling_rows)
    letter_scores = staticmethod(scores.letter_scores)

    @property
    def shapes(self) -> ShapeNetwork:
        return self.network.features.shapes

    def __call__(self, values: Floats) -> Floats:
        return self.letter_scores(*self.network(values))

    def raised(self, values: Floats) -> slice:
        return raised_rows(values, self.shapes.front_end, self.lowered_by)

    def observe(self, values: Floats) -> Observations:
        raised = self.raised(values)
        shapes, context = self.network(values[raised])
        rows = np.arange(len(context))[self.spelling_rows(context)]
        if not len(rows):
            return Observations(self.letter_scores(shapes, context)[:0], rows)
        rows = rows.repeat(-(-scores.STATES // len(rows)))  # Even a still picture fills a model.
        return Observations(self.letter_scores(shapes[rows], context[rows]), raised.start + rows)


@dataclass(frozen=True, eq=False)
class NetworkModel(HmmModel):
    transform: LetterScorer
    replay: Replay
    settings: ImprovedSettings

    scorer_class: ClassVar[type[LetterScorer]] = LetterScorer

    @staticmethod
    def front_end(settings: Settings, description: CorpusDescription) -> FrontEnd:
        """It cuts off no way down. The model does that, since it knows how far its letters move."""
        return settings.grid_front_end(description)

    @classmethod
    def load(
        cls,
        arrays: Mapping[str, np.ndarray],
        settings: Settings,
        front_end: FrontEnd,
        width: int,
        **further: Any,
    ) -> Self:
        shapes = ShapeNetwork(front_end, ScaledMlp.load(arrays, "shape_"))
        reaches = cls.scorer_class.reaches
        features = ContextFeatures(shapes, arrays["axes"], settings.improved.deltas, reaches)
        network = ContextNetwork(features, ScaledMlp.load(arrays, "context_"))
        scorer = cls.scorer_class(network, float(arrays["lowered_by"]))
        replay = Replay.load(arrays, width - front_end.position_columns)
        if len(replay.means) > len(shapes.network.mlp.biases[-1]):
            raise ValueError("the replay has other letters")
        return cls(scorer, read_hmms(arrays, scorer, width), replay, settings.improved, **further)

    def arrays(self) -> dict[str, np.ndarray]:
        context = self.transform.network
        return super().arrays() | {
            **self.transform.shapes.network.arrays("shape_"),
            **context.network.arrays("context_"),
            "axes": context.features.axes,
            "lowered_by": np.array(self.lowered_by),
            **self.replay.arrays(),
        }

    def adapt(self, sequences: Sequence[Floats], words: Sequence[Letters]) -> Self:
        """Only the shape network learns. The context network takes its posteriors as before."""
        scorer = self.transform
        shapes = scorer.shapes.adapted(self._takes(sequences, words), self.replay, self.settings)
        network = replace(scorer.network, features=replace(scorer.network.features, shapes=shapes))
        return replace(self, transform=replace(scorer, network=network))

    def _takes(self, sequences: Sequence[Floats], words: Sequence[Letters]) -> list[Take]:
        alphabet = tuple(sorted(self.alphabet))
        return [
            Take.evenly("", word, values[self.transform.raised(values)], alphabet)
            for values, word in zip(sequences, words, strict=True)
        ]
