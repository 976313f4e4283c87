"""Recordings in colour, whose landmarks the hand tracker finds."""

from collections.abc import Collection, Iterator

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.limits import require_frames
from fsr.corpus.files import FileSource
from fsr.corpus.landmark_file import as_described
from fsr.corpus.sources import LandmarkSource
from fsr.io import landmarks
from fsr.io.colour import is_photo, read_pictures
from fsr.io.damage import reading
from fsr.io.video import VideoHeader, video_header

VIDEO_ADVICE = (
    "The whole hand must be in view, in good light. If the pictures are colourised depth, export "
    "the sensor's raw depth."
)
"""For a recording in which no hand is found."""


class VideoFile(FileSource, LandmarkSource):
    """A video is brought to `fps` by its frames' own times."""

    def header(self) -> VideoHeader | None:
        """None for photographs."""
        if is_photo(file := self.files()[0]):
            return None
        with reading(file):
            return video_header(file)

    @property
    def stated_seconds(self) -> float:
        return header.seconds if (header := self.header()) else len(self.files()) / self.fps

    def pixels(self) -> Floats:
        """(frames, 21, 3) as they lie in the upright picture."""
        from fsr.frontends.landmarks.tracking.stored import track_files  # Imports OpenCV.

        if (header := self.header()) and header.has_only_depth:
            raise FsrError(
                f"{self.path} is a depth video, with no colour. Remove it, or correct input in "
                "corpus.toml."
            )
        require_frames(self.path, round(self.stated_seconds * self.fps))
        track = track_files(self.files(), self.fps)
        require_frames(self.path, round(np.ptp(track.seconds) * self.fps))
        return track.at_rate(self.fps)

    def landmarks(self) -> Floats:
        return as_described(landmarks.Landmarks(self.pixels()), self.description, str(self.path))

    def pictures(self, numbers: Collection[int]) -> Iterator[tuple[int, np.ndarray]]:
        """The RGB pictures that show these frames."""
        wanted, start = sorted(numbers), None
        for seconds, rgb in read_pictures(self.files(), self.fps):
            start = seconds if start is None else start
            while wanted and wanted[0] <= (seconds - start) * self.fps + 0.5:
                yield wanted.pop(0), rgb
            if not wanted:
                return

    def fingerprint(self) -> str:
        from fsr.frontends.landmarks.tracking.weights import model_key

        return super().fingerprint() + model_key()
