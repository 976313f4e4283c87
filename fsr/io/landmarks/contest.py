"""The list of recordings in Google's fingerspelling contest: train.csv and its like."""

from dataclasses import dataclass
from pathlib import Path

from fsr.core.errors import FsrError
from fsr.io.damage import reading
from fsr.text.table import read_table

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
    with reading(str(file)), file.open("rb") as content:
        start = content.read(4096)
    if not all(name.encode() in start for name in _COLUMNS):
        return None
    table = read_table(file, _COLUMNS)
    found = []
    for line, cells in table.rows():
        picked = [cells[table.names.index(name)] for name in _COLUMNS]
        if len(cells) > table.width or not all(picked):
            raise FsrError(f"{file}, line {line} lacks a cell, or has too many. Copy it again.")
        found.append(ContestRow(*picked))
    return found
