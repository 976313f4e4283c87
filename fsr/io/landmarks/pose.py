"""The .pose files of the pose-format library, versions 0.1 and 0.2."""

import struct
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.limits import require_frames
from fsr.io.landmarks.hands import Sightings, gather, is_z_a_share, not_landmarks
from fsr.io.landmarks.layout import LandmarkLayout
from fsr.io.landmarks.names import of_hands, side_of, stated


def read(file: str, _layout: LandmarkLayout) -> Sightings:
    with Path(file).open("rb") as content:
        version, width, height, _, components = _take(content, "f4H")
        if (version := round(version, 3)) not in (0.1, 0.2):
            raise FsrError(f"{file} has .pose version {version:g}. Save it as version 0.1 or 0.2.")
        starts, total, axes = {}, 0, 0
        for _ in range(components):
            name, layout = _text(content), _text(content)
            count, limbs, colours = _take(content, "3H")
            for _ in range(count):
                _text(content)
            content.seek(4 * limbs + 6 * colours, 1)
            if count == 21:
                starts[name] = total
            total, axes = total + count, max(axes, len(layout) - 1)
        fps, frames, people = _take(content, "3H" if version == 0.1 else "fIH")
        offset = content.tell()
    if not (starts := {name: starts[name] for name in of_hands(starts)}):
        raise not_landmarks(file, "has no component of 21 points")
    if version == 0.1 and frames and people:  # Its count of frames wraps round at 65,536.
        stored = (Path(file).stat().st_size - offset) // (4 * people * total * (axes + 1))
        frames += max(stored - frames, 0) // 2**16 * 2**16
    require_frames(file, frames)
    points = np.memmap(file, "<f4", "r", offset, (frames, people, total, axes))
    confidence = np.memmap(file, "<f4", "r", offset + points.nbytes, (frames, people, total))
    found = []
    for person in range(people):
        for name, start in starts.items():
            at = np.s_[:, person, start : start + 21]
            hand = np.zeros((frames, 21, 3), np.float32)
            hand[..., :axes] = points[at][..., :3]
            hand[~(confidence[at] > 0)] = np.nan
            found.append((np.arange(frames), hand, side_of(name)))
    hands = gather(file, found, np.arange(frames))
    # The library scales Holistic's x and y to pixels, but leaves z a share of the width.
    if is_z_a_share(hands.points):
        hands.points[..., 2] *= width
    rate, size = stated({"fps": fps, "width": width, "height": height})
    return replace(hands, fps=rate, frame_size=size, is_uniform=True)


def _take(content: IO[bytes], layout: str) -> tuple[Any, ...]:
    return struct.unpack(f"<{layout}", content.read(struct.calcsize(f"<{layout}")))


def _text(content: IO[bytes]) -> str:
    return content.read(*_take(content, "H")).decode()
