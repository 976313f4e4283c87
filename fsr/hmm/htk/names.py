"""The names by which HTK knows letters, models and words."""

import re
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256

from fsr.text.letters import Letters

_LETTER = re.compile(r"x((?:[0-9a-f]{2})+)x|([A-Z])")
SILENCE_NAME = "sil"
# Longer names crash HParse and HVite.
_LONGEST_NAME = 79


def htk_name(letters: Letters, longest: int = _LONGEST_NAME) -> str:
    """A to Z stand for themselves; any other letter is its UTF-8 bytes in hex between two x.

    A name that would be too long is `h` and a digest. No letters at all are `sil`.

    >>> htk_name(("N", "A")), htk_name(("Ł", "SZ")), len(htk_name(("Ł",) * 20))
    ('NA', 'xc581xx535ax', 21)
    """
    name = "".join(
        letter if re.fullmatch("[A-Z]", letter) else f"x{letter.encode().hex()}x"
        for letter in letters
    )
    name = name or SILENCE_NAME
    return name if len(name) <= longest else f"h{sha256(name.encode()).hexdigest()[:20]}"


def letters_of(name: str, known: Iterable[Letters] = ()) -> Letters | None:
    """The inverse of `htk_name`, or None. A digest is looked for among the `known` letters.

    >>> letters_of("xc581xA"), letters_of("sil"), letters_of("AB_2")
    (('Ł', 'A'), (), None)
    """
    with suppress(UnicodeDecodeError):
        found = _LETTER.findall(name)
        spelled = tuple(plain or bytes.fromhex(code).decode() for code, plain in found)
        if htk_name(spelled, len(name)) == name:
            return spelled
    return next((letters for letters in known if htk_name(letters) == name), None)
