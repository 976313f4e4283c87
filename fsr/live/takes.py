"""Add takes to an ordinary corpus of landmarks. No file is ever replaced or removed."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.settings import read_settings
from fsr.core.storage import write_atomically
from fsr.corpus.description import DESCRIPTION, CorpusDescription, Keys
from fsr.corpus.manifest import ManifestRow, read_manifest
from fsr.corpus.manifest_writer import manifest_labels, write_manifest
from fsr.corpus.rows import COLUMNS, manifest_rows, path_of
from fsr.corpus.splits import Split
from fsr.corpus.statements import description_in, write_description
from fsr.live.folder import CorpusFolder
from fsr.live.frames import FPS, Frame
from fsr.live.video import encode_video
from fsr.prepare.opening import open_sound_rows
from fsr.text.letters import Letters

_TAKES, _VIDEOS = "takes", "videos"
_KEYS: Keys = {"input": "landmarks", "camera.fps": FPS, "camera.mirrored": False}
_NO_HAND = np.full((21, 3), np.nan, np.float32)


@dataclass(frozen=True)
class Take:
    signer: str
    letters: Letters
    split: Split
    frames: Sequence[Frame]


def listed_takes(folder: CorpusFolder) -> list[ManifestRow]:
    """As the manifest is now: its owner, or another server, may have changed it."""
    if not (folder.manifest.exists() and any(manifest_rows(folder.manifest))):
        return []
    rows, faults = read_manifest(folder.manifest)
    if faults:
        raise FsrError(faults[0])
    return rows


def training_takes(rows: Sequence[ManifestRow]) -> list[ManifestRow]:
    return [row for row in rows if row.split == "train"]


def require_landmarks(folder: CorpusFolder) -> None:
    """Refuse a folder that takes of landmarks would spoil."""
    if folder.path.exists() and not folder.path.is_dir():
        raise FsrError(f"{folder.path} is not a folder. Give --corpus a folder, new or old.")
    if listed_takes(folder):
        kind = open_sound_rows(folder.path)[0].description.input
    else:
        kind = read_settings(description_in(folder.path), CorpusDescription).input
    if kind not in (None, "landmarks"):
        raise FsrError(
            f"{folder.path} is a corpus of {kind}, and the page records landmarks. "
            "Give --corpus another folder."
        )


def save_take(folder: CorpusFolder, take: Take, *, video: bool, replaces: str | None) -> str:
    """Returns the take's id. The take that it `replaces` leaves the manifest, but not the disk."""
    points = io.BytesIO()
    hands = [_NO_HAND if frame.points is None else frame.points for frame in take.frames]
    np.save(points, np.array(hands, np.float32))
    film = encode_video([frame.picture for frame in take.frames]) if video else None
    with folder.held():
        _describe(folder)
        number = folder.next_number(f"{_TAKES}/*.npy", f"{_VIDEOS}/*.mp4")
        stem = f"{number:04}_{_plain(take.signer)}_{_plain(''.join(take.letters))}"
        write_atomically(folder.part(_TAKES) / f"{stem}.npy", points.getvalue())
        if film:
            write_atomically(folder.part(_VIDEOS) / f"{stem}.mp4", film)
        _list(folder, path := f"{_TAKES}/{stem}.npy", take, replaces)
    return path


def _plain(name: str) -> str:
    """
    >>> _plain("../Ł & co")
    'Ł-co'
    """
    return "-".join(re.findall(r"[^\W_]+", name))[:24]


def _describe(folder: CorpusFolder) -> None:
    """The takes have a description of their own, since the corpus may have another camera's."""
    places = [folder.part(_TAKES), *([] if folder.manifest.exists() else [folder.path])]
    for place in places:
        if not description_in(place):
            write_description(place / DESCRIPTION, _KEYS)


def _list(folder: CorpusFolder, path: str, take: Take, replaces: str | None) -> None:
    words = [row.letters for row in listed_takes(folder)]
    rows = [row for _, row in manifest_rows(folder.manifest)] if words else []
    *labels, label = manifest_labels([*words, take.letters])
    # The new letter SZ makes it necessary to write an earlier word as S Z.
    for row, before, now in zip(rows, manifest_labels(words), labels, strict=True):
        if before != now:
            row["label"] = now
    added = dict(zip(COLUMNS, (path, take.signer, label, take.split), strict=True))
    write_manifest(folder.manifest, [*(row for row in rows if path_of(row) != replaces), added])
