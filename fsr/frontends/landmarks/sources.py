"""Recordings that give landmarks: stored ones, and colour, in which the tracker finds them."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fsr.core.arrays import Doubles, Floats
from fsr.core.cache import digest, remember_digest
from fsr.core.errors import FsrError
from fsr.core.limits import require_frames
from fsr.corpus.description import CorpusDescription
from fsr.corpus.files import FileSource, split_sequence
from fsr.corpus.sources import Doubt, LandmarkSource
from fsr.frontends.landmarks.coordinates import (
    require_upright,
    scale_of,
    set_upright,
    turned,
    turned_way,
)
from fsr.io.colour import is_photo, read_pictures
from fsr.io.damage import reading
from fsr.io.landmarks import Sightings, read_frames, read_hands
from fsr.io.landmarks.arrays import from_array
from fsr.io.landmarks.layout import Up
from fsr.io.video import video_header

if TYPE_CHECKING:
    from fsr.frontends.landmarks.tracking.recording import Track

_TURNS = {"right": 1, "bottom": 2, "left": 3}
"""The quarter turns against the clock that set a picture upright."""
_CLOSE = (
    "two hands are about as likely to be the one that spells. `fsr inspect` shows which is "
    "followed. To choose, give --side left or right, or a column side in the manifest."
)


class LandmarkFile(FileSource, LandmarkSource):
    """Its record's details are `has_hand`, `scale`, `is_left`, `turned`, `is_close` and `rows`.

    The last has a bit for each hand of the file, in hexadecimal: whether it is the one that spells.
    """

    def landmarks(self) -> Floats:
        details, up = self.details, self.description.landmarks.up
        points = set_upright(self._stored() * np.array(details["scale"], np.float32), up)
        return as_right_hand(points, self.description, is_left=details["is_left"])

    def doubts(self) -> list[Doubt]:
        return _doubts(self.details["turned"], self.details["is_close"])

    def file_digests(self) -> bytes:
        """A sequence is known by its own points, since its file holds a thousand others."""
        if not (sequence := split_sequence(self.path)[1]):
            return super().file_digests()
        return remember_digest(self.files(), sequence, lambda: digest(self._stored().tobytes()))

    def _stored(self) -> Floats:
        """The hand that spells, in the file's own units."""
        hands = read_stored(self.path, self.files(), self.content, self.description)
        bits = np.frombuffer(bytes.fromhex(self.details["rows"]), np.uint8)
        if len(bits) != -(-len(hands.points) // 8):
            raise FsrError(f"{self.path} has changed since it was opened. Run the task again.")
        rows = np.unpackbits(bits, count=len(hands.points)).view(bool)
        points = np.full((hands.count, 21, 3), np.nan, np.float32)
        points[hands.frames[rows]] = hands.points[rows]
        return points


class VideoFile(FileSource, LandmarkSource):
    """A video is brought to `fps` by its frames' own times."""

    no_hand_advice = (
        "The whole hand must be in view, in good light. If the pictures are colourised depth, "
        "export the sensor's raw depth."
    )

    @property
    def stated_seconds(self) -> float:
        if is_photo((files := self.files())[0]):
            return len(files) / self.fps
        with reading(files[0]):
            return video_header(files[0]).seconds

    def pixels(self) -> Floats:
        """(frames, 21, 3) as they lie in the upright picture."""
        track = self._track()
        if not self.description.landmarks.up:
            require_upright(_seen(track.points), self.fps, str(self.path))
        return track.at_rate(self.fps)

    def landmarks(self) -> Floats:
        return as_right_hand(self.pixels(), self.description)

    def appearance(self) -> Floats:
        track = self._track()
        return track.appearance[track.own_frames(self.fps).round().astype(int)]

    def doubts(self) -> list[Doubt]:
        track = self._track()
        way = None if self.description.landmarks.up else turned_way(_seen(track.points))
        return _doubts(way, track.is_close)

    def own_frames(self) -> tuple[Doubles, Doubles]:
        track = self._track()
        return track.own_frames(self.fps), track.seconds

    def pictures(self, numbers: Collection[int]) -> Iterator[tuple[int, np.ndarray]]:
        """The RGB pictures that show these frames."""
        wanted, start = sorted(numbers), None
        for seconds, rgb in read_pictures(self.files(), self.fps, self._turns):
            start = seconds if start is None else start
            while wanted and wanted[0] <= (seconds - start) * self.fps + 0.5:
                yield wanted.pop(0), rgb
            if not wanted:
                return

    def digest(self) -> str:
        from fsr.frontends.landmarks.tracking.weights import model_key

        return super().digest() + model_key()

    @property
    def _turns(self) -> int:
        return _TURNS.get(self.description.landmarks.up or "", 0)

    def _track(self) -> "Track":
        from fsr.frontends.landmarks.tracking.stored import track_files  # Imports OpenCV.

        require_frames(self.path, round(self.stated_seconds * self.fps))
        track = track_files(self.files(), self.fps, self.description.landmarks.side, self._turns)
        require_frames(self.path, round(np.ptp(track.seconds) * self.fps))
        return track


def read_stored(
    path: Path, files: Sequence[str], array: np.ndarray | None, description: CorpusDescription
) -> Sightings:
    layout = description.landmarks
    if array is not None:
        return from_array(str(path), array, layout)
    if files[1:]:
        return read_frames(str(path), files, layout)
    return read_hands(files[0], layout, split_sequence(path)[1])


def as_right_hand(
    points: Floats, description: CorpusDescription, *, is_left: bool = False
) -> Floats:
    """With as many axes as the description has."""
    signs = np.array([-1 if is_left != description.camera.mirrored else 1, 1, 1], np.float32)
    return (points * signs)[..., : description.landmarks.dimensions]


def streamed(frame: Any, description: CorpusDescription) -> Floats:
    """The points of one frame that was pushed to a stream, which has no record. NaN for no hand."""
    given = np.zeros(0) if frame is None else np.asarray(frame, np.float32)
    if given.size and given.shape not in ((21, 3), (21, 2), (63,), (42,)):
        raise FsrError(
            "This model reads landmarks, so a frame must be 21 points of x, y and z, or None. "
            f"This one has the shape {given.shape}."
        )
    if not (given.any() and np.isfinite(given).all()):
        return as_right_hand(np.full((21, 3), np.nan, np.float32), description)
    points: Floats = np.pad(given.reshape(1, 21, -1), [(0, 0), (0, 0), (0, 3 - given.size // 21)])
    points = points * np.array(scale_of(points, description, "The frame"), np.float32)
    return as_right_hand(set_upright(points[0], description.landmarks.up), description)


def _seen(points: Floats) -> Floats:
    return points[~np.isnan(points[:, 0, 0])]


def _doubts(way: Up | None, is_close: bool) -> list[Doubt]:
    doubts = [Doubt(turned(way), is_usual=True)] if way else []
    return [*doubts, Doubt(_CLOSE)] if is_close else doubts
