"""Tell a folder that is one recording from a folder of many."""

from collections.abc import Callable
from pathlib import Path

from natsort import os_sorted

from fsr.core.errors import FsrError
from fsr.corpus.files import FileSource
from fsr.io.colour import VIDEO_SUFFIXES
from fsr.io.depth import suffix_of
from fsr.prepare.patterns import RECORDING_SUFFIXES

Opened = dict[Path, FileSource | FsrError]

_NO_RECORDINGS = (".", "__", "manifest.")


def open_each(path: Path, open_one: Callable[[Path], FileSource]) -> Opened:
    """The recording at `path`, or else all that lie in it. One that fails has its error."""
    if isinstance(whole := _attempt(path, open_one), FileSource) or not path.is_dir():
        return {path: whole}
    inner = os_sorted(one for one in path.iterdir() if not one.name.startswith(_NO_RECORDINGS))
    files = [one for one in inner if one.is_file() and suffix_of(one.name) in RECORDING_SUFFIXES]
    # Text and pictures beside videos are notes and previews.
    files = [one for one in files if one.suffix.lower() in VIDEO_SUFFIXES] or files
    opened: Opened = {file: _attempt(file, open_one) for file in files}
    if sum(map(_is_whole, opened.values())) * 2 < len(opened):
        opened = {}  # They are the frames of a recording that cannot be read.
    for folder in inner:
        if folder.is_dir() and not folder.is_symlink():
            opened |= open_each(folder, open_one)
    has_any = any(isinstance(one, FileSource) for one in opened.values())
    return opened if has_any else {path: whole}


def _is_whole(opened: FileSource | FsrError) -> bool:
    return isinstance(opened, FileSource) and not opened.is_still


def _attempt(path: Path, open_one: Callable[[Path], FileSource]) -> FileSource | FsrError:
    try:
        return open_one(path)
    except FsrError as error:
        return error
