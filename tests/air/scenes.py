"""Synthetic writing, and synthetic videos and depth frames of it."""

import cv2
import numpy as np

from fsr.air.generated import generate_digit
from fsr.air.strokes import spread_evenly

BLUE = (200, 90, 20)


def written(digits, seed=0):
    """An unbroken stroke, 10 high."""
    random = np.random.default_rng(seed)
    return np.vstack(
        [generate_digit(d, random) + np.array([9 * i, 0]) for i, d in enumerate(digits)]
    )


def performance(strokes, fps, seconds=1.5, rest=1.0):
    """The tip in each frame, in frame heights: rest, write, rest, then out of sight."""
    track = []
    for stroke in strokes:
        placed = (stroke - stroke.min(axis=0)) * 0.45 / np.ptp(stroke[:, 1]) + (0.3, 0.25)
        if track:
            track += [[(np.nan, np.nan)] * round(rest * fps)]
        path = spread_evenly(placed, round(seconds * fps))
        track += [[path[0]] * round(0.3 * fps), path, [path[-1]] * round(rest * fps)]
    return np.vstack(track)


def film(path, track, size, fps, colour=BLUE, seed=0):
    """A camera faces the writer, in a cluttered room with blue things and flickering light."""
    random = np.random.default_rng(seed)
    width, height = size
    room = np.full((height, width, 3), (150, 160, 170), np.uint8)
    for paint in [*random.integers(0, 256, (14, 3)).tolist(), BLUE, BLUE]:
        corner = random.random(2) * size
        box = np.array([corner, corner + random.uniform(0.04, 0.12, 2) * height], int)
        cv2.rectangle(room, *box.tolist(), paint, -1)
    grain = random.normal(0, 7, (height + 16, width, 3)).astype(np.int16)
    video = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), fps, size)
    for number, (x, y) in enumerate(track):
        frame = room.copy()
        if np.isfinite(x):
            column, row = round(width - x * height), round(y * height)
            cv2.line(frame, (column, row), (width // 2, height), (120, 150, 210), height // 12)
            if number % round(0.7 * fps) >= round(0.1 * fps):  # Else the marker is hidden.
                cv2.circle(frame, (column, row), height // 36, colour, -1)
        lit = cv2.convertScaleAbs(frame, alpha=0.8 + 0.35 * np.sin(2.5 * number / fps))
        shift = random.integers(16)
        video.write(cv2.add(lit, grain[shift : shift + height], dtype=cv2.CV_8U))
    video.release()
    return path


def depth_frames(folder, track, *, raised):
    """A fist on its forearm, with a finger that is raised or that points at the camera."""
    folder.mkdir()
    random = np.random.default_rng(0)
    for number, (x, y) in enumerate(track):
        frame = np.full((424, 512), 1500, np.uint16)
        column, row = round(512 - x * 424), round(y * 424)
        fist = row + (60 if raised else 10)
        cv2.line(frame, (column, fist), (column + 20, fist + 120), 790, 30)
        cv2.circle(frame, (column, fist), 24, 750, -1)
        for step in np.linspace(0, 1, 12):
            depth = 745 - (0 if raised else 70 * step)
            cv2.circle(frame, (column, round(fist + (row - fist) * step)), 5, depth, -1)
        noisy = frame + random.integers(0, 4, frame.shape, np.uint16)
        cv2.imwrite(str(folder / f"{number}.png"), noisy)
    return folder
