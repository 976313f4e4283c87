"""Hand landmarks as people keep them. Each format's module has `read(file)`."""

from pathlib import Path

from fsr.core.errors import FsrError
from fsr.io.landmarks import arrays, json_files, parquet, pose, tables
from fsr.io.landmarks.geometry import looks_like_hands
from fsr.io.landmarks.hands import Landmarks, NotLandmarksError, not_landmarks
from fsr.io.stored import reading

__all__ = [
    "SUFFIXES",
    "Landmarks",
    "NotLandmarksError",
    "list_sequences",
    "looks_like_hands",
    "read_landmarks",
]

_READERS = {
    **dict.fromkeys((".npy", ".npz"), arrays.read),
    **dict.fromkeys((".csv", ".tsv", ".txt"), tables.read),
    **dict.fromkeys((".json", ".jsonl"), json_files.read),
    ".pose": pose.read,
}
SUFFIXES = {*_READERS, ".parquet"}


def read_landmarks(file: str, sequence: str | None = None) -> Landmarks:
    """The hand that spells. `sequence` is one of `list_sequences(file)`, if it has any."""
    suffix = Path(file).suffix.lower()
    if suffix not in SUFFIXES:
        raise not_landmarks(file, "has an unknown suffix")
    with reading(file):
        if suffix == ".parquet":
            return parquet.read(file, sequence)
        if sequence is not None:
            raise FsrError(f"{file} holds one recording. Leave out the sequence {sequence}.")
        return _READERS[suffix](file)


def list_sequences(file: str) -> list[str]:
    """The ids in a file of many sequences, in its order; none for any other file."""
    with reading(file):
        return parquet.sequences(file) if file.lower().endswith(".parquet") else []
