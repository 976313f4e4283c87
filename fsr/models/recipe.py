"""The seam behind which methods differ: a recipe fits a model, and a model reads features."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from fsr.core.arrays import Floats
from fsr.core.workers import Workers
from fsr.frontends.base import FrontEnd
from fsr.hmm.engine import Engine
from fsr.models.examples import Example
from fsr.models.model import Decoder, StorableModel
from fsr.models.settings import Settings
from fsr.text.letters import Letters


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
    def model_class(arrays: Collection[str] | None = None) -> type[StorableModel]:
        """That of its new models, or of a file that holds these arrays."""

    @abstractmethod
    def fit(self, examples: Sequence[Example], workers: Workers) -> StorableModel: ...
