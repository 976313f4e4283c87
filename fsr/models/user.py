"""A user's own class as a recipe: `fit(sequences, labels)`, and then `predict(sequences)`."""

import inspect
import random
import sys
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.user_code import UserCode
from fsr.core.workers import Workers
from fsr.corpus.description import CorpusDescription
from fsr.hmm.engine import Engine
from fsr.hmm.grammar import Dictionary, Grammar
from fsr.models.columns import choose_columns
from fsr.models.examples import Example, Values
from fsr.models.model import Decoder, HardCase, TrainingWarning
from fsr.models.paper import PaperModel
from fsr.models.recipe import FEATURES, Recipe
from fsr.models.settings import Settings
from fsr.text.letters import SPACE, Letters, parse_text, parse_word

_SEED_NAMES = ("seed", "random_state")


@dataclass(frozen=True)
class UserRecipe(Recipe):
    code: UserCode
    seed: int = 0

    @classmethod
    def open(
        cls, code: UserCode, description: CorpusDescription, engine: Engine, settings: Settings
    ) -> Self:
        """It gets the features that the paper's recipe gets."""
        return cls(settings, PaperModel.front_end(settings, description), engine, code)

    @property
    def name(self) -> str:
        return self.code.name

    @property
    def user_code(self) -> Sequence[UserCode]:
        return [self.code]

    def reads(self, setting: str) -> bool:
        return setting == FEATURES or setting.startswith(("hand.", "descriptors."))

    def __post_init__(self) -> None:
        if not all(callable(getattr(self.code.load(), step, None)) for step in ("fit", "predict")):
            raise FsrError(
                f"{self.name} is no recipe. Give a class with the methods fit(sequences, labels) "
                "and predict(sequences)."
            )

    def seeded(self, seed: int) -> Self:
        return replace(self, seed=seed)

    def notes(self, has_dictionary: bool) -> list[str]:
        is_corrected = has_dictionary and not _takes_words(self.code.load())
        return [f"Each answer of {self.name} is taken to the nearest word."] * is_corrected

    def fit(self, examples: Sequence[Example], workers: Workers) -> "UserModel":
        if not (usable := [one for one in examples if len(one.values)]):
            raise FsrError("No training recording shows a hand. Run `fsr check` to see why.")
        own, columns = self._instance(), self._columns(usable[0].values)
        sequences = [np.asarray(one.values).take(columns, axis=1) for one in usable]
        if _is_classifier(own):
            if any(len(one) > 1 for one in sequences):
                raise FsrError(
                    f"{self.name} classifies single frames, so it serves stills and Table 7 only. "
                    "Here, give a class with fit(sequences, labels) and predict(sequences)."
                )
            own = _OnScaledFrames(own)
        with self.code.running("in fit"):
            own.fit(sequences, [one.letters for one in usable])
        empty = (one for one in examples if not len(one.values))
        warnings = tuple(TrainingWarning(HardCase.NO_HAND, one.id, one.signer) for one in empty)
        alphabet = {letter for one in usable for letter in one.letters}
        return UserModel(self.code, own, columns, alphabet, warnings)

    def _columns(self, values: Values) -> list[int]:
        return choose_columns(self.front_end, self.settings.paper.features, values.shape[1])

    def _instance(self) -> Any:
        """A fresh one, seeded in every way that it may take."""
        given = self.code.load()
        random.seed(self.seed)
        np.random.seed(self.seed)
        with self.code.running("as it was made"):
            if isinstance(given, type):
                names = inspect.signature(given).parameters
                return given(**{name: self.seed for name in _SEED_NAMES if name in names})
            own = deepcopy(given)
            if hasattr(own, "get_params"):
                seeds = [key for key in own.get_params() if key.split("__")[-1] in _SEED_NAMES]
                own.set_params(**{k: _shifted(own.get_params()[k], self.seed) for k in seeds})
            else:
                for name in _SEED_NAMES & vars(own).keys():
                    setattr(own, name, _shifted(getattr(own, name), self.seed))
            return own


class _OnScaledFrames:
    """A scikit-learn classifier takes the SVM's place, and so gets scaled frames as it does."""

    def __init__(self, classifier: Any) -> None:
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import MinMaxScaler

        self._pipeline = make_pipeline(MinMaxScaler(), classifier)

    def fit(self, sequences: Sequence[Floats], labels: Sequence[Letters]) -> None:
        self._classes = sorted(set(labels))
        self._pipeline.fit(np.vstack(sequences), np.array([*map(self._classes.index, labels)]))

    def predict(self, sequences: Sequence[Floats]) -> list[Letters]:
        numbers = self._pipeline.predict(np.array([one[0] for one in sequences]))
        return [self._classes[int(number)] for number in numbers]


@dataclass(frozen=True, eq=False)
class UserModel(Decoder):
    code: UserCode
    own: Any
    columns: list[int]
    alphabet: set[str]
    warnings: tuple[TrainingWarning, ...]

    def unspellable(self, words: Iterable[Letters]) -> list[Letters]:
        return [word for word in words if not self.alphabet.issuperset(word)]

    def decode(
        self, sequences: Sequence[Values], grammar: Grammar, workers: Workers
    ) -> list[Letters]:
        words = list(grammar.words) if isinstance(grammar, Dictionary) else None
        answers = iter(self.read([one for one in sequences if len(one)], words))
        return [next(answers) if len(one) else () for one in sequences]

    def read(self, sequences: Sequence[Values], words: list[Letters] | None) -> list[Letters]:
        if not sequences:
            return []
        given = [np.asarray(one).take(self.columns, axis=1) for one in sequences]
        language = {"words": words and list(words)} if _takes_words(self.own) else {}
        with self.code.running("in predict"):
            answers = self.own.predict(given, **language)
            answers = list(answers) if isinstance(answers, Iterable) else []
        if len(answers) != len(sequences):
            raise FsrError(
                f"{self.code.name}.predict gave {len(answers)} answers for {len(sequences)} "
                "sequences. Return a list with one for each."
            )
        read = list(map(self._letters, answers))
        if not words:
            return read
        nearest = {
            one: extractOne(one, words, scorer=Levenshtein.distance) for one in set(read) if one
        }
        return [found[0] if (found := nearest.get(one)) else () for one in read]

    def _letters(self, answer: object) -> Letters:
        """Text is read as a label is, also within a tuple."""
        if answer is None:
            return ()
        parts = (
            list(answer)
            if isinstance(answer, Iterable) and not isinstance(answer, str)
            else [answer]
        )
        if not all(isinstance(part, str) for part in parts):
            raise FsrError(
                f"{self.code.name}.predict answered {answer!r:.60}. Answer with a tuple of "
                "letters, as the labels are, or with an empty one."
            )
        if SPACE in self.alphabet:
            return parse_text("".join(map(str, parts)))
        letters: list[str] = []
        for part in map(str, parts):
            word = parse_word(part)
            is_one_letter = " " not in part and "".join(word) in self.alphabet
            letters += ["".join(word)] if is_one_letter else word
        return tuple(letters)


def _is_classifier(own: Any) -> bool:
    if "sklearn" not in sys.modules:  # Importing it would take a second.
        return False
    from sklearn.base import BaseEstimator, is_classifier

    return isinstance(own, BaseEstimator) and bool(is_classifier(own))


def _takes_words(own: Any) -> bool:
    return "words" in inspect.signature(own.predict).parameters


def _shifted(stated: object, seed: int) -> object:
    return stated + seed if isinstance(stated, int) else seed if stated is None else stated
