"""The small parts of the two networks that fit a figure."""

from collections.abc import Collection, Sequence

from fsr.inspection.method.views import spread
from fsr.text.letters import Letters

_MOST_WORDS = 5


def connected_transitions(transitions: Collection[Letters]) -> list[Letters]:
    """Those among three letters that many of `transitions` join.

    >>> connected_transitions({("A", "B"), ("A", "C"), ("A", "D"), ("D", "B"), ("A", "A")})
    [('A', 'B'), ('A', 'D'), ('D', 'B')]
    """
    pairs = sorted(pair for pair in transitions if len(set(pair)) == 2)
    if not pairs:
        return []

    def among(third: str) -> list[Letters]:
        return [pair for pair in pairs if set(pair) <= {*pairs[0], third}]

    return max(map(among, sorted({letter for pair in pairs for letter in pair})), key=len)


def varied_words(words: Sequence[Letters]) -> list[Letters]:
    """A few words of as many lengths as there are, the shortest first."""
    lengths = spread(sorted(set(map(len, words))), _MOST_WORDS)
    varied = [next(word for word in words if len(word) == length) for length in lengths]
    others = [word for word in words[: 2 * _MOST_WORDS] if word not in varied]
    return sorted([*varied, *others][:_MOST_WORDS], key=len)
