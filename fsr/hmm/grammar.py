"""What may be spelled: any chain of letters, or the words of a dictionary."""

from collections.abc import Iterable
from dataclasses import dataclass

from fsr.text.letters import Letters, transitions_of


@dataclass(frozen=True)
class FreeSpelling:
    """Any chain in which a transition starts at the letter where the last one ended (Figure 5)."""


@dataclass(frozen=True, init=False)
class Dictionary:
    """Only the given words (Figure 6)."""

    words: tuple[Letters, ...]

    def __init__(self, words: Iterable[Letters]) -> None:
        object.__setattr__(self, "words", tuple(dict.fromkeys(words)))


@dataclass(frozen=True, init=False)
class LetterNgram:
    """Any chain of letters, favouring runs of `order` letters that are common in `words`."""

    words: tuple[Letters, ...]
    order: int
    weight: float
    """What the n-gram's log probabilities are multiplied by."""

    def __init__(self, words: Iterable[Letters], order: int = 3, weight: float = 1.0) -> None:
        object.__setattr__(self, "words", tuple(words))
        object.__setattr__(self, "order", order)
        object.__setattr__(self, "weight", weight)


Grammar = FreeSpelling | Dictionary | LetterNgram


def can_spell(word: Letters, units: set[Letters]) -> bool:
    """Whether each model that `word` needs is among `units`."""
    return bool(word) and units.issuperset(transitions_of(word))
