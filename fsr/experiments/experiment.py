"""What experiments are run on, and the smallest piece that they are made of."""

from dataclasses import dataclass
from functools import cached_property

from fsr.core.errors import FsrError
from fsr.corpus.records import Corpus
from fsr.corpus.splits import Split
from fsr.evaluation.results import Vocabulary
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar
from fsr.models.recipe import Recipe
from fsr.text.letters import Letters


class UnsuitableCorpusError(FsrError):
    """The corpus is sound, but cannot serve this experiment."""


@dataclass(frozen=True, slots=True)
class Training:
    """A recipe, fitted on all training recordings or on all but one signer's."""

    recipe: Recipe
    without: str | None = None


@dataclass(frozen=True, slots=True)
class Trial:
    """One signer's recordings, decoded by one model with one vocabulary."""

    training: Training
    vocabulary: Vocabulary
    signer: str
    split: Split = "test"


@dataclass(frozen=True)
class Experiment:
    corpus: Corpus
    recipe: Recipe
    lexicon: tuple[Letters, ...] | None = None

    def __post_init__(self) -> None:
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
        return self.recipe.systems(vocabulary.published_states)
