"""Recordings that are stored as hand landmarks."""

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.cache import digest, remember_digest
from fsr.core.errors import FsrError, QuestionError
from fsr.corpus.description import CorpusDescription
from fsr.corpus.files import FileSource, split_sequence
from fsr.corpus.sources import LandmarkSource
from fsr.io.landmarks import Landmarks, read_landmarks, read_stills

# A tracker places some points beyond the picture's edge.
_LARGEST_SHARE = 2


class LandmarkFile(FileSource, LandmarkSource):
    def stored(self) -> Landmarks:
        sequence = split_sequence(self.path)[1]
        return read_stored(str(self.path), self.files(), sequence, self.record.array)

    def landmarks(self) -> Floats:
        return as_described(self.stored(), self.description, str(self.path))

    def file_digests(self) -> bytes:
        """A sequence is known by its own points, since its file holds a thousand others."""
        if not (sequence := split_sequence(self.path)[1]):
            return super().file_digests()
        files = self.files()
        return remember_digest(files, sequence, lambda: digest(self.stored().points.tobytes()))


def read_stored(
    name: str, files: list[str], sequence: str | None, array: np.ndarray | None
) -> Landmarks:
    if array is None:
        return read_stills(name, files) if files[1:] else read_landmarks(files[0], sequence)
    if array.shape[1:] not in ((21, 2), (21, 3)):
        raise FsrError(f"{name} has the shape {array.shape}. Give (frames, 21, 3).")
    return Landmarks(np.pad(array.astype(np.float32), [(0, 0), (0, 0), (0, 3 - array.shape[2])]))


def as_described(stored: Landmarks, description: CorpusDescription, name: str) -> Floats:
    """The points of a right hand, in one unit on all axes."""
    points, camera = stored.points, description.camera
    seen = points[~np.isnan(points[:, 0, 0])]
    if description.landmarks.dimensions == 2:
        points = points[..., :2]
    elif len(seen) and not seen[..., 2].any():
        raise FsrError(
            f"{name} has no z, unlike the recordings that it goes with. To do without z, set "
            "dimensions = 2 under [landmarks] in the training corpus's corpus.toml."
        )
    scale = np.ones(3, np.float32)
    if _are_shares(seen[..., :2]):
        if not (size := stored.frame_size or camera.frame_size):
            raise QuestionError(
                f"{name} holds shares of a picture whose proportions are unknown. Under [camera] "
                "in corpus.toml, set its width and height, as in frame_size = [640, 480]."
            )
        scale[:] = size[0], size[1], size[0]
    if stored.is_left != camera.mirrored:
        scale[0] *= -1
    return points * scale[: points.shape[2]]


def _are_shares(points: Floats) -> bool:
    """Small numbers about the origin are no shares: they were centred, or are metres."""
    if not len(points) or np.abs(points).max() > _LARGEST_SHARE:
        return False
    holds_origin = ((points.min(axis=1) <= 0) & (points.max(axis=1) >= 0)).all(axis=1)
    return bool(holds_origin.mean() < 0.5)
