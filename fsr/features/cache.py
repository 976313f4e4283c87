"""Feature tracks kept on disk, so that each recording is described once.

An entry is the HTK parameter file features/EXTRACTOR/SOURCE.CHECKSUM.htk.
"""

import hashlib
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.storage import cache_folder, write_atomically
from fsr.corpus.sources import FeatureSource, Source
from fsr.features.extractor import Extractor
from fsr.features.tracks import extract_track
from fsr.io.htk.parameters import encode_parameters, read_parameters
from fsr.workers import Workers


def load_tracks(sources: Sequence[Source], extractor: Extractor, workers: Workers) -> list[Floats]:
    return list(stream_tracks(sources, extractor, workers))


def stream_tracks(
    sources: Sequence[Source], extractor: Extractor, workers: Workers
) -> Iterator[Floats]:
    """`extract_track` of each source. Only this process touches the cache, never `workers`."""
    folder = cache_folder() / "features" / _digest(extractor.key)
    entries = _list_entries(folder)
    keys = [None if isinstance(s, FeatureSource) else _digest(s.fingerprint()) for s in sources]
    missing = [s for s, key in zip(sources, keys, strict=True) if key and key not in entries]
    extract = partial(extract_track, extractor=extractor)
    extracted = workers.stream(extract, missing, "Extracting features")
    for source, key in zip(sources, keys, strict=True):
        if key is None:
            yield extract(source)
        elif key in entries and (track := _read_entry(entries[key], key)) is not None:
            yield track
        else:
            track = extract(source) if key in entries else next(extracted)
            with suppress(OSError):  # A full or read-only cache costs time, not the run.
                if key in entries:
                    entries[key].unlink(missing_ok=True)
                content = encode_parameters(track, source.fps)
                write_atomically(folder / _entry_name(key, track), content)
            yield track
    next(extracted, None)  # Ends its progress bar.


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _entry_name(key: str, track: Floats) -> str:
    return f"{key}.{zlib.crc32(track.tobytes(), track.shape[1]):08x}.htk"


def _list_entries(folder: Path) -> dict[str, Path]:
    try:
        return {entry.name.partition(".")[0]: entry for entry in folder.iterdir()}
    except OSError:
        return {}


def _read_entry(entry: Path, key: str) -> Floats | None:
    """None if it is damaged, or gone since it was listed."""
    try:
        track = read_parameters(entry)
    except (OSError, FsrError):
        return None
    return track if entry.name == _entry_name(key, track) else None
