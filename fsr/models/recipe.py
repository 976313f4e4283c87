"""The seam behind which methods differ: a recipe fits a model, and a model reads features."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import ClassVar, Self

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.user_code import UserCode
from fsr.core.workers import Workers
from fsr.frontends.base import FrontEnd
from fsr.hmm.engine import Engine
from fsr.hmm.grammar import Grammar
from fsr.models.examples import Example, Values
from fsr.models.model import Decoder, StorableModel
from fsr.models.phrases import decoder_of, learn_spacing, parts_of, read_values, reader_of, unspaced
from fsr.models.reader import RIVALS
from fsr.models.settings import Settings
from fsr.text.letters import Letters, format_label

FEATURES = "paper.features"


@dataclass(frozen=True)
class Recipe(ABC):
    """A way from examples to a model. Recipes are hashable and picklable."""

    settings: Settings
    front_end: FrontEnd
    engine: Engine

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def reads(self, setting: str) -> bool:
        """Whether a key such as `hand.leaf` has any effect on it."""

    @abstractmethod
    def fit(self, examples: Sequence[Example], workers: Workers) -> Decoder: ...

    def decoder(self, examples: Sequence[Example], workers: Workers) -> Decoder:
        """What a table tests: the model that `fit` gives, and all that reads phrases with it."""
        return self.fit(examples, workers)

    @property
    def trains_long_in_python(self) -> bool:
        """Whether several fits at once are worth a process each."""
        return False

    @property
    def trains_units_apart(self) -> bool:
        """Whether each transition has a model, which needs recordings of its own."""
        return False

    @property
    def features_setting(self) -> str:
        """The key that chooses its columns, if they can be chosen."""
        return FEATURES if self.reads(FEATURES) else ""

    @property
    def features(self) -> Sequence[str] | None:
        """What that key holds."""
        return attrgetter(key)(self.settings) if (key := self.features_setting) else None

    @property
    def takes_dev(self) -> bool:
        return False

    @property
    def user_code(self) -> Sequence[UserCode]:
        return ()

    def obstacle(
        self, trained: Collection[Letters], words: Collection[Letters], whole: bool
    ) -> str:
        """Why a model of the `trained` labels could read nothing of these `words`, if that is so.

        With a dictionary, it would have to read one of them `whole`.
        """
        return ""

    def working_fps(self, corpus_fps: float) -> float:
        """The frame rate at which it takes its examples, and at which its models read."""
        return corpus_fps

    def seeded(self, seed: int) -> Self:
        """For one of several repeats, counted from 0. A recipe without chance stays the same."""
        return self

    def frame_classifier(self) -> "Recipe":
        """Its form for recordings that are one frame each."""
        return self

    def confidences(
        self, model: Decoder, answers: Sequence[tuple[Values, Letters]], grammar: Grammar
    ) -> Sequence[float | None]:
        """How sure one of its models is of what it has read from each of these features."""
        return [None] * len(answers)

    def notes(self, has_dictionary: bool) -> list[str]:
        """What a reader of its results should know about how it answers."""
        return []

    def caveats(self) -> list[str]:
        """How it departs from what its name promises, beyond its settings. Every file says so."""
        return []

    def record(self) -> dict[str, object]:
        """What else its results depend on, as plain values for their JSON file."""
        return {}


class ModelRecipe(Recipe):
    """Its models score frames, can be kept in a file, and serve a recogniser."""

    @abstractmethod
    def fit(self, examples: Sequence[Example], workers: Workers) -> StorableModel: ...

    def decoder(self, examples: Sequence[Example], workers: Workers) -> Decoder:
        model = self.fit(unspaced(examples), workers)
        spacing = learn_spacing(model, self.front_end, examples, workers)
        return decoder_of(model, spacing, self.front_end)

    def confidences(
        self, model: Decoder, answers: Sequence[tuple[Values, Letters]], grammar: Grammar
    ) -> Sequence[float | None]:
        """As `recognize` gives them."""
        own, spacing = parts_of(model)
        reader, found = reader_of(own, grammar, spacing, self.front_end), []
        for values, letters in answers:
            word = read_values(reader, values, RIVALS)
            rivals = {one.text: one.confidence for one in word.n_best}
            found.append(round(rivals.get(format_label(letters), 0.0), 4))
        return found


class BuiltinRecipe(ModelRecipe):
    """One of fsr's own."""

    name: ClassVar[str]
    """Also that of its table of settings. A key there takes the place of one under `hand`."""

    @classmethod
    def reads(cls, setting: str) -> bool:
        table, _, key = setting.partition(".")
        own = type(getattr(Settings(), cls.name)).model_fields
        return table == cls.name or (table == "hand" and key not in own)

    def caveats(self) -> list[str]:
        return self.engine.templates.caveats()

    def record(self) -> dict[str, object]:
        return self.engine.templates.record()

    def frame_classifier(self) -> Recipe:
        from fsr.models.frame_classifier import FrameClassifier  # It is a recipe itself.

        return FrameClassifier(self.settings, self.front_end, self.engine, self)

    @staticmethod
    @abstractmethod
    def model_class(arrays: Collection[str] | None = None) -> type[StorableModel]:
        """That of its new models, or of a file that holds these arrays."""

    @abstractmethod
    def classify(
        self, frames: Floats, letters: Sequence[Letters], tested: Floats, workers: Workers
    ) -> Sequence[Letters]:
        """The letter of each tested frame on its own, after training on labelled frames."""


def changed_settings(settings: Settings, reads: Callable[[str], bool]) -> list[str]:
    """As a caveat, if any that has an effect is not at its default."""
    changes = ((key, value) for key, value in settings.changes().items() if reads(key))
    shown = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in changes]
    return [f"Changed settings: {'; '.join(shown)}."] if shown else []


def require_effective(recipes: Sequence[Recipe]) -> None:
    """Refuse a key under [hand] that is overridden in every recipe that is to be trained, and
    one under [own] that none of the user's classes takes.
    """
    for recipe in recipes:
        own = recipe.settings.model_dump(mode="json").get(recipe.name, {})
        for setting, value in recipe.settings.changes().items():
            table, _, key = setting.partition(".")
            if table == "own" and recipe.user_code and not any(r.reads(setting) for r in recipes):
                raise FsrError(
                    f"{setting} has no effect, since {recipe.name} is no class whose __init__ has "
                    f"a parameter {key}. Check its spelling, or leave it out."
                )
            is_overridden = table == "hand" and own.get(key, value) != value
            if is_overridden and not any(one.reads(setting) for one in recipes):
                raise FsrError(
                    f"{setting} has no effect on the {recipe.name} recipe, which has a {key} of "
                    f"its own. Set it under [{recipe.name}], or leave it out."
                )
