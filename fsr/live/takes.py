"""Add takes to an ordinary corpus of landmarks. No file is ever replaced or removed."""

import io
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.settings import read_settings
from fsr.core.storage import write_atomically
from fsr.corpus.description import DESCRIPTION, CorpusDescription, Keys
from fsr.corpus.manifest import ManifestRow, read_manifest, signer_key
from fsr.corpus.manifest_writer import manifest_labels, write_manifest
from fsr.corpus.rows import COLUMNS, Row, manifest_rows
from fsr.corpus.splits import Split
from fsr.corpus.statements import description_in, write_description
from fsr.live.folder import CorpusFolder
from fsr.live.frames import FPS, Frame
from fsr.live.video import encode_video
from fsr.prepare.opening import open_sound_rows
from fsr.text.letters import Letters

_TAKES, _VIDEOS = "takes", "videos"
_NUMBER = re.compile(rf"{_TAKES}/(\d+)_")
_KEYS: Keys = {"input": "landmarks", "camera.fps": FPS, "camera.mirrored": False}
_NO_HAND = np.full((21, 3), np.nan, np.float32)


@dataclass(frozen=True)
class RecordedTake:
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


def save_take(
    folder: CorpusFolder, take: RecordedTake, *, video: bool, replaces: str | None
) -> str:
    """Returns the take's id. The take that it `replaces` leaves the manifest, but not the disk."""
    points = io.BytesIO()
    hands = [_NO_HAND if frame.points is None else frame.points for frame in take.frames]
    np.save(points, np.array(hands, np.float32))
    film = encode_video([frame.picture for frame in take.frames]) if video else None
    with folder.held():
        _describe(folder)
        rows = listed_takes(folder)
        # The number of a file that was deleted may still be in the manifest.
        listed = (int(found[1]) for row in rows if (found := _NUMBER.match(row.id)))
        on_disk = folder.next_number(f"{_TAKES}/*.npy", f"{_VIDEOS}/*.mp4")
        number = max(on_disk, 1 + max(listed, default=0))
        stem = f"{number:04}_{_plain(take.signer)}_{_plain(''.join(take.letters))}"
        write_atomically(folder.part(_TAKES) / f"{stem}.npy", points.getvalue())
        if film:
            write_atomically(folder.part(_VIDEOS) / f"{stem}.mp4", film)
        path, alike = f"{_TAKES}/{stem}.npy", (signer_key(take.signer), take.letters, take.split)
        own = (row for row in rows if (signer_key(row.signer), row.letters, row.split) == alike)
        deleted = [row.id for row in own if not row.path.exists()]
        entries = _entries(folder, without=[replaces, *deleted])
        added = dict(zip(COLUMNS, (path, take.signer, "", take.split), strict=True))
        _write(folder, entries | {path: (take.letters, added)})
    return path


def relist(folder: CorpusFolder, take: ManifestRow, cells: Row | None) -> Row:
    """Change cells of the take's row, or else remove the row. Returns the cells that it had."""
    with folder.held():
        entries = _entries(folder)
        _, before = entries.get(take.id, (take.letters, {}))
        if cells is None:
            entries.pop(take.id, None)
        else:
            entries[take.id] = take.letters, before | cells
        _write(folder, entries)
    return before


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


def _entries(
    folder: CorpusFolder, without: Collection[str | None] = ()
) -> dict[str, tuple[Letters, Row]]:
    listed = listed_takes(folder)
    rows = zip(listed, manifest_rows(folder.manifest) if listed else (), strict=True)
    return {one.id: (one.letters, cells) for one, (_, cells) in rows if one.id not in without}


def _write(folder: CorpusFolder, entries: dict[str, tuple[Letters, Row]]) -> None:
    """A label stays as it was typed, unless the new letter SZ turns an earlier word into S Z."""
    earlier = listed_takes(folder)
    labels = manifest_labels([row.letters for row in earlier])
    before = {row.id: label for row, label in zip(earlier, labels, strict=True)}
    labels = manifest_labels([letters for letters, _ in entries.values()])
    rows = [
        cells if before.get(id) == label else cells | {"label": label}
        for (id, (_, cells)), label in zip(entries.items(), labels, strict=True)
    ]
    write_manifest(folder.manifest, rows)
