"""Follow the tip of a bare index finger through a video file or a camera's frames."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from fsr.corpus.camera import USUAL_FPS
from fsr.frontends.landmarks.tracking import HandFollower, fingertip_path, open_networks
from fsr.frontends.landmarks.tracking.fingertip import Tip
from fsr.frontends.landmarks.tracking.stored import track_files
from fsr.io.colour import read_pictures
from fsr.io.video import TimedFrame


def in_video(file: str) -> Iterator[Tip]:
    seconds, points, *_ = track_files([file], USUAL_FPS)
    _, first = next(read_pictures([file], USUAL_FPS))
    hands = (None if np.isnan(hand).any() else hand for hand in points)
    return fingertip_path(zip(seconds.tolist(), hands, strict=True), first.shape[1::-1])


def before_camera(frames: Iterable[TimedFrame]) -> Iterator[Tip]:
    follower = HandFollower(open_networks())
    for seconds, bgr in frames:
        hand = follower.push(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), seconds)
        yield from fingertip_path([(seconds, hand)], bgr.shape[1::-1])
