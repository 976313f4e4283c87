"""Find the files that make up a recording."""

import os
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

from fsr.core import limits
from fsr.core.errors import FsrError, QuestionError
from fsr.core.phrases import some_of
from fsr.io.depth import READERS, STILL_SUFFIXES, suffix_of
from fsr.io.depth.images import is_viewing_image
from fsr.io.folders import Folders, Listing
from fsr.io.frame_order import NUMBER, UnclearOrderError, by_numbers, in_order
from fsr.io.series import Series, group_series, prefer_depth

_SMALLEST_TEXT_FRAME = 20_000  # Bytes: too few for even 100×100 pixels.


def frame_files(listing: Listing, order: str | None = None) -> list[str]:
    """The depth of a folder or of a name with `*`, in order, or the one file itself."""
    if listing.is_file:
        return [str(listing.path)]
    prefix = f"{listing.folder}{os.sep}"
    everything = _series(listing.names, frozenset(READERS))
    if len(everything) == 1 and len(everything[0]) > 1:
        chosen = everything[0]
    elif likely := [series for series in everything if not _are_sidecars(prefix, series)]:
        chosen = _choose(listing.path, prefer_depth(likely))
    elif inner := depth_subfolders(listing):
        (subfolder,) = _choose(listing.path, prefer_depth([[name] for name in inner]))
        return frame_files(Folders().listing(listing.folder / subfolder), order)
    elif everything:
        # Small text may be frames after all; reading an 8-bit image will say what is wrong.
        chosen = max(everything, key=lambda series: (len(series), suffix_of(series[0]) != ".png"))
    else:
        raise FsrError(
            f"{listing.path} holds no recording in a format that fsr reads. Correct its path."
        )
    return _ordered_files(listing, chosen, order)


def depth_subfolders(listing: Listing) -> list[str]:
    named = (name for name in listing.names if "depth" in name.lower() and not suffix_of(name))
    return [name for name in named if (listing.folder / name).is_dir()]


def series_files(listing: Listing, suffixes: Collection[str], order: str | None) -> list[str]:
    """The one series of frames with these suffixes, if there is any, or the one file itself."""
    if listing.is_file:
        return [str(listing.path)]
    if not (everything := _series(listing.names, frozenset(suffixes))):
        return []
    return _ordered_files(listing, _choose(listing.path, everything), order)


def _ordered_files(listing: Listing, names: Series, order: str | None) -> list[str]:
    limits.require_frames(listing.path, len(names))
    try:
        return [f"{listing.folder}{os.sep}{name}" for name in _in_order(tuple(names), order)]
    except UnclearOrderError as doubt:
        raise QuestionError(
            f"{listing.path}: the order of the frames {some_of(names, 3)} is unclear, since "
            f"{doubt}."
        ) from doubt


# Most folders of a corpus hold the same names.
_in_order = lru_cache(maxsize=256)(in_order)


@lru_cache(maxsize=256)
def _series(names: tuple[str, ...], suffixes: frozenset[str]) -> list[Series]:
    return group_series(name for name in names if suffix_of(name) in suffixes)


def _is_small(file: str) -> bool:
    return Path(file).is_file() and Path(file).stat().st_size < _SMALLEST_TEXT_FRAME


def is_sidecar(file: str) -> bool:
    """Whether this is a colour frame, a preview or a note, which often lie beside the depth."""
    try:
        if READERS.get(suffix_of(file)) in ("text", "opencv"):
            return not file.endswith(".gz") and _is_small(file)
        return is_viewing_image(file)
    except OSError:  # Reading it will say what is wrong.
        return False


def may_be_note(path: Path) -> bool:
    """A short table of landmarks or features is as small as a note, and JSON may hold anything."""
    return path.is_file() and (is_sidecar(str(path)) or suffix_of(path.name) == ".json")


def _are_sidecars(prefix: str, series: Series) -> bool:
    # Colour and depth may take turns within one series.
    return all(is_sidecar(prefix + name) for name in series[:2])


def _choose(path: Path, candidates: list[Series]) -> Series:
    longest = max(candidates, key=len)
    if len(longest) > 1:
        # Calibration and logs come one to a folder; a stray copy of a frame is no such thing.
        candidates = [s for s in candidates if len(s) > 1 or _is_stray(s[0], longest[0])]
    elif {suffix_of(name) for (name,) in candidates} in ({suffix} for suffix in STILL_SUFFIXES):
        return _unlike_stills(path, [name for (name,) in candidates])
    if len(candidates) > 1:
        raise FsrError(
            f"{path} holds several series of frames, such as {candidates[0][0]} and "
            f"{candidates[1][0]}. If each file is a recording, name one file. Otherwise move the "
            "other series away, or name the right one in the manifest, with * for the frame's "
            "number."
        )
    return candidates[0]


def _unlike_stills(path: Path, names: Series) -> Series:
    """Frames whose names differ in more than their numbers, as a.png and b.png do."""
    shapes = {(NUMBER.split(name)[0], len(NUMBER.findall(name))) for name in names}
    if len(shapes) > 1 and any(count for _, count in shapes):
        raise FsrError(
            f"{path} holds frames whose names show no order: {some_of(names, 3)}. "
            "Number them in the order of recording."
        )
    return by_numbers(names)


def _is_stray(name: str, frame: str) -> bool:
    return suffix_of(name) == suffix_of(frame) and any(map(str.isdigit, name))
