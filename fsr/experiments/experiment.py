"""An experiment is some systems on a corpus. A plan says which trials one of its results needs."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.phrases import some_of
from fsr.core.settings import SettingsSource, read_settings
from fsr.corpus.records import Corpus, by_signer
from fsr.corpus.splits import Split
from fsr.evaluation.provenance import Provenance
from fsr.evaluation.results import Heading, Name, Point, Scoresheet, Vocabulary
from fsr.experiments.provenance import provenance_of
from fsr.experiments.systems import System, open_systems
from fsr.hmm.engine import Engine
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar
from fsr.models.recipe import Recipe
from fsr.models.recognizer import Spelling, parse_words
from fsr.models.settings import Settings
from fsr.text.letters import Letters, format_label
from fsr.text.lexicon import read_lexicon

Lexicon = Path | str | Iterable[Spelling] | None

DICTIONARY_SIZE = "Words in the dictionary"
NOT_RUN = "was not run"
MOST_SEEDS = 100
_MOST_IN_A_NAME = 3


class UnsuitableCorpusError(FsrError):
    """The corpus is sound, but cannot serve this experiment."""


@dataclass(frozen=True, slots=True)
class Fold:
    """The ids of the recordings to train on, and of those to test."""

    train: frozenset[str]
    test: Sequence[str]
    split: Split = "test"
    """The one whose words are the dictionary."""


@dataclass(frozen=True, slots=True)
class Trial:
    recipe: Recipe
    fold: Fold
    vocabulary: Vocabulary
    seed: int = 0


Trials = Mapping[Point, Sequence[Trial]]


@dataclass(frozen=True)
class Plan:
    """A scoresheet that is still blank, and the trials that fill in each of its points."""

    sheet: Scoresheet
    trials: Trials
    auxiliary: Trials = field(default_factory=dict)
    best_first: bool = False
    in_series: bool = False
    """Whether the recordings of one folder are frames of one take."""
    keeps_models: bool = False
    with_confidence: bool = False

    @property
    def all_trials(self) -> list[Trial]:
        return [one for some in (*self.trials.values(), *self.auxiliary.values()) for one in some]


@dataclass(frozen=True)
class Experiment:
    corpus: Corpus
    systems: tuple[System, ...]
    settings: Settings
    """Those of the systems that have none of their own."""
    lexicon: tuple[Letters, ...] | None = None
    seeds: int = 1
    not_run: Mapping[str, str] = field(default_factory=dict)
    """The systems that the corpus cannot serve, with the reason."""

    @classmethod
    def open(
        cls,
        corpus: Corpus,
        systems: Any,
        engine: Engine,
        descriptor: Any = None,
        settings: SettingsSource = None,
        lexicon: Lexicon = None,
        seeds: int = 1,
    ) -> Self:
        if not (isinstance(seeds, int) and 1 <= seeds <= MOST_SEEDS):
            raise FsrError(f"seeds is {seeds!r}. Give a number of repeats from 1 to {MOST_SEEDS}.")
        is_text = corpus.description.has_text
        if isinstance(lexicon, Path | str):
            words = read_lexicon(lexicon, is_text)
        else:
            words = parse_words(lexicon or (), is_text)
        chosen = read_settings(settings, Settings)
        opened = open_systems(systems, descriptor, chosen, corpus, engine)
        return cls(corpus, opened, chosen, tuple(words) or None, seeds)

    @cached_property
    def unseen_signers(self) -> list[str]:
        return self.corpus.unseen_signers()

    @cached_property
    def seen_signers(self) -> list[str]:
        """Test signers who have training recordings, or may have."""
        return [name for name in self.corpus.signers("test") if name not in self.unseen_signers]

    @property
    def table_signers(self) -> list[str]:
        return self.seen_signers or self.unseen_signers

    def fold(
        self, tested: Sequence[str], without: str | None = None, split: Split = "test"
    ) -> Fold:
        """These signers' recordings of `split`, after training on all but one signer's."""
        train = (one.id for one in self.corpus.split("train") if one.signer != without)
        own = by_signer(self.corpus.split(split))
        return Fold(frozenset(train), [one.id for signer in tested for one in own[signer]], split)

    def trials(self, recipe: Recipe, vocabulary: Vocabulary, folds: Sequence[Fold]) -> list[Trial]:
        seeded = [recipe.seeded(seed) for seed in range(self.seeds)]
        return [Trial(own, fold, vocabulary, n) for n, own in enumerate(seeded) for fold in folds]

    def words(self, split: Split) -> list[Letters]:
        """The dictionary. A lexicon is written for the test words, so dev words are added to it."""
        if self.lexicon is None:
            return self.corpus.words(split)
        return sorted({*self.lexicon, *(self.corpus.words(split) if split == "dev" else ())})

    def grammar(self, vocabulary: Vocabulary, split: Split) -> Grammar:
        return FreeSpelling() if vocabulary is Vocabulary.FREE else Dictionary(self.words(split))

    def columns(self, vocabulary: Vocabulary) -> dict[str, Recipe]:
        """Those of a table such as Table 4."""
        columns: dict[str, Recipe] = {}
        for system in (one for one in self.systems if one.name not in self.not_run):
            if twice := (own := system.columns(vocabulary)).keys() & columns.keys():
                raise FsrError(
                    f"Two systems are called {min(twice)}. Name them apart: NAME=RECIPE, or a dict "
                    "in Python."
                )
            columns |= own
        return columns

    def able(self, vocabularies: Collection[Vocabulary]) -> Self:
        """Less the systems of which the labels alone show that they could read nothing."""
        trained = self.corpus.words("train") or self.corpus.words("test")
        is_whole = Vocabulary.DICTIONARY in vocabularies
        words = self.words("test") if is_whole else self.corpus.words("test")
        reasons = {one.name: one.recipe.obstacle(trained, words, is_whole) for one in self.systems}
        if all(reasons.values()):
            raise UnsuitableCorpusError(reasons[self.systems[0].name])
        return replace(self, not_run={name: why for name, why in reasons.items() if why})

    def heading(self, name: Name, vocabularies: Sequence[Vocabulary]) -> Heading:
        """With what must be said of the systems and the dictionary. The last network leads."""
        vocabulary = vocabularies[-1]
        systems = [one for one in self.systems if one.name not in self.not_run]
        notes = list(dict.fromkeys(note for one in systems for note in one.notes(vocabulary)))
        caveats = [f"{system} {NOT_RUN}. {why}" for system, why in self.not_run.items()]
        if vocabulary is Vocabulary.DICTIONARY:
            size, *lacking = dictionary_notes(self.corpus, self.words("test"))
            notes, caveats = [*notes, size], caveats + lacking
        own = {column: one.caveats() for one in systems for column in one.columns(vocabulary)}
        return Heading(self.named(name), vocabulary.phrase, vocabulary.metric, notes, caveats, own)

    def named(self, name: Name) -> Name:
        """With what departs from the paper's systems, such as table4-improved."""
        first, *others = self.systems
        words = [one.name for one in self.systems if others or not one.is_published]
        words += [c.name for c in first.descriptors if all(c in o.descriptors for o in others)]
        words = words if len(words) <= _MOST_IN_A_NAME else [f"{len(self.systems)} systems"]
        stem = "-".join(re.findall(r"[^\W_]+", " ".join(words).casefold()))[:60]
        return name.variant(stem or "own", ", ".join(words)) if words else name

    def provenance(self, engine: Engine | None, design: Mapping[str, Any]) -> Provenance:
        """`design` is whatever else was chosen for this run."""
        records = {one.name: own for one in self.systems if (own := one.record(self.settings))}
        plain = json.loads(json.dumps(design, default=lambda it: np.asarray(it).tolist()))
        plain |= {"seeds": self.seeds} if self.seeds > 1 else {}
        settings = self.settings.model_dump(mode="json")
        run = provenance_of(self.corpus, (), settings, engine, self.lexicon)
        return run | {"methods": records or None, "design": plain or None}


def leaving_out(corpus: Corpus, signers: Sequence[str]) -> Fold:
    """All their recordings are tested, and all the others' are trained on."""
    own = by_signer(corpus.recordings)
    train = frozenset(one.id for one in corpus.recordings if one.signer not in signers)
    return Fold(train, [one.id for signer in signers for one in own[signer]])


def dictionary_notes(corpus: Corpus, dictionary: Sequence[Letters]) -> list[str]:
    """Its size, and then any caveat."""
    words = set(dictionary)
    notes = [f"{DICTIONARY_SIZE}: {len(words)}."]
    if absent := [format_label(word) for word in corpus.words("test") if word not in words]:
        notes.append(f"Test words that it lacks count as errors: {some_of(absent, 8)}.")
    return notes
