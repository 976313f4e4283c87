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
    text = label.strip().upper() if label.isascii() else _capitalise(label)
    spaced = text.split()
    if len(spaced) > 1:
        return tuple(spaced)
    if text.isalnum():
        return tuple(text)
    letters: list[str] = []
    for character in text:
        # Not every accented letter has a single code point.
        is_accent = letters and unicodedata.category(character).startswith("M")
        letters.append(letters.pop() + character if is_accent else character)
    return tuple(letters)


def _capitalise(label: str) -> str:
    """Composed capitals, without the invisible marks that copied text carries."""
    if not label.isprintable():
        label = "".join(c for c in label if unicodedata.category(c) != "Cf")
    # ß is one letter, which upper() would make two.
    return compose(label.strip().replace("ß", "ẞ").upper())


def compose(text: str) -> str:
    """The same text whether its accents came joined to their letters or, as on macOS, apart."""
    return unicodedata.normalize("NFC", text)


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
