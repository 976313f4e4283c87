"""What an engine does: train models from labelled sequences, and decode over a network."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from fsr.core.arrays import Floats
from fsr.hmm.grammar import Grammar
from fsr.hmm.models import ModelSet
from fsr.io.htk.models import Hmm
from fsr.text.letters import Letters, merge_transitions
from fsr.workers import Workers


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
        return merge_transitions([segment.unit for segment in self.segments])


class Trainer(Protocol):
    """The steps of isolated training. Sequences are (frames, features) and finite."""

    def variance_floor(self, sequences: Iterable[Floats], fraction: float) -> Floats:
        """`fraction` of each feature's variance over all frames, as HCompV gives it."""

    def initialise(
        self, unit: Letters, prototype: Hmm, sequences: Sequence[Floats], floor: Floats
    ) -> Hmm | None:
        """Viterbi training, as HInit does it. None if some state is never visited."""

    def reestimate(
        self, unit: Letters, model: Hmm, sequences: Sequence[Floats], floor: Floats
    ) -> Hmm | None:
        """Baum–Welch training, as HRest does it. None if some state is never occupied."""


class Engine(Protocol):
    """Engines are picklable, and safe to use from several threads."""

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str: ...

    def trainer(self, title: str) -> Trainer:
        """Begin training one set of models. `title` names any files that are kept."""

    def decode(
        self, models: ModelSet, grammar: Grammar, sequences: Sequence[Floats], workers: Workers
    ) -> list[Hypothesis]:
        """The best path for each sequence."""
