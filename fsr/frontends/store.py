"""The feature store: each recording's track is extracted once, and read back when it is needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.cache import Entry
from fsr.core.code import code_digest
from fsr.core.workers import Workers
from fsr.corpus.sources import Source
from fsr.frontends.depth.descriptors.extractor import Extractor
from fsr.frontends.tracks import extract_track

Reload = Callable[[], Floats]
_WIDTH_BYTES = 4


@dataclass(frozen=True)
class FeatureStore:
    extract: Callable[[Source], Floats]
    key: str | None
    """The settings and code of `extract`. None if reading the source is as quick as the cache."""
    in_python: bool = False
    """Whether `extract` holds the interpreter lock, so that it needs processes to use all cores."""

    def load(self, source: Source, entry: Entry | None = None) -> Floats:
        entry = entry or self._entry(source)
        if (track := _read(entry)) is None:
            _write(entry, track := self.extract(source))
        return track

    def stream(
        self, sources: Sequence[Source], workers: Workers
    ) -> Iterator[tuple[Floats, Reload | None]]:
        """Each track, and a quick way to get it again if there is one.

        Only this process touches the cache, so a cluster's workers need not see it.
        """
        entries = list(map(self._entry, sources))
        are_new = [bool(entry and not entry.path.is_file()) for entry in entries]
        new = [source for source, is_new in zip(sources, are_new, strict=True) if is_new]
        workers = workers.processes if self.in_python else workers
        extracted = workers.stream(self.extract, new, "Extracting features")
        for source, entry, is_new in zip(sources, entries, are_new, strict=True):
            reload = partial(self.load, source, entry)
            track = next(extracted) if is_new else reload()
            yield track, None if is_new and not _write(entry, track) else reload
        next(extracted, None)  # Ends its progress bar.

    def _entry(self, source: Source) -> Entry | None:
        return Entry("features", f"{self.key} {key_of(source)}") if self.key else None


@dataclass(frozen=True, slots=True, eq=False)
class StoredArray:
    """Features that are left in the store. `np.asarray` gives their values."""

    shape: tuple[int, ...]
    reload: Reload

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return self.reload()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another machine gets the values, since it may not see the store."""
        return np.asarray, (self.reload(),)


def key_of(source: Source) -> str:
    """Its content, how that is read, and the code that reads it."""
    code = code_digest(type(source).__module__)
    return f"{source.fingerprint()} {source.reading} {code}"


def store_of(extractor: Extractor) -> FeatureStore:
    code = code_digest(extract_track.__module__, type(extractor).__module__)
    extract = partial(extract_track, extractor=extractor)
    return FeatureStore(extract, f"{extractor.key} {code}")


def load_tracks(sources: Sequence[Source], extractor: Extractor, workers: Workers) -> list[Floats]:
    """`extract_track` of each source, through the store."""
    return [track for track, _ in store_of(extractor).stream(sources, workers)]


def _read(entry: Entry | None) -> Floats | None:
    if not (content := entry and entry.read()):
        return None
    width = int.from_bytes(content[:_WIDTH_BYTES])
    # Kernels would be compiled a second time for an array that is read-only.
    return np.frombuffer(content, "<f4", offset=_WIDTH_BYTES).reshape(-1, width).copy()


def _write(entry: Entry | None, track: Floats) -> bool:
    header = track.shape[1].to_bytes(_WIDTH_BYTES)
    return bool(entry and entry.write(header + track.astype("<f4").tobytes()))
