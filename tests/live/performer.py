"""Who performs before a browser's camera."""

from collections import deque
from contextlib import contextmanager
from threading import Event

import numpy as np

from fsr.live.requests import CameraFrame, parse_request
from tests.live.signer import held

PATIENCE_SECONDS = 120
STALL = "no picture for 0.7 s"
_FRAMES_A_PICTURE = 2


class Performer:
    """Stands in for the tracker and the camera's clock, so a busy machine only makes tests wait."""

    def __init__(self):
        self.real_times, self.rgb = [], None
        self._seconds, self._points = 0.0, None
        self._script, self._done = deque(), Event()
        self._is_paused = False
        self.holds(None)

    def holds(self, points):
        self.pose = lambda: points

    def obeys(self, letters, corpus):
        """Make these letters in turn, and the next as soon as one is saved."""

        def pose():
            saved = len(list(corpus.glob("takes/*.npy")))
            return held(letters[saved % len(letters)], saved)[0]

        self.pose = pose

    @contextmanager
    def paused_after(self, frames):
        """The last frame is held, and time stands still."""
        self.performs(frames, then=lambda: setattr(self, "_is_paused", True))
        yield
        self._is_paused = False

    def performs(self, *parts, then=lambda: None):
        """Each part is frames, or a `STALL`. Returns when the last has been seen."""
        self._done.clear()
        frames = [
            one
            for part in parts
            for one in ([STALL] if part is STALL else part[::_FRAMES_A_PICTURE])
        ]
        self._script.extend([*frames, then, self._done.set])
        assert self._done.wait(PATIENCE_SECONDS)

    def parse_request(self, text):
        if not isinstance(request := parse_request(text), CameraFrame):
            return request
        self.real_times.append(request.seconds)
        while self._script and not isinstance(self._script[0], np.ndarray):
            if (cue := self._script.popleft()) is STALL:
                self._seconds += 0.7
            else:
                cue()
        self._seconds += 1e-4 if self._is_paused else _FRAMES_A_PICTURE / 30
        if not self._is_paused:
            self._points = self._script.popleft() if self._script else self.pose()
        return request.model_copy(update={"seconds": self._seconds})

    def push(self, rgb, seconds):
        self.rgb = rgb
        return None if self._points is None or np.isnan(self._points).any() else self._points
