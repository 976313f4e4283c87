"""What recognition returns."""

from dataclasses import dataclass

_FRAMES_OF_A_LETTER = 3  # Fewer cannot hide one.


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

    def __repr__(self) -> str:
        times = f"{self.start:.2f} to {self.end:.2f} s"
        return f"<Letter {self.letter!r}, {times}, confidence {self.confidence:.2f}>"


@dataclass(frozen=True, slots=True)
class Alternative:
    text: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Word:
    """One spelled word. It is empty if no hand was seen spelling."""

    text: str = ""
    confidence: float = 0.0
    """From 0 to 1: an estimate of the probability that the whole word is right."""
    letters: tuple[Letter, ...] = ()
    n_best: tuple[Alternative, ...] = ()
    """The likeliest spellings, in order."""
    doubtful: bool = False
    """Whether it is more likely wrong than right."""
    unlisted: bool = False
    """Whether the hand seems to spell a word that the dictionary lacks. This is the nearest."""
    frames_without_hand: int = 0
    """Within the word, and at an end where the hand was not seen to come or go."""

    def __repr__(self) -> str:
        marks = f" ({self.marks})" if self.marks else ""
        return f"<Word {self.text!r}, confidence {self.confidence:.2f}{marks}>"

    @property
    def marks(self) -> str:
        """Any reasons to distrust it."""
        lost = self.frames_without_hand
        marks = {
            "doubtful": self.doubtful,
            "not in the list": self.unlisted,
            f"no hand in {lost:,} frames": lost >= _FRAMES_OF_A_LETTER,
        }
        return "; ".join(mark for mark, applies in marks.items() if applies)

    def marked(self, separator: str = "\t") -> str:
        """The text and, in brackets, its marks."""
        return f"{self.text}{separator}({self.marks})" if self.marks else self.text
