"""Read digits that the index finger writes in the air."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from fsr.air.pen import Pen, TimedStroke
from fsr.air.settings import PenSettings
from fsr.air.strokes import Stroke, spread_evenly
from fsr.frontends.landmarks.tracking.fingertip import fingertip_path
from fsr.live.frames import FPS, Frame

if TYPE_CHECKING:
    from fsr.air.model import AirModel

_LONGEST_STROKE = 30 * FPS
_POINTS_SHOWN = 120


class Writing:
    def __init__(self, model: "AirModel") -> None:
        self._model, self._pen = model, Pen(PenSettings(), can_hide=False)
        self._frame, self._last_gap = 0, -np.inf

    def push(self, frames: Sequence[Frame]) -> dict[str, object]:
        readings = []
        for _, points, (_, width, height), follows_gap in frames:
            self._frame += 1
            seconds = self._frame / FPS  # Without the gaps, which would pass for rests.
            self._last_gap = seconds if follows_gap else self._last_gap
            (tip,) = fingertip_path([(seconds, points)], (width, height))
            if stroke := self._pen.push(tip):
                readings.append(self._read(stroke))
        if len(self._pen.trail) > _LONGEST_STROKE:  # A hand that never rests is not writing.
            self._pen = Pen(PenSettings(), can_hide=False)
        trail = _outline(np.array(self._pen.trail)) if self._pen.trail else []
        return {"written": {"trail": trail, "readings": readings}}

    def _read(self, stroke: TimedStroke) -> dict[str, object]:
        reading = self._model.recognize(stroke.points)
        return {
            "text": reading.text,
            "is_digits": bool(reading.digits),
            "confidence": reading.confidence,
            "had_gap": self._last_gap > stroke.start,
            "stroke": _outline(stroke.points),
        }


def _outline(stroke: Stroke) -> list[list[float]]:
    """In heights of the picture, as the writer sees it."""
    return np.round(spread_evenly(stroke, _POINTS_SHOWN), 3).tolist()
