"""Read digits that the index finger writes in the air."""

from collections import deque
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from fsr.air.pen import TimedStroke, find_strokes
from fsr.air.settings import PenSettings
from fsr.air.strokes import Stroke, spread_evenly
from fsr.frontends.landmarks.tracking.fingertip import Tip, fingertip_path
from fsr.live.frames import FPS, Frame

if TYPE_CHECKING:
    from fsr.air.model import AirModel

_LONGEST_STROKE_SECONDS = 30
_POINTS_SHOWN = 120


class Writing:
    """`find_strokes` pulls its tips, and a camera pushes. So the recent tips are searched anew."""

    def __init__(self, model: "AirModel") -> None:
        self._model, self._pen = model, PenSettings()
        self._tips: deque[Tip] = deque(maxlen=round(_LONGEST_STROKE_SECONDS * FPS))

    def push(self, frames: Sequence[Frame]) -> dict[str, object]:
        for seconds, points, (_, width, height), _ in frames:
            self._tips += fingertip_path([(seconds, points)], (width, height))
        strokes = list(find_strokes(self._tips, self._pen))
        ended = [one for one in strokes if self._tips[-1].seconds - one.end > self._pen.pause]
        while ended and self._tips[0].seconds <= ended[-1].end + self._pen.pause / 2:
            self._tips.popleft()
        trail = _outline(strokes[-1].points) if strokes[len(ended) :] else self._latest_moves()
        return {"written": {"trail": trail, "readings": list(map(self._read, ended))}}

    def _latest_moves(self) -> list[tuple[float, float]]:
        """The start of a 7 is not yet known to be a stroke, but the writer must see it."""
        latest = islice(reversed(self._tips), round(self._pen.pause * FPS))
        return [tip.point for tip in latest if tip.point]

    def _read(self, stroke: TimedStroke) -> dict[str, object]:
        reading = self._model.recognize(stroke.points)
        return {
            "text": reading.text,
            "is_digits": bool(reading.digits),
            "confidence": reading.confidence,
            "stroke": _outline(stroke.points),
        }


def _outline(stroke: Stroke) -> list[list[float]]:
    """In heights of the picture, as the writer sees it."""
    return np.round(spread_evenly(stroke, _POINTS_SHOWN), 3).tolist()
