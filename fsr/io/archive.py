"""What every model file is: a versioned NPZ archive of plain arrays, read without running code."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.limits import require_size
from fsr.core.storage import write_atomically
from fsr.io.damage import require_damage


class _Arrays(dict[str, np.ndarray]):
    def __missing__(self, name: str) -> np.ndarray:
        raise ValueError(f"it has no array {name}")


_SPACE = "\t"  # A phrase's space, since spaces separate the letters.


@dataclass(frozen=True)
class ModelArchive:
    """One kind of model file. The array `format_key` holds its version."""

    format_key: str
    format: int
    most_bytes: int
    kind: str
    made_by: str

    def write(self, path: Path, arrays: Mapping[str, Any]) -> None:
        content = io.BytesIO()
        np.savez(content, **{self.format_key: self.format, **arrays})
        write_atomically(path, content.getvalue())

    @contextmanager
    def read(self, path: Path) -> Iterator[dict[str, np.ndarray]]:
        """The other arrays. A missing one, or a ValueError about them, is reported as damage."""
        try:
            with ZipFile(path) as archive:
                size = sum(entry.file_size for entry in archive.filelist)
            require_size(path, size, self.most_bytes)
            with np.load(path, allow_pickle=False) as stored:
                if (found := int(stored[self.format_key])) > self.format:
                    raise FsrError(f"{path} has format {found}, from a later release. Upgrade fsr.")
                yield _Arrays({name: stored[name] for name in stored if name != self.format_key})
        except (FsrError, OSError):
            raise
        except Exception as error:  # Each layer of a damaged archive fails in a way of its own.
            require_damage(path, error)
            raise FsrError(
                f"{path} is damaged or is not {self.kind}. Make one with {self.made_by}."
            ) from error


def text_array(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), np.uint8)


def words_array(words: Iterable[Sequence[str]]) -> np.ndarray:
    return text_array("\n".join(" ".join(word).replace("   ", f" {_SPACE} ") for word in words))


def read_words(array: np.ndarray) -> tuple[tuple[str, ...], ...]:
    lines = array.tobytes().decode().replace(" ", "\0").replace(_SPACE, " ").split("\n")
    return tuple(tuple(line.split("\0")) for line in lines)
