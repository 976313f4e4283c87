"""A letter n-gram with Witten–Bell interpolation."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from fsr.letters import Letters

BOUNDARY = ""
"""Stands before a word's first letter and after its last."""


class LetterCounts:
    """How often each letter follows each run of up to `order` − 1 letters."""

    def __init__(self, words: Iterable[Letters], alphabet: Sequence[str], order: int) -> None:
        self._outcomes = len(alphabet) + 1
        known = {*alphabet, BOUNDARY}
        runs = Counter(
            padded[max(0, end - order) : end]
            for padded in ((BOUNDARY, *word, BOUNDARY) for word in words)
            for end in range(2, len(padded) + 1)
        )
        self._followers: dict[Letters, Counter[str]] = defaultdict(Counter)
        for run, count in runs.items():
            for start in range(len(run)):
                if known.issuperset(run[start:]):
                    self._followers[run[start:-1]][run[-1]] += count

    def longest_known(self, history: Letters) -> Letters:
        """The longest end of `history` that the words contain; nothing before it matters."""
        while history and history not in self._followers:
            history = history[1:]
        return history

    def probability(self, history: Letters, letter: str) -> float:
        """The chance that `letter`, or `BOUNDARY`, comes after `history`."""
        shorter = self.probability(history[1:], letter) if history else 1 / self._outcomes
        followers = self._followers.get(history)
        if not followers:
            return shorter
        return (followers[letter] + len(followers) * shorter) / (followers.total() + len(followers))
