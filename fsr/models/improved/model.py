"""The improved recipe's model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.corpus.description import CorpusDescription
from fsr.frontends.base import FrontEnd
from fsr.models.confidence import Calibration
from fsr.models.hmm_model import HmmModel, Observations, read_hmms
from fsr.models.improved.context import REACH, ContextNetwork, Surroundings
from fsr.models.improved.memory import Memory
from fsr.models.improved.mlp import Network
from fsr.models.improved.scores import STATES, letter_scores, spelling_rows
from fsr.models.improved.shapes import ShapeNetwork
from fsr.models.improved.takes import Take, raised_rows
from fsr.models.settings import ImprovedSettings, Settings
from fsr.text.letters import Letters


@dataclass(frozen=True, eq=False)
class LetterScorer:
    network: ContextNetwork
    lowered_by: float

    context, lag = 2 * REACH, 2

    @property
    def shapes(self) -> ShapeNetwork:
        return self.network.surroundings.shapes

    def __call__(self, values: Floats) -> Floats:
        return letter_scores(*self.network(values))

    def observe(self, values: Floats) -> Observations:
        raised = raised_rows(values, self.shapes.front_end, self.lowered_by)
        shapes, context = self.network(values[raised])
        rows = np.arange(len(context))[spelling_rows(context)]
        if not len(rows):
            return Observations(letter_scores(shapes, context)[:0], rows)
        rows = rows.repeat(-(-STATES // len(rows)))  # Even a still picture fills a model.
        return Observations(letter_scores(shapes[rows], context[rows]), raised.start + rows)


@dataclass(frozen=True, eq=False)
class ImprovedModel(HmmModel):
    transform: LetterScorer
    memory: Memory
    settings: ImprovedSettings

    calibration = Calibration(scale=0.45, unlisted=-2.5)  # Fitted on real development data.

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
    ) -> Self:
        shapes = ShapeNetwork(front_end, Network.load(arrays, "shape_"))
        surroundings = Surroundings(shapes, arrays["axes"], settings.improved.deltas)
        network = ContextNetwork(surroundings, Network.load(arrays, "context_"))
        scorer = LetterScorer(network, float(arrays["lowered_by"]))
        memory = Memory.load(arrays, width - front_end.position_columns)
        if len(memory.means) > len(shapes.network.mlp.biases[-1]):
            raise ValueError("the memory has other letters")
        return cls(scorer, read_hmms(arrays, scorer, width), memory, settings.improved)

    def arrays(self) -> dict[str, np.ndarray]:
        context = self.transform.network
        return super().arrays() | {
            **self.transform.shapes.network.arrays("shape_"),
            **context.network.arrays("context_"),
            "axes": context.surroundings.axes,
            "lowered_by": np.array(self.lowered_by),
            **self.memory.arrays(),
        }

    def adapt(self, sequences: Sequence[Floats], words: Sequence[Letters]) -> Self:
        """Only the shape network learns. The context network takes its verdicts as before."""
        scorer, alphabet = self.transform, tuple(sorted(self.alphabet))
        front_end = scorer.shapes.front_end
        takes = [
            Take.evenly("", word, values[raised_rows(values, front_end, self.lowered_by)], alphabet)
            for values, word in zip(sequences, words, strict=True)
        ]
        shapes = scorer.shapes.adapted(takes, self.memory, self.settings)
        surroundings = replace(scorer.network.surroundings, shapes=shapes)
        network = replace(scorer.network, surroundings=surroundings)
        return replace(self, transform=replace(scorer, network=network))
