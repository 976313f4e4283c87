"""Look at a signer's takes, remove one or move it to the other split, and undo that."""

from collections.abc import Sequence

import numpy as np

from fsr.core.errors import FsrError
from fsr.corpus.manifest import ManifestRow
from fsr.corpus.rows import Row
from fsr.corpus.splits import Split
from fsr.live.folder import CorpusFolder
from fsr.live.takes import relist
from fsr.prepare.opening import open_recording
from fsr.text.letters import format_label

_SPLITS = {"train": "training", "test": "testing"}
_MOST_FRAMES_SHOWN = 300


class Review:
    def __init__(self, folder: CorpusFolder) -> None:
        self._folder = folder
        self._changed: list[tuple[ManifestRow, Row]] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._changed)

    def move(self, takes: Sequence[ManifestRow], id: str, split: Split | None) -> str:
        """Without a split, it leaves the manifest. Returns what was done."""
        if not (take := next((one for one in takes if one.id == id), None)):
            raise FsrError(f"{id} is no longer among this signer's takes.")
        cells = relist(self._folder, take, {"split": split} if split else None)
        self._changed.append((take, cells))
        name = f"a take of {format_label(take.letters)}"
        return f"Moved {name} to {_SPLITS[split]}." if split else f"Removed {name}. Its files stay."

    def undo(self) -> str:
        if not self._changed:
            return ""
        take, cells = self._changed[-1]
        relist(self._folder, take, cells)
        self._changed.pop()
        return f"{take.signer}'s take of {format_label(take.letters)} is as it was."


def shown_take(take: ManifestRow) -> dict[str, object]:
    """With the hand's pixels in each frame. A damaged take has none, and can still be removed."""
    try:
        source = open_recording(take.path)
        points, fault = source.array()[..., :2], ""
        step = 1 + len(points) // _MOST_FRAMES_SHOWN
        hands = [None if np.isnan(one).any() else one.tolist() for one in points[::step]]
        seconds = len(points) / source.fps
    except FsrError as error:
        hands, seconds, fault = [], 0, str(error)
    return {"id": take.id, "split": take.split, "hands": hands, "seconds": seconds, "fault": fault}
