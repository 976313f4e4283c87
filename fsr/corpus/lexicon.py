"""Word lists."""

from pathlib import Path

from fsr.corpus import limits
from fsr.corpus.spreadsheet import read_text
from fsr.errors import FsrError
from fsr.letters import Letters, parse_label


def read_lexicon(path: Path) -> list[Letters]:
    """The distinct words of a file with one word a line, in the file's order."""
    limits.require_size(path, path.stat().st_size, limits.LIST_BYTES)
    words = [parse_label(line) for line in read_text(path).splitlines() if line.strip()]
    if not words:
        raise FsrError(f"{path} holds no words. Write one word a line.")
    return list(dict.fromkeys(words))
