"""A manifest as a table of text, however it was saved."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from fsr.core.errors import FsrError
from fsr.text.letters import compose
from fsr.text.spreadsheet import SEPARATORS, read_rows, read_text

MANIFEST = "manifest.csv"
COLUMNS = ("path", "signer", "label", "split")
MIRRORED = "mirrored"
_LINES_ABOVE_HEADER = 30

Row = dict[str, str]


def path_of(row: Row) -> str:
    """With forward slashes, and no needless parts."""
    return os.path.normpath(row.get("path", "").replace("\\", "/")).replace(os.sep, "/")


def manifest_rows(manifest: Path) -> Iterator[tuple[int, Row]]:
    """The rows below the header, which also shows the separator."""
    text = compose(read_text(manifest))
    nearest: list[str] = []
    for separator in SEPARATORS:
        rows = read_rows(manifest, text, separator)
        for _, cells in islice(rows, _LINES_ABOVE_HEADER):
            header = [cell.casefold().lstrip("# ") for cell in cells]
            if set(COLUMNS) <= set(header):
                return _named(manifest, header, rows)
            nearest = max(nearest, [name for name in COLUMNS if name in header], key=len)
    missing = ", ".join(name for name in COLUMNS if name not in nearest)
    raise FsrError(
        f"{manifest} has no column called {missing}. Start it with the line {','.join(COLUMNS)}"
    )


def _named(
    manifest: Path, header: list[str], rows: Iterator[tuple[int, list[str]]]
) -> Iterator[tuple[int, Row]]:
    for name in (*COLUMNS, MIRRORED):
        if header.count(name) > 1:
            raise FsrError(f"{manifest} has two columns called {name}. Rename or remove one.")
    for line, cells in rows:
        row = dict(zip(header, cells, strict=False))
        # Manifests that were joined end to end repeat their header.
        if any(row.get(name, "").casefold() != name for name in COLUMNS):
            yield line, row
