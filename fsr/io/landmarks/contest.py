"""The list of recordings in Google's fingerspelling contest: train.csv and its like."""

from dataclasses import dataclass
from pathlib import Path

from fsr.core.errors import FsrError
from fsr.io.stored import reading
from fsr.text.spreadsheet import SEPARATORS, read_rows, read_text

_COLUMNS = ("path", "sequence_id", "participant_id", "phrase")


@dataclass(frozen=True)
class ContestRow:
    """`path` is as the list has it, relative to the list's folder."""

    path: str
    sequence: str
    signer: str
    phrase: str


def read_contest_list(file: Path) -> list[ContestRow] | None:
    """None if the file lacks the contest's columns."""
    with reading(str(file)):
        with file.open("rb") as content:
            if b"sequence_id" not in content.read(4096):
                return None
        text = read_text(file)
    rows = read_rows(file, text, max(SEPARATORS, key=text.partition("\n")[0].count))
    _, names = next(rows)
    if not set(_COLUMNS) <= set(names):
        return None
    found = []
    for line, cells in rows:
        if len(cells) != len(names):
            raise FsrError(
                f"{file}, line {line} has {len(cells)} cells, not {len(names)}. Copy it again."
            )
        found.append(ContestRow(*(cells[names.index(name)] for name in _COLUMNS)))
    return found
