"""What all sources that read files share, and the plainest of them: ready features."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fsr.core import limits
from fsr.core.arrays import Floats
from fsr.core.cache import digest, digest_files
from fsr.core.errors import FsrError
from fsr.corpus.description import CorpusDescription, Origin
from fsr.corpus.sources import FeatureSource, Source
from fsr.io.damage import reading
from fsr.io.depth import suffix_of
from fsr.io.features import read_features
from fsr.io.htk.parameters import read_parameters

_SEQUENCE = re.compile(r"(.+\.parquet)#(.+)", re.IGNORECASE)
TABLE_SUFFIXES = (".npy", ".npz", ".csv", ".tsv", ".txt")
"""Any other file is an HTK parameter file."""


def split_sequence(path: Path) -> tuple[Path, str | None]:
    """`5414471.parquet#1816796431` names one of a file's many sequences."""
    found = _SEQUENCE.fullmatch(path.name)
    return (path.with_name(found[1]), found[2]) if found else (path, None)


@dataclass(eq=False, repr=False)
class FileSource(Source):
    """A recording's complete record, which `prepare.resolving.resolve` makes. It only reads."""

    path: Path
    """A file, a folder of frames, or a name with `*` for their numbers. An array has a name."""
    folder: str
    names: tuple[str, ...]
    """Of its files in `folder`, in order."""
    description: CorpusDescription
    origins: Mapping[str, Origin]
    """Of each key that `description` has."""
    details: Mapping[str, Any]
    """What else it needs, as JSON values. No key of `corpus.toml` sets these."""
    notes: tuple[str, ...] = ()
    """What the user must hear whenever it is used, such as a conflict with a stated key."""
    is_still: bool = False
    content: np.ndarray | None = None
    """If it has no files."""

    def __repr__(self) -> str:
        return f"<Source {str(self.path)!r}: {self.description.input} at {self.fps:g} fps>"

    @property
    def reading(self) -> str:
        return self.description.reading + json.dumps(self.details, sort_keys=True)

    @property
    def assumed(self) -> list[str]:
        """The keys that were assumed, and that can change an answer."""
        keys = (key for key, origin in self.origins.items() if origin in ("assumed", "marked"))
        return [key for key in keys if not (self.is_still and key == "camera.fps")]

    def files(self) -> list[str]:
        return [f"{self.folder}{os.sep}{name}" for name in self.names]

    def file_digests(self) -> bytes:
        """The digests of its files, one after another."""
        if (array := self.content) is not None:
            return digest(f"{array.shape} {array.dtype}".encode() + array.tobytes())
        with reading(str(self.path)):
            return digest_files(self.files())

    def digest(self) -> str:
        return digest(self.file_digests()).hex()


class FeatureFile(FileSource, FeatureSource):
    def features(self) -> Floats:
        (features, names), file, wanted = self._stored(), self.path, self.description.features
        limits.require_frames(file, len(features))
        if wanted and names:
            if missing := [name for name in wanted if name not in names]:
                raise FsrError(f"{file} has no column {missing[0]}. Give all files the same ones.")
            features = features.take([names.index(name) for name in wanted], axis=1)
        if wanted and len(wanted) != features.shape[1]:
            raise FsrError(
                f"{file} has {features.shape[1]} values a frame, but features in corpus.toml "
                f"names {len(wanted)}. Name each column, or none."
            )
        is_sound = np.isfinite(features).all(axis=1) | np.isnan(features).all(axis=1)
        if not is_sound.all():
            raise FsrError(
                f"{file} holds NaN or infinity, first in frame {is_sound.argmin() + 1}. "
                "Only a frame without a hand may have NaN, and then in every column."
            )
        return features

    def _stored(self) -> tuple[Floats, tuple[str, ...] | None]:
        if self.content is not None:
            return self.content.astype(np.float32), None
        with reading(file := str(self.path)):
            if suffix_of(file) in TABLE_SUFFIXES:
                return read_features(file)
            return read_parameters(self.path), None
