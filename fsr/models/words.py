"""What recognition returns."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Letter:
    letter: str
    first_frame: int
    end_frame: int
    """The frame after its last. A letter lasts from the middle of one transition to the next's."""
    start: float
    """In seconds."""
    end: float
    confidence: float


@dataclass(frozen=True, slots=True)
class Alternative:
    text: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Word:
    """One spelled word. It is empty if no hand was seen for long enough."""

    text: str = ""
    confidence: float = 0.0
    """From 0 to 1: an estimate of the probability that the whole word is right."""
    letters: tuple[Letter, ...] = ()
    n_best: tuple[Alternative, ...] = ()
    """The likeliest spellings, in order."""
