"""What a recipe takes and what it yields."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Protocol

import numpy as np

from fsr.core.arrays import Floats
from fsr.features.extractor import Extractor
from fsr.features.shelf import Track
from fsr.hmm.engine import Engine, Hypothesis
from fsr.hmm.grammar import Grammar, can_spell
from fsr.hmm.models import ModelSet
from fsr.models.examples import Example
from fsr.text.letters import Letters
from fsr.workers import Workers


class IncidentKind(Enum):
    STRETCHED = "had fewer frames than states, so its frames were repeated"
    CONSTANT_FEATURE = "has a constant feature, which got the minimum variance"
    LINEAR_FALLBACK = "trains a model with a state that no path visits, so it became linear"
    NOT_REESTIMATED = "trains a model that HRest could not improve, so HInit's was kept"
    NO_HAND = "shows no hand, so it was left out"
    NOT_A_TRANSITION = "is not a transition or a single letter, so it was left out"


@dataclass(frozen=True, slots=True)
class Incident:
    """A hard case that touched one training recording."""

    kind: IncidentKind
    signer: str
    letters: Letters


class Transform(Protocol):
    @property
    def context(self) -> int:
        """How many earlier frames a frame's values depend on."""

    def __call__(self, track: Floats) -> Floats:
        """The (frames, D) values that the models describe, from an extractor's track."""


@dataclass(frozen=True, eq=False)
class Speller:
    """Trained models, with the transform that their features went through."""

    transform: Transform
    models: ModelSet
    incidents: tuple[Incident, ...] = field(default=(), kw_only=True)

    def spell(
        self, tracks: Sequence[Track], grammar: Grammar, engine: Engine, workers: Workers
    ) -> list[Hypothesis]:
        sequences = [self.transform(np.asarray(track)) for track in tracks]
        return engine.decode(self.models, grammar, sequences, workers)

    def unspellable(self, words: Iterable[Letters]) -> list[Letters]:
        """The words that need a model which training did not yield."""
        units = set(self.models.units)
        return [word for word in words if not can_spell(word, units)]


class Recipe(Protocol):
    """A way from recordings to a speller. Recipes are hashable and picklable."""

    @property
    def extractor(self) -> Extractor: ...

    def fit(
        self,
        examples: Sequence[Example],
        names: Sequence[str] | None,
        engine: Engine,
        workers: Workers,
    ) -> Speller:
        """`names` are those of the tracks' columns; without names, all columns are used."""
