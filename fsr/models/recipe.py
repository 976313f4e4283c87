"""The seam behind which methods differ: a recipe fits a model, and a model reads features."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Protocol, Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.workers import Workers
from fsr.frontends.base import Features, FrontEnd
from fsr.frontends.depth.descriptors.extractor import Extractor
from fsr.hmm.engine import Engine
from fsr.hmm.grammar import Grammar
from fsr.hmm.htk.template_files import Templates
from fsr.models.examples import Example, Values
from fsr.models.settings import Settings
from fsr.models.words import Word
from fsr.text.letters import Letters


class HardCase(Enum):
    """Each value ends the words "training recordings"."""

    STRETCHED = "with fewer frames than states; frames repeated"
    CONSTANT_FEATURE = "with a constant feature; minimum variance used"
    LINEAR_FALLBACK = "whose model had an unvisited state; made linear"
    NOT_REESTIMATED = "whose model HRest could not improve; HInit's kept"
    SKIPPED = "that no path fitted in a pass of HERest; skipped there"
    NO_HAND = "without a hand; left out"
    NOT_A_TRANSITION = "of more than two letters; left out"

    @property
    def leaves_out(self) -> bool:
        return self in (HardCase.NO_HAND, HardCase.NOT_A_TRANSITION)


@dataclass(frozen=True, slots=True)
class TrainingWarning:
    case: HardCase
    id: str
    signer: str


class LiveWord(Protocol):
    """A word that is being spelled."""

    def advance(self, row: Floats) -> Letters:
        """Take the next row of features. Returns the letters so far, whatever the grammar."""


class Reader(Protocol):
    """A model that is prepared for one grammar."""

    @property
    def free(self) -> "Reader":
        """The same model, for free spelling."""

    def read(self, features: Features, n_best: int, engine: Engine | None = None) -> Word: ...

    def begin(self) -> LiveWord: ...


class Decoder(Protocol):
    """What a table needs of a model."""

    @property
    def warnings(self) -> Sequence[TrainingWarning]: ...

    def decode(
        self, sequences: Sequence[Values], grammar: Grammar, engine: Engine, workers: Workers
    ) -> list[Letters]: ...

    def unspellable(self, words: Iterable[Letters]) -> list[Letters]:
        """The words that need something which training did not yield."""


class Model(Decoder, Protocol):
    """What a recogniser needs. Models are picklable, and never change."""

    @property
    def alphabet(self) -> set[str]: ...

    @property
    def language_weight(self) -> float:
        """What puts an n-gram's log probabilities on the scale of this model's scores."""

    @property
    def lowered_by(self) -> float:
        """Metres by which the hand must be lower for it to leave out a recording's ends."""

    def reader(self, grammar: Grammar) -> Reader: ...

    def adapt(self, sequences: Sequence[Floats], words: Sequence[Letters]) -> Self: ...

    def arrays(self) -> dict[str, np.ndarray]:
        """All that its recipe's `load` needs."""

    def htk_files(
        self,
        grammar: Grammar,
        values: Floats | None,
        fps: float,
        templates: Templates | None = None,
    ) -> dict[str, bytes]:
        """What HVite needs to decode, by file name. With `values`, also its input."""


@dataclass(frozen=True)
class Recipe(ABC):
    """A way from examples to a model. Recipes are hashable and picklable."""

    settings: Settings
    front_end: FrontEnd
    engine: Engine

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def variant(self) -> str:
        """What the names of its results end in. The paper's have no ending."""

    @property
    @abstractmethod
    def classifier(self) -> str:
        """What `classify` is called in a table."""

    @property
    def trains_units_apart(self) -> bool:
        """Whether each transition needs recordings of its own. A fit can then use many workers."""
        return False

    @property
    def runs_in_python(self) -> bool:
        """Whether it holds the interpreter lock, so that its folds need a process each."""
        return False

    @abstractmethod
    def fit(self, examples: Sequence[Example], workers: Workers) -> Decoder: ...

    @abstractmethod
    def classify(
        self, frames: Floats, letters: Sequence[Letters], tested: Floats, workers: Workers
    ) -> Sequence[Letters]:
        """The letter of each tested frame on its own, after training on labelled frames."""

    def seeded(self, seed: int) -> Self:
        """For one of several repeats, counted from 0. A recipe without chance stays the same."""
        return self

    def systems(self, states: Mapping[str, int]) -> dict[str, Self]:
        """The columns of a table for which the paper gives its topologies these `states`."""
        return {self.name: self}

    def notes(self, columns: Mapping[str, Self], has_dictionary: bool) -> list[str]:
        """What stands under a table of these of its `systems`."""
        return []

    def caveats(self) -> list[str]:
        """How it departs from what its name promises, beyond its settings. Every file says so."""
        return []

    def record(self) -> dict[str, object]:
        """What else its results depend on, as plain values for their JSON file."""
        return {}


class BuiltinRecipe(Recipe):
    """Its models can be kept in a file, and serve a recogniser."""

    def caveats(self) -> list[str]:
        return self.engine.templates.caveats()

    def record(self) -> dict[str, object]:
        return self.engine.templates.record()

    @staticmethod
    @abstractmethod
    def extractor(settings: Settings) -> Extractor:
        """What describes a hand in depth."""

    @abstractmethod
    def fit(self, examples: Sequence[Example], workers: Workers) -> Model: ...

    @staticmethod
    @abstractmethod
    def load(
        arrays: Mapping[str, np.ndarray], settings: Settings, front_end: FrontEnd, width: int
    ) -> Model:
        """The model whose `arrays` these are. Raises ValueError if they do not fit together."""
