"""What experiments are run on, and the smallest piece that they are made of."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from fsr.core.errors import FsrError
from fsr.corpus.records import Corpus
from fsr.corpus.splits import Split
from fsr.evaluation import published
from fsr.evaluation.predictions import Metric
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar
from fsr.models.paper import FREE_NETWORK_STATES, PaperRecipe
from fsr.models.recipe import Recipe
from fsr.models.settings import RecipeName, Settings
from fsr.text.letters import Letters


class UnsuitableCorpusError(FsrError):
    """The corpus is sound, but cannot serve this experiment."""


class Network(Enum):
    FREE = "free"
    DICTIONARY = "dictionary"

    @property
    def metric(self) -> Metric:
        return Metric.LETTERS if self is Network.FREE else Metric.WORDS

    @property
    def phrase(self) -> str:
        return "without a dictionary" if self is Network.FREE else "with the dictionary"

    @property
    def published_states(self) -> dict[str, int]:
        return FREE_NETWORK_STATES if self is Network.FREE else published.DICTIONARY_STATES


@dataclass(frozen=True, slots=True)
class Training:
    """A recipe, fitted on all training recordings or on all but one signer's."""

    recipe: Recipe
    without: str | None = None


@dataclass(frozen=True, slots=True)
class Trial:
    """One signer's recordings, spelled by one set of models over one network."""

    training: Training
    network: Network
    signer: str
    split: Split = "test"


@dataclass(frozen=True)
class Study:
    """A corpus, and the settings that its experiments share."""

    corpus: Corpus
    settings: Settings
    lexicon: tuple[Letters, ...] | None = None

    def __post_init__(self) -> None:
        for split in ("train", "test"):
            if not self.corpus.split(split):
                raise FsrError(
                    f"The corpus {self.corpus.name!r} has no {split} recordings. An experiment "
                    "needs both: set the split of each recording in manifest.csv."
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

    def grammar(self, network: Network, split: Split) -> Grammar:
        return FreeSpelling() if network is Network.FREE else Dictionary(self.words(split))

    def states(self, topology: str, network: Network) -> int:
        return self.settings.paper.states or network.published_states[topology]

    def paper_recipe(self, topology: str, states: int) -> PaperRecipe:
        recipe = self.settings.recipe("paper")
        assert isinstance(recipe, PaperRecipe)
        return recipe.vary(topology=topology, states=states)

    def systems(self, recipe: RecipeName, network: Network) -> dict[str, Recipe]:
        """The columns of Tables 4 to 6."""
        if recipe != "paper":
            return {recipe: self.settings.recipe(recipe)}
        return {
            topology: self.paper_recipe(topology, self.states(topology, network))
            for topology in network.published_states
        }
