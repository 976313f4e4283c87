"""Alphabets and word lists that are typed into the page."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from fsr.core.errors import FsrError
from fsr.text.letters import Letters, parse_word
from fsr.text.lexicon import read_lexicon

# In a manifest, brackets enclose a letter's name.
_LETTER_NAME = re.compile(r"[^\[\]]{1,12}")
_LONGEST_DIGRAPH = 2


def read_alphabet(text: str) -> list[Letters]:
    """Each letter as a word of its own.

    >>> read_alphabet("a, sz ł A")
    [('A',), ('SZ',), ('Ł',)]
    """
    names = ["".join(parse_word(name)) for name in text.replace(",", " ").split()]
    if not names:
        raise FsrError("The alphabet is empty. Type its letters, with spaces between them.")
    for name in names:
        is_run_together = len(names) == 1 and len(name) > _LONGEST_DIGRAPH
        if is_run_together or not (_LETTER_NAME.fullmatch(name) and name.isprintable()):
            raise FsrError(f"{name[:30]!r} is not one letter. Put spaces between the letters.")
    return [(name,) for name in dict.fromkeys(names)]


def read_words(text: str) -> list[Letters]:
    """Just as `--lexicon` would read a file of this text."""
    with TemporaryDirectory() as scratch:
        (file := Path(scratch, "words.txt")).write_text(text, encoding="utf-8")
        try:
            return read_lexicon(file)
        except FsrError as error:
            raise FsrError(str(error).replace(str(file), "The word list")) from error
