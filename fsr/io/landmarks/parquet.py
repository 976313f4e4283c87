"""Parquet tables, which may hold many sequences, as those of Google's contest do."""

from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from fsr.core.arrays import Doubles
from fsr.core.errors import FsrError
from fsr.core.limits import require_loadable
from fsr.core.phrases import counted, some_of
from fsr.io.landmarks.hands import Sightings
from fsr.io.landmarks.layout import LandmarkLayout
from fsr.io.landmarks.tables import SEQUENCE, Columns, from_table, needed

_DECODING = Lock()
"""So that two threads do not decode one file twice."""


class _Columns:
    def __init__(self, table: Any) -> None:
        self.table, self.names, self.width = table, table.column_names, table.num_columns

    def texts(self, column: int) -> list[str]:
        return ["" if cell is None else str(cell) for cell in self.table[column].to_pylist()]

    def is_text(self, column: int) -> bool:
        return not str(self.table[column].type).startswith(
            ("int", "uint", "half", "float", "double")
        )

    def numbers(self, columns: list[int]) -> Doubles:
        return np.array([self.table[column].to_numpy() for column in columns], float).T


def read_columns(file: str) -> Columns:
    """All rows, whatever their sequence."""
    return _Columns(_decoded(file)[0])


def read(file: str, layout: LandmarkLayout, sequence: str | None) -> Sightings:
    table, rows = _decoded(file)
    if sequence in rows:
        table = table.take(rows[sequence])
    elif len(rows) > (sequence is None):
        asked = "" if sequence is None else f", but not {sequence}"
        raise FsrError(
            f"{file} holds {counted(len(rows), 'sequence')}{asked}. "
            f"Add # and one of them to its path: {some_of(list(rows), 3)}."
        )
    elif sequence is not None:
        raise FsrError(f"{file} holds one recording. Leave out the sequence {sequence}.")
    name = file if sequence is None else f"{file}, sequence {sequence}"
    return from_table(name, _Columns(table), layout)


def _decoded(file: str) -> tuple[Any, dict[str, np.ndarray]]:
    status = Path(file).stat()
    with _DECODING:
        return _decode(file, status.st_size, status.st_mtime_ns)


def _rows(stored: Any) -> dict[str, np.ndarray]:
    """The rows of each sequence."""
    if SEQUENCE not in stored.schema_arrow.names:
        return {}
    column = stored.read([SEQUENCE])[0].cast("string").combine_chunks().dictionary_encode()
    codes = column.indices.to_numpy()
    rows = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
    return dict(zip(column.dictionary.to_pylist(), rows, strict=False))


@lru_cache(3)
def _decode(file: str, size: int, modified: int) -> tuple[Any, dict[str, np.ndarray]]:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(Path(file)) as stored:
        names, count = tuple(stored.schema_arrow.names), stored.metadata.num_rows
        columns = [names[column] for column in needed(file, names, len(names), count)]
        require_loadable(file, 4 * count * len(columns))
        return stored.read(columns).combine_chunks(), _rows(stored)
