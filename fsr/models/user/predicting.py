"""The model of a user's class that answers with words: `predict(sequences)`."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.user_code import UserCode
from fsr.core.workers import Workers
from fsr.hmm.grammar import Dictionary, Grammar
from fsr.models.examples import Values
from fsr.models.model import Decoder, TrainingWarning
from fsr.models.user.objects import asked_for
from fsr.models.user.selection import Selection
from fsr.text.letters import SPACE, Letters, parse_text, parse_word


class OnScaledFrames:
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
class PredictingModel(Decoder):
    code: UserCode
    own: Any
    selection: Selection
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
        given = list(map(self.selection, sequences))
        language = asked_for(self.own.predict, 1, {"words": words and list(words)})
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


def is_frame_classifier(own: Any) -> bool:
    if "sklearn" not in sys.modules:  # Importing it would take a second.
        return False
    from sklearn.base import BaseEstimator, is_classifier

    return isinstance(own, BaseEstimator) and bool(is_classifier(own))
