"""The feature store: each recording's track is extracted once, and read back when it is needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from struct import Struct
from typing import Any

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.cache import Entry
from fsr.core.code import code_digest, source_digest
from fsr.core.workers import Workers
from fsr.corpus.fingerprint import Fingerprint, fingerprinted, from_bytes
from fsr.corpus.sources import Source
from fsr.frontends.depth.descriptors.extractor import Extractor
from fsr.frontends.tracks import extract_track

Reload = Callable[[], Floats]
_HEADER = Struct("<3I")
_WORTH_PROCESSES = 1000  # Recordings. Threads wait for each other between a frame's kernels.


@dataclass(frozen=True)
class FeatureStore:
    extract: Callable[[Source], Floats]
    key: str | None
    """The settings and code of `extract`. None if reading the source is as quick as the cache."""
    in_python: bool = False
    """Whether `extract` holds the interpreter lock, so that it needs processes to use all cores."""
    is_quick: bool = False
    """Whether to extract again after any edit of the code, since parsing that would take longer."""

    def load(self, source: Source, entry: Entry | None = None) -> Floats:
        entry = entry or self._entry(source)
        return self.read(source, entry)[0] if entry else self.extract(source)

    def read(self, source: Source, entry: Entry | None = None) -> tuple[Floats, Fingerprint]:
        """The track, and the recording's fingerprint, which is kept with it."""
        entry = entry or self._entry(source)
        if not (found := _read(entry)):
            _write(entry, *(found := fingerprinted(self.extract, source)))
        return found

    def stream(
        self, sources: Sequence[Source], workers: Workers
    ) -> Iterator[tuple[Floats, Fingerprint, Reload | None]]:
        """What `read` gives for each, and a quick way to get the track again if there is one.

        Only this process touches the cache, so a cluster's workers need not see it.
        """
        entries = list(map(self._entry, sources))
        are_new = [bool(entry and not entry.path.is_file()) for entry in entries]
        new = [source for source, is_new in zip(sources, are_new, strict=True) if is_new]
        is_long = len(new) >= _WORTH_PROCESSES and not self.is_quick
        workers = workers.processes if self.in_python or is_long else workers
        extracted = workers.stream(partial(fingerprinted, self.extract), new, "Extracting features")
        for source, entry, is_new in zip(sources, entries, are_new, strict=True):
            found = next(extracted) if is_new else self.read(source, entry)
            is_kept = not is_new or _write(entry, *found)
            yield *found, partial(self.load, source, entry) if is_kept else None
        next(extracted, None)  # Ends its progress bar.

    def _entry(self, source: Source) -> Entry | None:
        of_code = source_digest if self.is_quick else code_digest
        return Entry("features", f"{self.key} {key_of(source, of_code)}") if self.key else None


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


def key_of(source: Source, of_code: Callable[..., str] = code_digest) -> str:
    """Its content, how that is read, and the code that reads it."""
    code = of_code(type(source).__module__, fingerprinted.__module__)
    return f"{source.digest()} {source.reading} {code}"


def store_of(extractor: Extractor) -> FeatureStore:
    code = code_digest(extract_track.__module__, type(extractor).__module__)
    extract = partial(extract_track, extractor=extractor)
    return FeatureStore(extract, f"{extractor.key} {code}")


def load_tracks(sources: Sequence[Source], extractor: Extractor, workers: Workers) -> list[Floats]:
    """`extract_track` of each source, through the store."""
    return [track for track, *_ in store_of(extractor).stream(sources, workers)]


def _read(entry: Entry | None) -> tuple[Floats, Fingerprint] | None:
    if not (content := entry and entry.read()):
        return None
    rows, width, fingerprint_width = _HEADER.unpack_from(content)
    # Kernels would be compiled a second time for an array that is read-only.
    track = np.frombuffer(content, "<f4", rows * width, _HEADER.size).reshape(rows, width).copy()
    return track, from_bytes(content[_HEADER.size + track.nbytes :], fingerprint_width)


def _write(entry: Entry | None, track: Floats, fingerprint: Fingerprint) -> bool:
    header = _HEADER.pack(*track.shape, fingerprint.shape[1])
    parts = header, track.astype("<f4").tobytes(), fingerprint.tobytes()
    return bool(entry and entry.write(b"".join(parts)))
