"""Feature tracks kept on disk, so that each recording is described once."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from fsr.arrays import Floats
from fsr.corpus.sources import FeatureSource, Source
from fsr.errors import FsrError
from fsr.features.extractor import Extractor
from fsr.features.tracks import extract_track
from fsr.formats.parameters import encode_parameters, read_parameters
from fsr.storage import cache_folder, write_atomically
from fsr.workers import Workers


def load_tracks(sources: Sequence[Source], extractor: Extractor, workers: Workers) -> list[Floats]:
    """`extract_track` of each source. Only this process touches the cache, never `workers`."""
    folder = cache_folder() / "features" / _digest(extractor.key)
    tracks: dict[int, Floats] = {}
    missing: dict[int, Path] = {}
    for index, source in enumerate(sources):
        if isinstance(source, FeatureSource):
            tracks[index] = source.features()
            continue
        entry = folder / f"{_digest(source.fingerprint())}.htk"
        if (track := _read_entry(entry, len(extractor.names))) is None:
            missing[index] = entry
        else:
            tracks[index] = track

    extract = partial(extract_track, extractor=extractor)
    extracted = workers.stream(extract, [sources[i] for i in missing], "Extracting features")
    for (index, entry), track in zip(missing.items(), extracted, strict=True):
        tracks[index] = track
        with suppress(OSError):  # A full or read-only cache costs time, not the run.
            write_atomically(entry, encode_parameters(track, sources[index].fps))
    return [tracks[index] for index in range(len(sources))]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _read_entry(entry: Path, width: int) -> Floats | None:
    try:
        track = read_parameters(entry)
    except (OSError, FsrError):
        return None
    return track if track.shape[1] == width else None
