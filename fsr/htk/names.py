"""Names that HTK accepts for letters of any alphabet."""

import re

from fsr.text.letters import Letters

_LETTER = re.compile(r"x([0-9a-f]+)x|([A-Z])")


def htk_name(letters: Letters) -> str:
    """A to Z stand for themselves; any other letter is its UTF-8 bytes in hex between two x.

    >>> htk_name(("N", "A")), htk_name(("Ł", "SZ"))
    ('NA', 'xc581xx535ax')
    """
    return "".join(
        letter if re.fullmatch("[A-Z]", letter) else f"x{letter.encode().hex()}x"
        for letter in letters
    )


def letters_of(name: str) -> Letters:
    """The inverse of `htk_name`.

    >>> letters_of("xc581xA")
    ('Ł', 'A')
    """
    return tuple(plain or bytes.fromhex(code).decode() for code, plain in _LETTER.findall(name))
