"""Resolve a corpus's recordings on all cores, and remember each record until its files change."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path

from fsr.core.cache import Entry, file_stamp, has_settled
from fsr.core.code import source_digest
from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.corpus.depth.files import CloudFiles, DepthFiles
from fsr.corpus.description import CorpusDescription
from fsr.corpus.files import FeatureFile, FileSource
from fsr.corpus.statements import Statements
from fsr.frontends.landmarks.sources import LandmarkFile, VideoFile
from fsr.io.damage import reading
from fsr.io.folders import Folders, Listing
from fsr.io.listing import depth_subfolders
from fsr.prepare.resolving import list_recording, resolve

_BATCH = 32
_PLAIN_FIELDS = ("folder", "origins", "details", "is_still")
_KINDS = {
    kind.__name__: kind for kind in (DepthFiles, CloudFiles, LandmarkFile, VideoFile, FeatureFile)
}


def resolve_all(
    recordings: Sequence[tuple[Path, Statements]],
    trained: CorpusDescription | None = None,
    workers: Workers | None = None,
) -> list[FileSource | FsrError]:
    """Each recording's source, or why it has none."""
    attempt = partial(_attempt, Folders(), trained)
    doing = "Opening recordings" if len(recordings) > _BATCH else ""
    with Workers() as all_cores:
        return (workers or all_cores).local.map(attempt, recordings, doing, _BATCH)


def _attempt(
    folders: Folders, trained: CorpusDescription | None, recording: tuple[Path, Statements]
) -> FileSource | FsrError:
    path, statements = recording[0].absolute(), recording[1]
    try:
        listing = list_recording(path, folders)
        entry = _entry(path, listing, statements, trained)
        if entry and (content := entry.read()):
            return _decode(path, content)
        source = resolve(path, statements, trained, listing=listing)
    except FsrError as error:
        return type(error)(str(error))  # Without the frames that a traceback holds.
    if entry:
        entry.write(_encode(source))
    return source


def _entry(
    path: Path, listing: Listing, statements: Statements, trained: CorpusDescription | None
) -> Entry | None:
    """None while a file is so new that a further change might not show in its time."""
    with reading(str(path)):
        stamps = list(_stamps(listing))
    if not all(has_settled(when) for _, _, *times in stamps for when in times):
        return None
    given = statements, trained and trained.reading, source_digest(__name__)
    return Entry("records", repr((str(path), stamps, given)))


def _stamps(listing: Listing) -> Iterator[tuple[str, int, int, int]]:
    """Of every file that the recording might be made of. Those of its folder would not do: on
    Windows and on memory cards, they stay as they are when a frame is added.
    """
    for name in listing.names:
        yield name, *file_stamp(f"{listing.folder}{os.sep}{name}")
    for subfolder in depth_subfolders(listing):
        yield from _stamps(Folders().listing(listing.folder / subfolder))


def _encode(source: FileSource) -> bytes:
    plain = {name: getattr(source, name) for name in _PLAIN_FIELDS}
    keys = source.description.model_dump_json(exclude_unset=True)
    return json.dumps([type(source).__name__, source.names, source.notes, keys, plain]).encode()


def _decode(path: Path, content: bytes) -> FileSource:
    kind, names, notes, keys, plain = json.loads(content)
    names, description = tuple(map(sys.intern, names)), _description(keys)
    return _KINDS[kind](path, names=names, notes=tuple(notes), description=description, **plain)


@lru_cache(maxsize=256)
def _description(keys: str) -> CorpusDescription:
    return CorpusDescription.model_validate(json.loads(keys))
