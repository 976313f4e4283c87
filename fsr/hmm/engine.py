"""What an engine does: train models from labelled sequences, and decode over a network."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol, Self

from fsr.core.arrays import Floats
from fsr.core.workers import Workers
from fsr.hmm.grammar import Grammar
from fsr.hmm.htk.template_files import Templates
from fsr.hmm.models import ModelSet
from fsr.io.htk.models import Hmm
from fsr.text.letters import Letters, merge_transitions

LEAST_WEIGHT = 2e-5
"""Of a Gaussian in its mixture. HTK would drop one that fell below 1e-5."""

Models = Mapping[Letters, Hmm]
TakesOf = Mapping[Letters, Sequence[Floats]]


@dataclass(frozen=True, slots=True)
class Segment:
    """The frames from `start` up to, but without, `end` that one model accounts for."""

    unit: Letters
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """A path through a network. It has no segments if the sequence cannot be decoded."""

    segments: tuple[Segment, ...] = ()
    score: float = -math.inf
    """The path's log likelihood."""

    @property
    def letters(self) -> Letters:
        return merge_transitions([segment.unit for segment in self.segments if segment.unit])


class Utterance(NamedTuple):
    """A sequence, and the models that account for it one after another."""

    units: tuple[Letters, ...]
    frames: Floats


class Stage(NamedTuple):
    """Split each state into this many Gaussians, and then re-estimate this often."""

    mixtures: int
    passes: int


class Trainer(Protocol):
    """The steps of training. Sequences are (frames, features) and finite."""

    def variance_floor(self, sequences: Iterable[Floats], fraction: float) -> Floats:
        """`fraction` of each feature's variance over all frames, as HCompV gives it."""

    def flat_start(self, sequences: Iterable[Floats], floor: Floats) -> tuple[Floats, Floats]:
        """The mean and the floored variance of all frames, as HCompV gives them."""

    def initialise(self, starts: Models, takes: TakesOf, floor: Floats) -> dict[Letters, Hmm]:
        """Viterbi training of each model alone, as HInit does it. All have as many states.

        A model is left out if one of its states is never visited.
        """

    def reestimate(self, starts: Models, takes: TakesOf, floor: Floats) -> dict[Letters, Hmm]:
        """Baum–Welch training in the same way, as HRest does it."""

    def embed(
        self,
        models: ModelSet,
        utterances: Sequence[Utterance],
        stages: Sequence[Stage],
        floor: Floats,
        workers: Workers,
    ) -> tuple[ModelSet, set[int]]:
        """Train all models together, as HHEd and HERest do it.

        Also gives the numbers of the utterances that some pass skipped, since no path fitted.
        """


class Engine(Protocol):
    """Engines are picklable, and safe to use from several threads."""

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str: ...

    @property
    def templates(self) -> Templates: ...

    def require_trainable(self, prototype: Hmm, origin: Path, is_embedded: bool) -> None:
        """Stop now if the prototype from the file `origin`, or `Trainer.embed`, is beyond it."""

    def with_references(self, references: Sequence[tuple[str, Letters]]) -> Self:
        """For one `decode`: each sequence's id and true letters, to go with files that are kept."""

    def trainer(self, title: str) -> Trainer:
        """Begin training one set of models. `title` names any files that are kept."""

    def decode(
        self, models: ModelSet, grammar: Grammar, sequences: Sequence[Floats], workers: Workers
    ) -> list[Hypothesis]:
        """The best path for each sequence."""
