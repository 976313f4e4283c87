"""Drawn hands, and networks that read them.

A drawn hand is three discs: a red wrist, a green knuckle and a blue fingertip. The networks take
and give what Google's do, so all the geometry around them is the product's own.
"""

from fractions import Fraction

import cv2
import numpy as np
import pytest

from fsr.frontends.landmarks.tracking import HandNetworks
from fsr.frontends.landmarks.tracking.networks import ANCHORS

SIZE = 320, 240
_REACHES = {"A": 0.4, "B": 1.0}
_KNUCKLES = {5: -0.25, 9: 0.0, 13: 0.25, 17: 0.45}


def hand(x, y, *, turn=0.0, reach=0.6, palm=30):
    """The wrist, knuckle and fingertip as x + iy. `turn` is in degrees from upright."""
    wrist, up = complex(x, y), -1j * palm * np.exp(1j * np.radians(turn))
    return wrist, wrist + up, wrist + (1 + reach) * up


def skeleton(wrist, knuckle, tip):
    up, finger = knuckle - wrist, tip - knuckle
    points = [wrist, *(wrist + up * (0.2 - 0.12j) * joint for joint in range(1, 5))]
    for side in _KNUCKLES.values():
        points += [knuckle + 1j * side * up + finger * joint / 3 for joint in range(4)]
    return np.array([(point.real, point.imag, 0.1 * at) for at, point in enumerate(points)])


def picture(*hands, size=SIZE):
    rgb = np.full((size[1], size[0], 3), 40, np.uint8)
    for one in hands:
        for point, colour in zip(one, 255 * np.eye(3), strict=True):
            centre = round(16 * point.real), round(16 * point.imag)
            cv2.circle(rgb, centre, 16 * 5, colour.tolist(), -1, cv2.LINE_AA, 4)
    return rgb


def _hands_in(rgb):
    discs = []
    for colour in range(3):
        mask = (rgb[..., colour] > 150) & (rgb[..., colour - 1] < 110)
        discs.append(cv2.connectedComponentsWithStats(mask.view(np.uint8))[3][1:] @ [1, 1j])
    if not all(map(len, discs)):
        return []
    return [[own[np.abs(own - knuckle).argmin()] for own in discs] for knuckle in discs[1]]


class Counted:
    def __init__(self, network):
        self.network, self.runs = network, 0

    def __call__(self, rgb):
        self.runs += 1
        return self.network(rgb)


def _palms(rgb):
    boxes, logits = np.zeros((len(ANCHORS), 9), np.complex64), np.full(len(ANCHORS), -9, "f4")
    for wrist, knuckle, _ in _hands_in(rgb):
        if abs(knuckle - wrist) > 70:  # Like the real one, it misses a hand that fills its view.
            continue
        centre = (wrist + knuckle) / 2
        for at in np.abs(ANCHORS - centre).argsort()[:5]:
            boxes[at, [0, 2, 4]] = np.array([centre, wrist, knuckle]) - ANCHORS[at]
            boxes[at, 1], logits[at] = abs(knuckle - wrist) * (1.2 + 1.2j), 3
    return boxes.view(np.float32)[None], logits[None, :, None]


def _landmarks(rgb):
    """Like the real one, it needs the hand upright and about the middle."""
    fitting = [
        (wrist, knuckle, tip)
        for wrist, knuckle, tip in _hands_in(rgb)
        if abs(knuckle - (112 + 112j)) < 70 and (wrist - knuckle).imag > 0.8 * abs(wrist - knuckle)
    ]
    points = skeleton(*fitting[0]) if fitting else np.zeros((21, 3))
    return points.astype("f4").reshape(1, 63), np.array([[bool(fitting)]], "f4")


def networks():
    return HandNetworks(Counted(_palms), Counted(_landmarks))


def write_video(path, pictures, milliseconds=None, fps=30, rotation=0, mirrored=False):
    av = pytest.importorskip("av")
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", fps, pix_fmt="yuv420p", bit_rate=4_000_000)
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        tick = stream.codec_context.time_base = Fraction(1, 1000 if milliseconds else fps)
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        for number, rgb in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
            frame.pts, frame.time_base = milliseconds[number] if milliseconds else number, tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def spelled(word, take=0):
    reaches = np.repeat([_REACHES[letter] for letter in word], 9) + 0.02 * take
    return [
        picture(hand(100 + n % 3, 150, turn=3 * take, reach=reach))
        for n, reach in enumerate(reaches)
    ]


def write_corpus(folder):
    for word in "AB", "BA":
        for take, fps in enumerate((30, 30, 30, 25)):
            write_video(folder / f"anna/{word}_{take}.mov", spelled(word, take), fps=fps)
