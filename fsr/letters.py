"""Words as sequences of letters, where a letter may be a digraph such as SZ."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise

Letters = tuple[str, ...]


def parse_label(label: str) -> Letters:
    """Each character is a letter, unless spaces separate the letters.

    >>> parse_label("nato"), parse_label("SZ O K")
    (('N', 'A', 'T', 'O'), ('SZ', 'O', 'K'))
    """
    text = unicodedata.normalize("NFC", label.strip().upper())
    spaced = text.split()
    return tuple(spaced if len(spaced) > 1 else text)


def format_label(letters: Sequence[str]) -> str:
    """The inverse of `parse_label`.

    >>> format_label(("N", "A")), format_label(("SZ", "O", "K"))
    ('NA', 'SZ O K')
    """
    return ("" if all(len(letter) == 1 for letter in letters) else " ").join(letters)


def transitions_of(word: Letters) -> list[Letters]:
    """The models that spell `word`: its transitions, or the letter itself if it stands alone.

    >>> transitions_of(("P", "A", "N")), transitions_of(("A",))
    ([('P', 'A'), ('A', 'N')], [('A',)])
    """
    return [word] if len(word) == 1 else list(pairwise(word))


def merge_transitions(transitions: Sequence[Letters]) -> Letters:
    """Spell out a chain of transitions (Section 3.2).

    >>> merge_transitions([("P", "A"), ("A", "N")])
    ('P', 'A', 'N')
    """
    if not transitions:
        return ()
    return (*transitions[0], *(transition[-1] for transition in transitions[1:]))
