"""Learn the hand shapes from single frames, and then spelling from words composed of the takes."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.models.examples import Example
from fsr.models.hmm_model import HmmModel
from fsr.models.improved.format1 import EmbeddingModel
from fsr.models.improved.model import ImprovedModel, LetterScorer
from fsr.models.improved.scores import letter_hmms
from fsr.models.improved.shapes import learn_shapes
from fsr.models.improved.takes import Take, raised_rows, reach_of, shards_of
from fsr.models.model import HardCase, TrainingWarning
from fsr.models.recipe import BuiltinRecipe
from fsr.text.letters import Letters


class ImprovedRecipe(BuiltinRecipe):
    """It trains without its engine."""

    name = variant = classifier = "improved"

    @staticmethod
    def model_class(arrays: Collection[str] | None = None) -> type[HmmModel]:
        return ImprovedModel if arrays is None or "axes" in arrays else EmbeddingModel

    def fit(self, examples: Sequence[Example], workers: Workers) -> ImprovedModel:
        from fsr.models.improved.teaching import learn_context  # Reading needs no SciPy.

        settings, front_end = self.settings.improved, self.front_end
        if not (seen := [one for one in examples if len(one.values)]):
            raise FsrError("No training recording shows a hand. Run `fsr check` to see why.")
        alphabet = tuple(sorted({letter for example in seen for letter in example.letters}))
        first, *further = shards_of(seen)
        lowered_by = settings.lowered_by + reach_of(first, front_end)

        def takes_of(shard: Sequence[Example]) -> list[Take]:
            takes = []
            for example in shard:
                values = np.asarray(example.values)
                raised = values[raised_rows(values, front_end, lowered_by)]
                takes.append(Take.evenly(example.signer, example.letters, raised, alphabet))
            return takes

        idle, later = front_end.idle_shapes(), [partial(takes_of, shard) for shard in further]
        shapes, takes, frames = learn_shapes(
            takes_of(first), idle, front_end, settings, workers, later
        )
        memory = frames.summarised(front_end)
        del frames
        scorer = LetterScorer(learn_context(shapes, takes, idle, settings, workers), lowered_by)
        empty = (example for example in examples if not len(example.values))
        warnings = tuple(TrainingWarning(HardCase.NO_HAND, e.id, e.signer) for e in empty)
        return ImprovedModel(scorer, letter_hmms(alphabet), memory, settings, warnings=warnings)

    def classify(
        self, frames: Floats, letters: Sequence[Letters], tested: Floats, workers: Workers
    ) -> Sequence[Letters]:
        # No neighbouring frames outvote a mistake here, so longer training pays.
        settings, classes = self.settings.improved, sorted(set(letters))
        settings = settings.model_copy(update={"steps": 2 * settings.steps})
        takes = []
        for label, letter in enumerate(classes):
            own = frames[[letter == shown for shown in letters]]
            takes.append(Take("", np.array([label], np.int32), own, np.zeros(len(own), np.int32)))
        shapes, _, _ = learn_shapes(takes, None, self.front_end, settings, workers)
        return [classes[n] for n in shapes(self.front_end.split(tested)[0]).argmax(axis=1)]

    def seeded(self, seed: int) -> Self:
        first = self.settings.improved.seed
        return replace(self, settings=self.settings.changed("improved.seed", first + seed))
