"""How well a hypothesis matches its reference. Symbols are letters, digits or whole words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from rapidfuzz.distance import Levenshtein

Symbols = Sequence[str]

GAP = ""
"""The reference of an inserted symbol, and the hypothesis of a deleted one."""


def letter_score(reference: Symbols, hypothesis: Symbols) -> float:
    """1 − Levenshtein distance ÷ reference length (Section 3.2). It can be negative.

    >>> letter_score("MOPS", "MOSPS"), letter_score("PO", ""), letter_score("PO", "NATO")
    (0.75, 0.0, -0.5)
    """
    return 1 - Levenshtein.distance(*_numbered(reference, hypothesis)) / len(reference)


def word_score(reference: Symbols, hypothesis: Symbols) -> float:
    """1 if every symbol is right, else 0."""
    return float(tuple(reference) == tuple(hypothesis))


def align(reference: Symbols, hypothesis: Symbols) -> list[tuple[str, str]]:
    """(reference, hypothesis) pairs along one cheapest edit path.

    >>> align("PAN", "POIN")
    [('P', 'P'), ('', 'O'), ('A', 'I'), ('N', 'N')]
    """
    pairs: list[tuple[str, str]] = []
    for step in Levenshtein.opcodes(*_numbered(reference, hypothesis)):
        meant = reference[step.src_start : step.src_end]
        read = hypothesis[step.dest_start : step.dest_end]
        pairs += zip(meant or [GAP] * len(read), read or [GAP] * len(meant), strict=True)
    return pairs


def _numbered(reference: Symbols, hypothesis: Symbols) -> tuple[list[int], list[int]]:
    """rapidfuzz compares longer symbols by their hashes; numbers are compared exactly."""
    numbers = {symbol: number for number, symbol in enumerate((*reference, *hypothesis))}
    return [numbers[symbol] for symbol in reference], [numbers[symbol] for symbol in hypothesis]


@dataclass(frozen=True, slots=True)
class Confusions:
    """How often each (reference, hypothesis) pair of symbols occurs."""

    counts: Counter[tuple[str, str]]

    @classmethod
    def of_labels(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        """From one (reference, hypothesis) label a sample."""
        return cls(Counter(pairs))

    @classmethod
    def of_sequences(cls, pairs: Iterable[tuple[Symbols, Symbols]]) -> Self:
        """From (reference, hypothesis) sequences, which are aligned first."""
        return cls(Counter(pair for sequences in pairs for pair in align(*sequences)))

    @property
    def symbols(self) -> list[str]:
        return sorted({symbol for pair in self.counts for symbol in pair} - {GAP})

    @property
    def insertions(self) -> int:
        return sum(count for (meant, _), count in self.counts.items() if meant == GAP)

    @property
    def deletions(self) -> int:
        return sum(count for (_, read), count in self.counts.items() if read == GAP)

    @property
    def substitutions(self) -> int:
        errors = sum(count for (meant, read), count in self.counts.items() if meant != read)
        return errors - self.insertions - self.deletions
