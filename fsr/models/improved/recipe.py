"""Learn the hand shapes from single frames, and then spelling from words composed of the takes."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.core.workers.blas import one_blas_thread
from fsr.models.examples import Example
from fsr.models.hmm_model import HmmModel
from fsr.models.improved.format1 import EmbeddingModel
from fsr.models.improved.format2 import Format2Model
from fsr.models.improved.model import ImprovedModel
from fsr.models.improved.shapes import ShapeTrainer
from fsr.models.improved.takes import FPS, Take
from fsr.models.model import HardCase, TrainingWarning
from fsr.models.recipe import BuiltinRecipe
from fsr.text.letters import Letters

_WORTH_A_PROCESS = 500  # Steps.


class ImprovedRecipe(BuiltinRecipe):
    """It trains without its engine."""

    name = "improved"

    @staticmethod
    def model_class(arrays: Collection[str] | None = None) -> type[HmmModel]:
        if arrays is None or "calibration_right" in arrays:
            return ImprovedModel
        return Format2Model if "axes" in arrays else EmbeddingModel

    @property
    def trains_long_in_python(self) -> bool:
        return (self.settings.improved.steps or _WORTH_A_PROCESS) >= _WORTH_A_PROCESS

    def working_fps(self, corpus_fps: float) -> float:
        return FPS

    def fit(self, examples: Sequence[Example], workers: Workers) -> ImprovedModel:
        from fsr.models.improved.training import train  # Reading needs no SciPy.

        if not (seen := [one for one in examples if len(one.values)]):
            raise FsrError("No training recording shows a hand. Run `fsr check` to see why.")
        empty = (example for example in examples if not len(example.values))
        warnings = tuple(TrainingWarning(HardCase.NO_HAND, e.id, e.signer) for e in empty)
        with one_blas_thread():
            model = train(seen, self.front_end, self.settings.improved, workers)
        return replace(model, warnings=warnings)

    def classify(
        self, frames: Floats, letters: Sequence[Letters], tested: Floats, workers: Workers
    ) -> Sequence[Letters]:
        from fsr.models.improved.training import steps_for

        # No neighbouring frames outvote a mistake here, so longer training pays.
        settings, classes = self.settings.improved, sorted(set(letters))
        takes = []
        for label, letter in enumerate(classes):
            own = frames[[letter == shown for shown in letters]]
            takes.append(Take("", np.array([label], np.int32), own, np.zeros(len(own), np.int32)))
        steps = steps_for(settings, len(frames))
        trainer = ShapeTrainer(takes, None, self.front_end, settings, steps, workers)
        trainer.learn(takes, share=2)
        posteriors = trainer.network(self.front_end.split(tested)[0])
        return [classes[label] for label in posteriors.argmax(axis=1)]

    def seeded(self, seed: int) -> Self:
        first = self.settings.improved.seed
        return replace(self, settings=self.settings.changed("improved.seed", first + seed))
