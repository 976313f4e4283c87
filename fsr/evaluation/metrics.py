"""How well a hypothesis matches its reference. Symbols are letters, digits or whole words."""

from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

Symbols = Sequence[str]
Confusions = Counter[tuple[str, str]]
"""How often each (reference, hypothesis) pair of symbols occurs."""

GAP = ""
"""The reference of an inserted symbol, and the hypothesis of a deleted one."""


def letter_score(reference: Symbols, hypothesis: Symbols) -> float:
    """1 − Levenshtein distance ÷ reference length (Section 3.2). It can be negative.

    >>> letter_score("MOPS", "MOSPS"), letter_score("PO", ""), letter_score("PO", "NATO")
    (0.75, 0.0, -0.5)
    """
    return 1 - Levenshtein.distance(reference, hypothesis) / len(reference)


def align(reference: Symbols, hypothesis: Symbols) -> list[tuple[str, str]]:
    """(reference, hypothesis) pairs along one cheapest edit path.

    >>> align("PAN", "POIN")
    [('P', 'P'), ('', 'O'), ('A', 'I'), ('N', 'N')]
    """
    pairs: list[tuple[str, str]] = []
    for step in Levenshtein.opcodes(reference, hypothesis):
        meant = reference[step.src_start : step.src_end]
        read = hypothesis[step.dest_start : step.dest_end]
        pairs += zip(meant or [GAP] * len(read), read or [GAP] * len(meant), strict=True)
    return pairs


def count_edits(confusions: Confusions) -> dict[str, int]:
    """Of each kind, among aligned symbols."""
    edits = {"substitutions": 0, "insertions": 0, "deletions": 0}
    for (meant, read), count in confusions.items():
        if meant != read:
            kind = "insertions" if meant == GAP else "deletions" if read == GAP else "substitutions"
            edits[kind] += count
    return edits
