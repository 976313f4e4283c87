"""A user's own class as a recipe: `fit`, and then `predict` or `frame_scores`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress
from typing import Any, Self

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.user_code import UserCode
from fsr.core.workers import Workers
from fsr.corpus.description import CorpusDescription
from fsr.hmm.engine import Engine
from fsr.models.columns import choose_columns
from fsr.models.examples import Example
from fsr.models.improved.takes import FPS, Take, reach_of
from fsr.models.model import Decoder, HardCase, TrainingWarning
from fsr.models.paper import PaperModel
from fsr.models.recipe import FEATURES, ModelRecipe, Recipe
from fsr.models.settings import Settings
from fsr.models.user.objects import asked_for, has_methods, new_object, parameters, seed_generators
from fsr.models.user.predicting import OnScaledFrames, PredictingModel, is_frame_classifier
from fsr.models.user.scoring import ScoringModel
from fsr.models.user.selection import NetworkSelection, Selection
from fsr.text.letters import Letters

OWN_FEATURES = "own.features"
_OF_NETWORKS = {"columns", "augmented", "composed"}
_OF_IMPROVED = ("forearm_cut", "lowered_by", "cells", "cell_size", "augmentation")


def open_user_recipe(
    code: UserCode, settings: Settings, description: CorpusDescription, engine: Engine
) -> "UserRecipe":
    scores_frames = has_methods(code, "fit", "frame_scores")
    if not (scores_frames or has_methods(code, "fit", "predict")):
        raise FsrError(
            f"{code.name} is no recipe. Give a class with the methods fit(sequences, labels) "
            "and either predict(sequences) or frame_scores(sequence)."
        )
    is_network = scores_frames or not _OF_NETWORKS.isdisjoint(parameters(code.load().fit)[2:])
    front_end = (ScoringModel if is_network else PaperModel).front_end(settings, description)
    kind = ScoringRecipe if scores_frames else UserRecipe
    return kind(settings, front_end, engine, code, is_network)


def network_reads(setting: str) -> bool:
    """Whether it may have an effect on some class that gets what the improved recipe gets."""
    table, _, key = setting.partition(".")
    return table in ("own", "improved" if key in _OF_IMPROVED else "hand")


@dataclass(frozen=True)
class UserRecipe(Recipe):
    code: UserCode
    is_network: bool
    """If so, it gets what the improved recipe gets, and otherwise what the paper's gets."""
    seed: int = 0

    @property
    def name(self) -> str:
        return self.code.name

    @property
    def user_code(self) -> Sequence[UserCode]:
        return [self.code]

    def reads(self, setting: str) -> bool:
        table, _, key = setting.partition(".")
        if setting in (FEATURES, OWN_FEATURES):
            return setting == self.features_setting
        if table == "own":
            return isinstance(given := self.code.load(), type) and key in parameters(given)
        return network_reads(setting) if self.is_network else table in ("hand", "descriptors")

    @property
    def features_setting(self) -> str:
        return OWN_FEATURES if self.is_network or self.settings.own.features else FEATURES

    @property
    def features(self) -> Sequence[str] | None:
        return super().features or (["*"] if self.is_network and self.front_end.names else None)

    @property
    def takes_dev(self) -> bool:
        return "dev" in parameters(self.code.load().fit)[2:]

    def working_fps(self, corpus_fps: float) -> float:
        return FPS if self.is_network else corpus_fps

    def seeded(self, seed: int) -> Self:
        return replace(self, seed=seed)

    def notes(self, has_dictionary: bool) -> list[str]:
        is_corrected = has_dictionary and "words" not in parameters(self.code.load().predict)
        return [f"Each answer of {self.name} is taken to the nearest word."] * is_corrected

    def fit(self, examples: Sequence[Example], workers: Workers) -> Decoder:
        own, selection, alphabet = self._trained(examples, workers)
        return PredictingModel(self.code, own, selection, set(alphabet), _without_hand(examples))

    def _trained(
        self, examples: Sequence[Example], workers: Workers
    ) -> tuple[Any, Selection, Letters]:
        usable = [one for one in examples if len(one.values)]
        train, dev = ([one for one in usable if one.is_dev == way] for way in (False, True))
        if not train:
            raise FsrError("No training recording shows a hand. Run `fsr check` to see why.")
        alphabet = tuple(sorted({letter for one in train for letter in one.letters}))
        selection = self._selection(train)
        dev = [one for one in dev if set(alphabet).issuperset(one.letters)]
        if self.takes_dev and not dev:
            train, dev = self._spared(train, selection, alphabet)
        sequences = [selection(one.values) for one in train]
        seed_generators(self.seed)
        own = new_object(self.code, self.settings.own, self.seed)
        if is_frame_classifier(own) and not isinstance(self, ScoringRecipe):
            if any(len(one) > 1 for one in sequences):
                raise FsrError(
                    f"{self.name} classifies single frames, so it serves stills and Table 7 only. "
                    "Here, give a class with fit(sequences, labels) and predict(sequences)."
                )
            own = OnScaledFrames(own)

        @cache
        def words(is_composed: bool) -> Any:
            from fsr.models.user.words import AugmentedWords, ComposedWords  # Imports SciPy.

            if is_composed:
                return ComposedWords.of(words(False), self.settings.improved, workers)
            takes, strength = (
                _takes(train, selection, alphabet),
                self.settings.improved.augmentation,
            )
            return AugmentedWords(takes, alphabet, selection, strength, self.seed)

        offers = {
            "signers": lambda: [one.signer for one in train],
            "alphabet": lambda: alphabet,
            "columns": lambda: selection.names,
            "dev": lambda: [(selection(one.values), one.letters) for one in dev],
            "augmented": lambda: words(False),
            "composed": lambda: words(True),
        }
        asked = {name: make() for name, make in asked_for(own.fit, 2, offers).items()}
        with workers.waiting(f"Training {self.name}"), self.code.running("in fit"):
            own.fit(sequences, [one.letters for one in train], **asked)
        return own, selection, alphabet

    def _selection(self, examples: Sequence[Example]) -> Selection:
        columns = choose_columns(self.front_end, self.features, examples[0].values.shape[1])
        if not self.is_network:
            return Selection(self.front_end, columns)
        lowered_by = self.settings.improved.lowered_by + reach_of(examples, self.front_end)
        return NetworkSelection(self.front_end, columns, lowered_by)

    def _spared(
        self, examples: Sequence[Example], selection: Selection, alphabet: Letters
    ) -> tuple[list[Example], list[Example]]:
        """Those to train on, and those that stand in for a dev split."""
        from fsr.models.improved.calibration import held_out

        is_held = held_out(_takes(examples, selection, alphabet), np.random.default_rng(0))
        if not is_held.any():
            raise FsrError(
                f"{self.name}.fit asks for dev, but no training recording can be spared. Add "
                "recordings whose split is dev, or leave that parameter out."
            )
        return [*compress(examples, ~is_held)], [*compress(examples, is_held)]


class ScoringRecipe(UserRecipe, ModelRecipe):
    def notes(self, has_dictionary: bool) -> list[str]:
        return []

    def fit(self, examples: Sequence[Example], workers: Workers) -> ScoringModel:
        own, selection, alphabet = self._trained(examples, workers)
        assert isinstance(selection, NetworkSelection)
        warnings = _without_hand(examples)
        return ScoringModel(self.code, own, self.settings, selection, alphabet, warnings)


def _takes(examples: Sequence[Example], selection: Selection, alphabet: Letters) -> list[Take]:
    loaded = ((one, np.asarray(one.values)) for one in examples)
    return [
        Take.evenly(one.signer, one.letters, values[selection.rows(values)], alphabet)
        for one, values in loaded
    ]


def _without_hand(examples: Sequence[Example]) -> tuple[TrainingWarning, ...]:
    empty = (one for one in examples if not len(one.values))
    return tuple(TrainingWarning(HardCase.NO_HAND, one.id, one.signer) for one in empty)
