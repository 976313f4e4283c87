"""What there is to read in a stroke file, a scan, a video, a depth recording or a camera's view."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fsr.air import finger, marker
from fsr.air.data.layouts import list_files
from fsr.air.data.points import STROKE_SUFFIXES, Axes, as_stroke, read_stroke
from fsr.air.data.samples import Writing
from fsr.air.data.scans import IMAGE_SUFFIXES, as_scans, read_image
from fsr.air.pen import find_strokes
from fsr.air.settings import PenSettings
from fsr.core.errors import FsrError
from fsr.corpus.sources import DepthSource
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.depth.hand.tracker import HandTracker
from fsr.frontends.landmarks.tracking.fingertip import Tip
from fsr.io.colour import VIDEO_SUFFIXES
from fsr.io.video import colour_frames

FINGER = "finger"
"""In the place of a marker's colour: the tip of the bare index finger."""
_FILES_TRIED = 3
_TIP_LENGTH = 0.012
"""Metres."""


@dataclass(frozen=True, slots=True)
class Detection:
    writing: Writing
    seconds: tuple[float, float] | None = None
    """When it began and ended, in a recording."""
    file: Path | None = None
    """Which it is, in a folder of strokes."""
    may_be_mirrored: bool = False
    """Whether it is from a video file that nobody has said is a mirror image or not."""


@dataclass(frozen=True, slots=True)
class WritingFinder:
    y_up: bool
    mirrored: bool | None
    """None if nobody has said."""
    colour: str
    pen: PenSettings

    @property
    def axes(self) -> Axes:
        return Axes(self.y_up, bool(self.mirrored))

    def in_file(self, path: Path, *, depth: bool = False) -> Iterator[Detection]:
        """A folder holds strokes or a depth recording. `depth` says that `path` is the latter."""
        suffix = path.suffix.lower()
        if not path.exists():
            raise FsrError(f"{path} does not exist. Check the name.")
        if not depth and path.is_dir() and (files := _stroke_files(path)):
            yield from (Detection(read_stroke(file, self.axes), file=file) for file in files)
        elif depth or path.is_dir() or _is_stack_of_frames(path):
            tips = _follow_fingertip(path, self.mirrored)
            yield from self._strokes(tips, path, "hand (corpus.toml gives the sensor)", False)
        elif suffix in VIDEO_SUFFIXES:
            tips = self._tips_in_video(str(path))
            for found in self._strokes(tips, path, self._pointer, self.axes.mirrored):
                yield replace(found, may_be_mirrored=self.mirrored is None)
        elif suffix in IMAGE_SUFFIXES:
            yield Detection(as_scans([read_image(path)], [str(path)])[0])
        elif suffix in (*STROKE_SUFFIXES, ".json"):
            yield Detection(read_stroke(path, self.axes))
        else:
            raise FsrError(
                f"{path} is not named like a stroke (.csv, .npy), an image or a video. "
                "If it is a depth recording, add --depth."
            )

    def before_camera(self, number: int) -> Iterator[Detection]:
        frames = marker.camera_frames(number)
        is_bare = self.colour == FINGER
        tips = (
            finger.before_camera(frames) if is_bare else marker.follow_marker(frames, self.colour)
        )
        return self._strokes(tips, f"Camera {number}", self._pointer, self.axes.mirrored)

    @property
    def _pointer(self) -> str:
        if self.colour == FINGER:
            return "whole hand, with its index finger raised,"
        return f"{self.colour} marker (see --marker, also for a bare finger)"

    def _tips_in_video(self, file: str) -> Iterator[Tip]:
        if self.colour == FINGER:
            return finger.in_video(file)
        return marker.follow_marker(colour_frames(file, marker.VIDEO_ROWS), self.colour)

    def _strokes(
        self, tips: Iterable[Tip], name: Path | str, pointer: str, flip: bool
    ) -> Iterator[Detection]:
        stroke = None
        for stroke in find_strokes(tips, self.pen, can_hide=self.colour != FINGER):
            upright = as_stroke(stroke.points, name, Axes(mirrored=flip))
            yield Detection(upright, (stroke.start, stroke.end))
        if stroke is None:
            raise FsrError(
                f"{name} shows no writing. Check that a {pointer} moves in view for a second."
            )


def _stroke_files(folder: Path) -> list[Path]:
    """None in a depth recording, whose text or NumPy files are frames, or notes beside them."""
    everything = list_files(folder)
    files = [folder / file for file in everything if file.suffix.lower() in STROKE_SUFFIXES]
    if 2 * len(files) < len(everything):
        return []
    for file in files[:_FILES_TRIED]:
        with suppress(FsrError):
            read_stroke(file, Axes())
            return files
    return []


def _is_stack_of_frames(path: Path) -> bool:
    if path.suffix.lower() == ".npy":
        with suppress(ValueError):  # Reading it as a stroke says what is wrong.
            shape = np.lib.format.open_memmap(path, "r").shape
            return len(shape) == 3 and min(shape[1:]) > 3
    return False


def _follow_fingertip(path: Path, mirrored: bool | None) -> Iterator[Tip]:
    """The part of the hand that reaches furthest upwards and towards the camera.

    That finds a finger that points at the camera as well as one that is raised.
    """
    from fsr.prepare.opening import open_recording

    source = open_recording(path, mirrored=mirrored)
    if not isinstance(source, DepthSource):
        raise FsrError(
            f"{path} holds clouds, landmarks or features. Give the depth frames themselves."
        )
    if "camera.mirrored" not in source.description.stated():
        raise FsrError(
            f"{path} does not say whether its frames are mirror images, in which a 2 reads as a 6. "
            "Add --mirrored (a Kinect's own SDK) or --unmirrored (RealSense, Azure Kinect), or set "
            "mirrored under [camera] in a corpus.toml beside it."
        )
    camera = source.camera
    tracker = HandTracker(camera, HandSettings(), source.segmented)
    with source.prefetched() as prefetching:
        for number, depth in enumerate(prefetching.frames()):
            found, (height, width) = tracker.segment(depth), depth.shape
            if not found or np.count_nonzero(arm := found.arm & (found.depth > 0)) < 3:
                yield Tip(number / source.fps, None)
                continue
            (rows, columns), depths = arm.nonzero(), found.depth[arm]
            reach = -rows * np.median(depths) / camera.focal_length - depths
            # From the third furthest pixel, since the very furthest may be noise.
            tip = reach > np.partition(reach, -3)[-3] - _TIP_LENGTH
            row, column = np.add(found.offset, (rows[tip].mean(), columns[tip].mean())).tolist()
            yield Tip(number / source.fps, ((width - 1 - column) / height, row / height))
