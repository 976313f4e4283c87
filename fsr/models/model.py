"""What a model is: it scores frames, and says how spellings pass through those scores."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.corpus.description import CorpusDescription
from fsr.frontends.base import FrontEnd
from fsr.hmm.beam import BeamDecoder
from fsr.hmm.engine import Engine, Hypothesis
from fsr.hmm.grammar import Grammar, can_spell
from fsr.hmm.topology import Topology
from fsr.models.confidence import Calibration, Confidence, Evidence, among_best
from fsr.models.examples import Values
from fsr.models.settings import Settings
from fsr.text.letters import Letters, without_spaces

if TYPE_CHECKING:
    from fsr.models.hmm_model import HmmModel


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


class Decoder(ABC):
    """What a table needs of a model. Models are picklable, and never change."""

    warnings: Sequence[TrainingWarning]

    @abstractmethod
    def decode(
        self, sequences: Sequence[Values], grammar: Grammar, workers: Workers
    ) -> list[Letters]: ...

    @abstractmethod
    def unspellable(self, words: Iterable[Letters]) -> list[Letters]:
        """The words that need something which training did not yield."""

    def with_engine(self, engine: Engine) -> Self:
        """To be decoded by `engine`, if it is made of HMMs."""
        return self


class FrameScores(NamedTuple):
    values: Floats
    """(rows, columns) log scores, in the columns that the topology reads."""
    rows: np.ndarray
    """The row of the features that each is of."""


class Model(Decoder):
    """What a recogniser needs. From its scores come words, with any grammar, and streams."""

    calibration: Calibration

    @property
    @abstractmethod
    def topology(self) -> Topology: ...

    @abstractmethod
    def score(self, values: Floats) -> Floats:
        """The log scores of each row of features."""

    def score_word(self, values: Floats) -> FrameScores:
        """Of a whole recording with at least one row: only the rows that spell."""
        return FrameScores(self.score(values), np.arange(len(values)))

    @property
    def context(self) -> tuple[int, int]:
        """How many earlier rows a stream must keep for `score`, and how many later ones await."""
        return 0, 0

    @property
    def lowered_by(self) -> float:
        """Metres by which the hand must be lower for it to leave out a recording's ends."""
        return np.inf

    @property
    def alphabet(self) -> set[str]:
        return set().union(*self.topology.units)

    def unspellable(self, words: Iterable[Letters]) -> list[Letters]:
        units = set(self.topology.units)
        return [word for word in words if not can_spell(without_spaces(word), units)]

    def decode(
        self, sequences: Sequence[Values], grammar: Grammar, workers: Workers
    ) -> list[Letters]:
        decoder = BeamDecoder(self.topology, self.topology.network(grammar))
        return workers.local.map(partial(self._decode_one, decoder), sequences, "Decoding")

    def _decode_one(self, decoder: BeamDecoder, values: Values) -> Letters:
        if not len(values):
            return ()
        return decoder.decode(self.score_word(np.asarray(values)).values).letters

    def engine_path(self, values: Floats, grammar: Grammar) -> Hypothesis | None:
        """The best path by its engine, if it was given one."""
        return None

    def confidence(self, evidence: Evidence) -> Confidence:
        return among_best(evidence, self.calibration)

    def adapt(self, sequences: Sequence[Floats], words: Sequence[Letters]) -> Self:
        raise FsrError("Only the improved recipe adapts. Train with --recipe improved.")

    def as_hmms(self) -> "HmmModel":
        raise FsrError("This model is not made of HMMs, so HTK cannot take it.")


class StorableModel(Model):
    """A model that a file can hold. What is not in its arrays or settings is fixed by its class,
    so a class whose files were released never changes its answers.
    """

    @staticmethod
    @abstractmethod
    def front_end(settings: Settings, description: CorpusDescription) -> FrontEnd:
        """What makes its features from recordings of this description."""

    @abstractmethod
    def arrays(self) -> dict[str, np.ndarray]:
        """All that `load` needs."""

    @classmethod
    @abstractmethod
    def load(
        cls, arrays: Mapping[str, np.ndarray], settings: Settings, front_end: FrontEnd, width: int
    ) -> Self:
        """Raises ValueError if the arrays do not fit together."""
