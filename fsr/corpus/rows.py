"""A manifest as a table of text, however it was saved."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count, repeat
from pathlib import Path

from fsr.core.errors import FsrError
from fsr.text.table import plain_name, read_table

MANIFEST = "manifest.csv"
COLUMNS = ("path", "signer", "label", "split")
MIRRORED, SIDE = "mirrored", "side"
SOURCE = "source"
"""Where `fsr features` found a recording."""
_MEANS_MIRRORED = re.compile(r"(is_?)?(mir+or+(ed|ing)?|flip(ped)?)")

Row = dict[str, str]
"""fsr's own columns under their usual names, and any others under the names that were typed."""


def path_of(row: Row) -> str:
    """With forward slashes, and no needless parts."""
    return os.path.normpath(row.get("path", "").replace("\\", "/")).replace(os.sep, "/")


def manifest_rows(manifest: Path) -> Iterator[tuple[int, Row]]:
    table = read_table(manifest, COLUMNS, [SIDE])
    header = [MIRRORED if _MEANS_MIRRORED.fullmatch(plain_name(n)) else n for n in table.names]
    if header.count(MIRRORED) > 1:
        raise FsrError(f"{manifest} has two columns called {MIRRORED}. Rename or remove one.")
    for line, cells in table.rows():
        row: Row = {}
        for number, name, cell in zip(count(1), chain(header, repeat("")), cells):
            row[name if name and name not in row else f"{name or 'column'} {number}"] = cell
        yield line, row


def further_columns(rows: Iterable[Row]) -> list[str]:
    """Those beyond the four that every manifest has, and that hold anything."""
    filled = dict.fromkeys(name for row in rows for name, cell in row.items() if cell)
    return [name for name in filled if name not in COLUMNS]
