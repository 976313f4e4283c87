"""Read stills: each recording is one frame, and that frame is one letter."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.hmm.grammar import Grammar
from fsr.models.examples import Example, Values
from fsr.models.model import Decoder, HardCase, TrainingWarning
from fsr.models.recipe import BuiltinRecipe, Recipe
from fsr.text.letters import Letters


@dataclass(frozen=True)
class FrameClassifier(Recipe):
    """A built-in recipe's `classify`, as a recipe of its own."""

    inner: BuiltinRecipe

    @property
    def name(self) -> str:
        return self.inner.name

    def reads(self, setting: str) -> bool:
        return self.inner.reads(setting)

    def seeded(self, seed: int) -> Self:
        return type(self)(self.settings, self.front_end, self.engine, self.inner.seeded(seed))

    def fit(self, examples: Sequence[Example], workers: Workers) -> Decoder:
        shown = [one for one in examples if len(one.values)]
        if len({one.letters for one in shown}) < 2:
            raise FsrError(
                f"The {len(shown)} of {len(examples)} training frames that show a hand hold fewer "
                "than two letters. Run `fsr inspect` on a frame to see why."
            )
        empty = (one for one in examples if not len(one.values))
        warnings = [TrainingWarning(HardCase.NO_HAND, one.id, one.signer) for one in empty]
        return _LabelledFrames(self.inner, shown, warnings)


@dataclass(frozen=True, eq=False)
class _LabelledFrames(Decoder):
    """The classifier is trained as it is asked, since it is asked only once."""

    recipe: BuiltinRecipe
    examples: Sequence[Example]
    warnings: Sequence[TrainingWarning]

    def decode(
        self, sequences: Sequence[Values], grammar: Grammar, workers: Workers
    ) -> list[Letters]:
        if not (shown := [np.asarray(one)[0] for one in sequences if len(one)]):
            return [()] * len(sequences)
        frames = np.array([np.asarray(one.values)[0] for one in self.examples])
        letters = [one.letters for one in self.examples]
        answers = iter(self.recipe.classify(frames, letters, np.array(shown), workers))
        return [next(answers) if len(one) else () for one in sequences]

    def unspellable(self, words: Iterable[Letters]) -> list[Letters]:
        known = {one.letters for one in self.examples}
        return [word for word in words if word not in known]
