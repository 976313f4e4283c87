"""Labels within a corpus, where SZ alone may be one letter or two."""

from collections.abc import Iterable, Sequence

from fsr.core.errors import FsrError
from fsr.text.letters import Letters, format_label, parse_label


def parse_word(label: str) -> Letters:
    """`parse_label`, but brackets make one letter of a whole label.

    >>> parse_word("sz"), parse_word("[sz]")
    (('S', 'Z'), ('SZ',))
    """
    if len(label) > 2 and label[0] + label[-1] == "[]":
        return ("".join(parse_label(label[1:-1])),)
    return parse_label(label)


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


class LabelReader:
    """Reads each of a corpus's labels in the light of all of them."""

    def __init__(self, labels: Iterable[str]) -> None:
        self._words = {label: parse_word(label) for label in set(labels)}
        alphabet = {letter for word in self._words.values() for letter in word}
        self._doubtful = {
            label
            for label, word in self._words.items()
            if len(word) > 1 and len(label.split()) == 1 and "".join(word) in alphabet
        }
        self._plain = {word for label, word in self._words.items() if label not in self._doubtful}
        self._letters = {letter for word in self._plain for letter in word}

    def read(self, label: str) -> Letters:
        word = self._words[label]
        if label not in self._doubtful:
            return word
        digraph = "".join(word)
        if word in self._plain or not self._letters.issuperset(word):
            return (digraph,)
        raise FsrError(
            f"its label is {digraph}, which is one letter in other labels, while "
            f"{' and '.join(word)} are letters too. Write [{digraph}] for the one letter, or "
            f"{' '.join(word)} for the word."
        )
