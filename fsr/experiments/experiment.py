"""What experiments are run on, and the smallest piece that they are made of."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.phrases import attributed
from fsr.core.settings import SettingsSource, read_settings
from fsr.corpus.records import Corpus
from fsr.corpus.splits import Split
from fsr.evaluation.provenance import Provenance
from fsr.evaluation.results import Name, Vocabulary
from fsr.experiments.methods import Method, open_methods
from fsr.experiments.output import provenance_of
from fsr.hmm.engine import Engine
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar
from fsr.models.engines import open_engine
from fsr.models.recipe import Recipe
from fsr.models.recognizer import Spelling, parse_words
from fsr.models.settings import Settings
from fsr.text.letters import Letters
from fsr.text.lexicon import read_lexicon

Lexicon = Path | str | Iterable[Spelling] | None
Amount = Literal["takes", "signers"]

MOST_SEEDS = 100
_MOST_IN_A_NAME = 3


class UnsuitableCorpusError(FsrError):
    """The corpus is sound, but cannot serve this experiment."""


@dataclass(frozen=True, slots=True)
class Part:
    """So many of the training signers, or of each signer's takes of each label."""

    of: Amount
    count: int
    seed: int


@dataclass(frozen=True, slots=True)
class Training:
    """A recipe, fitted on all training recordings, on all but one signer's, or on a part."""

    recipe: Recipe
    without: str | None = None
    part: Part | None = None


@dataclass(frozen=True, slots=True)
class Trial:
    """One signer's recordings, decoded by one model with one vocabulary."""

    training: Training
    vocabulary: Vocabulary
    signer: str
    split: Split = "test"
    seed: int = 0


@dataclass(frozen=True)
class Experiment:
    corpus: Corpus
    methods: tuple[Method, ...]
    settings: Settings
    """Those of the methods that have none of their own."""
    lexicon: tuple[Letters, ...] | None = None
    seeds: int = 1

    @classmethod
    def open(
        cls,
        corpus: Corpus,
        systems: Any,
        descriptor: Any = None,
        settings: SettingsSource = None,
        lexicon: Lexicon = None,
        engine: Engine | str | None = None,
        seeds: int = 1,
    ) -> Self:
        if not (isinstance(seeds, int) and 1 <= seeds <= MOST_SEEDS):
            raise FsrError(f"seeds is {seeds!r}. Give a number of repeats from 1 to {MOST_SEEDS}.")
        words = (
            read_lexicon(lexicon) if isinstance(lexicon, Path | str) else parse_words(lexicon or ())
        )
        chosen = read_settings(settings, Settings)
        methods = open_methods(systems, descriptor, chosen, corpus, open_engine(engine))
        return cls(corpus, methods, chosen, tuple(words) or None, seeds)

    def require_splits(self) -> None:
        for split in ("train", "test"):
            if not self.corpus.split(split):
                raise FsrError(
                    f"The corpus {self.corpus.name!r} has no {split} recordings. An experiment "
                    "needs both: set the split of each recording in manifest.csv, or run "
                    "`fsr index` with --test-share or --test-signers."
                )

    @cached_property
    def training_signers(self) -> list[str]:
        return self.corpus.signers("train")

    @cached_property
    def seen_signers(self) -> list[str]:
        """Test signers who also have training recordings."""
        return [name for name in self.corpus.signers("test") if name in self.training_signers]

    @cached_property
    def unseen_signers(self) -> list[str]:
        return [name for name in self.corpus.signers("test") if name not in self.training_signers]

    @property
    def table_signers(self) -> list[str]:
        return self.seen_signers or self.unseen_signers

    def words(self, split: Split) -> list[Letters]:
        """The dictionary. A lexicon is written for the test words, so dev words are added to it."""
        if self.lexicon is None:
            return self.corpus.words(split)
        return sorted({*self.lexicon, *(self.corpus.words(split) if split == "dev" else ())})

    def grammar(self, vocabulary: Vocabulary, split: Split) -> Grammar:
        return FreeSpelling() if vocabulary is Vocabulary.FREE else Dictionary(self.words(split))

    def systems(self, vocabulary: Vocabulary) -> dict[str, Recipe]:
        """The columns of Tables 4 to 6."""
        states = vocabulary.published_states
        return {
            name: one for method in self.methods for name, one in method.systems(states).items()
        }

    def trials(
        self,
        recipe: Recipe,
        vocabulary: Vocabulary,
        signers: Sequence[str],
        split: Split = "test",
        without: Callable[[str], str | None] = lambda _: None,
    ) -> list[Trial]:
        """For each seed and signer. `without` says who is left out when that signer is tested."""
        seeded = [recipe.seeded(seed) for seed in range(self.seeds)]
        return [
            Trial(Training(own, without(signer)), vocabulary, signer, split, seed)
            for seed, own in enumerate(seeded)
            for signer in signers
        ]

    def named(self, name: Name) -> Name:
        """With what departs from the paper's systems, such as table4-improved."""
        first, *others = self.methods
        recipes = [one.name for one in self.methods] if others else [first.variant]
        shared = [
            code.name for code in first.descriptors if all(code in o.descriptors for o in others)
        ]
        words = [word for word in (*recipes, *shared) if word]
        words = words if len(words) <= _MOST_IN_A_NAME else [f"{len(self.methods)} systems"]
        stem = "-".join(re.findall(r"[^\W_]+", " ".join(words).casefold()))[:60]
        return name.variant(stem or "own", ", ".join(words)) if words else name

    def notes(self, vocabulary: Vocabulary) -> list[str]:
        states, has_dictionary = vocabulary.published_states, vocabulary is Vocabulary.DICTIONARY
        return [
            *dict.fromkeys(n for one in self.methods for n in one.notes(states, has_dictionary))
        ]

    def caveats(self) -> list[str]:
        return attributed({method.name: method.caveats() for method in self.methods})

    def provenance(self, has_engine: bool = True, **design: Any) -> Provenance:
        """`design` is whatever else was chosen for this run."""
        records = {one.name: own for one in self.methods if (own := one.record(self.settings))}
        design = json.loads(json.dumps(design, default=lambda it: np.asarray(it).tolist()))
        design |= {"seeds": self.seeds} if self.seeds > 1 else {}
        run = provenance_of(
            self.corpus,
            (),
            self.settings.model_dump(mode="json"),
            self.methods[0].recipe.engine if has_engine else None,
            self.lexicon,
        )
        return run | {"methods": records or None, "design": design or None}
