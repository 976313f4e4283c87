"""Words as sequences of letters, and their labels, in which SZ may be one letter or two."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import groupby, pairwise

from fsr.core.errors import FsrError

Letters = tuple[str, ...]
SPACE = " "
"""The symbol between the words of a phrase."""

# SZ, SCH and IJ are letters in some alphabets. CAT, OF and 1. are letters in none.
_WORD_LIKE = re.compile(r".{4,}|(?!IJ$)(?=.*[AEIOU])(?=.*[^AEIOU]).+|(?=.*[\d.,:;()]).{2,}")
_BRACKETED = re.compile(r"\[\S+?\]")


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
    is_plain = SPACE in letters or all(len(letter) == 1 for letter in letters)
    return ("" if is_plain else " ").join(letters)


def parse_text(label: str) -> Letters:
    """Each character is a symbol, and so is the space between two words.

    >>> parse_text(" 9  b.")
    ('9', ' ', 'B', '.')
    """
    return tuple(one for word in label.split() for one in (SPACE, *parse_label(word)))[1:]


def without_spaces(phrase: Letters) -> Letters:
    return tuple(letter for letter in phrase if letter != SPACE) if SPACE in phrase else phrase


def split_words(phrase: Letters) -> list[Letters]:
    """
    >>> split_words(("A", "T", " ", "9"))
    [('A', 'T'), ('9',)]
    """
    return [tuple(word) for is_space, word in groupby(phrase, SPACE.__eq__) if not is_space]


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


def parse_word(label: str) -> Letters:
    """`parse_label`, but brackets make one letter of what they enclose.

    >>> parse_word("sz"), parse_word("[sz]"), parse_word("[alpha] b")
    (('S', 'Z'), ('SZ',), ('ALPHA', 'B'))
    """
    if _BRACKETED.fullmatch(label):
        return ("".join(parse_label(label[1:-1])),)
    return tuple(part[1:-1] if _BRACKETED.fullmatch(part) else part for part in parse_label(label))


def find_phrases(labels: Iterable[str]) -> set[str]:
    """The labels whose spaces separate words, and not letters.

    A letter with a long name differs from a word in that other labels use it too.

    >>> find_phrases(["SZ O K", "HELLO WORLD"]), find_phrases(["ALPHA BETA", "BETA ALPHA"])
    ({'HELLO WORLD'}, set())
    """
    spaced = {label: parse_word(label) for label in labels if "[" in label or label.split()[1:]}
    declared = {parse_word(part)[0] for label in spaced for part in _BRACKETED.findall(label)}
    uses = Counter(
        letter
        for word in set(spaced.values())
        for letter in set(word)
        if _WORD_LIKE.fullmatch(letter)
    )
    lone = {letter for letter, count in uses.items() if count == 1} - declared
    if 2 * len(lone) < len(uses.keys() - declared):
        return set()
    return {label for label, word in spaced.items() if not lone.isdisjoint(word)}


def format_words(words: Sequence[Letters]) -> list[str]:
    """Labels that can be read in only one way among these words.

    >>> format_words([("S", "Z"), ("SZ",), ("SZ", "O"), ("O", "K")])
    ['S Z', '[SZ]', 'SZ O', 'OK']
    """
    alphabet = {letter for word in words for letter in word}

    def write(word: Letters) -> str:
        label = format_label(word)
        if len(word) == 1:
            return label if parse_label(label) == word else f"[{label}]"
        return " ".join(word) if label in alphabet else label

    return list(map(write, words))


def long_letters(labels: Iterable[str]) -> set[str]:
    """Those of several characters, such as SZ, that spaces or brackets set apart."""
    marked = (label for label in set(labels) if " " in label or "[" in label)
    return {letter for label in marked for letter in parse_word(label) if len(letter) > 1}


class LabelReader:
    """Reads each of a file's labels in the light of all of them, and of `known` long letters."""

    def __init__(self, labels: Iterable[str], known: Collection[str] = ()) -> None:
        labels = set(labels)
        self._long = {*known, *long_letters(labels)}
        self._phrases = find_phrases(labels)
        # A file that sets no letters apart can only mean the longest that fit.
        is_unspaced = bool(known) and not any(" " in label or "[" in label for label in labels)
        longest = [*map(re.escape, sorted(known, key=len, reverse=True)), "."]
        self._letter = re.compile("|".join(longest)) if is_unspaced else None
        self._plain = {
            word for label in labels if (word := parse_word(label)) == self.likeliest(label)
        }
        self._letters = {letter for word in self._plain for letter in word}

    def likeliest(self, label: str) -> Letters:
        word = parse_word(label)
        if not label.split()[1:] and (whole := "".join(word)) in self._long:
            return (whole,)
        return tuple(self._letter.findall("".join(word))) if self._letter else word

    def read(self, label: str) -> Letters:
        """`likeliest`, but a phrase is refused, and so is a label that can be read in two ways."""
        if label in self._phrases:
            raise FsrError(
                f"its label, {label[:60]!r}, is not one word. Give each word a recording, or "
                "leave out the spaces. Spaces separate letters, as in SZ O K or [ALPHA] [BETA]. "
                'For phrases, set labels = "text" in corpus.toml.'
            )
        word, letters = parse_word(label), self.likeliest(label)
        if word == letters or word in self._plain or not self._letters.issuperset(word):
            return letters
        raise FsrError(
            f"its label is {letters[0]}, which is one letter in other labels, while "
            f"{' and '.join(word)} are letters too. Write [{letters[0]}] for the one letter, or "
            f"{' '.join(word)} for the word."
        )


def label_reader(labels: Iterable[str], is_text: bool) -> Callable[[str], Letters]:
    return parse_text if is_text else LabelReader(labels).read
