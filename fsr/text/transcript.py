"""The words of running text, in the letters of an alphabet."""

import re
from collections.abc import Collection

from fsr.core.errors import FsrError
from fsr.text.letters import Letters, parse_label


def parse_transcript(text: str, alphabet: Collection[str]) -> list[tuple[str, Letters]]:
    """Each word as it is typed, and its letters. Punctuation that is no letter is not spelled.

    A digraph is one letter, unless a hyphen or another mark parts it.

    >>> parse_transcript("Oso, - szos!", {"O", "S", "Z", "SZ"})
    [('Oso,', ('O', 'S', 'O')), ('szos!', ('SZ', 'O', 'S'))]
    """
    letter = re.compile("|".join([*map(re.escape, sorted(alphabet, key=len, reverse=True)), "."]))
    words = []
    for typed in text.split():
        found = letter.findall("".join(parse_label(typed)))
        if unknown := [one for one in found if one not in alphabet and one.isalnum()]:
            raise FsrError(
                f"The model was not trained on {unknown[0]}. Leave {typed[:40]!r} out of the text, "
                "or train on that letter too."
            )
        if letters := tuple(one for one in found if one in alphabet):
            words.append((typed, letters))
    if not words:
        raise FsrError("The text has no word. Give the words that are spelled, in their order.")
    return words
