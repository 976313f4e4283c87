"""What `corpus.toml` says about the recordings beside it."""

import dataclasses
from collections.abc import Callable
from typing import Any, Literal, Self

from pydantic import PositiveFloat, model_serializer, model_validator

from fsr.core.settings import SettingsTable
from fsr.corpus.camera import PRESETS, Camera
from fsr.io.depth.layout import FrameLayout

DESCRIPTION = "corpus.toml"

Direction = Literal["left", "right", "up", "down", "forward", "backward"]
DIRECTIONS: dict[Direction, tuple[int, int]] = {
    "left": (0, 1),
    "right": (0, -1),
    "up": (1, 1),
    "down": (1, -1),
    "forward": (2, 1),
    "backward": (2, -1),
}
"""Which of our own axes each direction lies along, and with which sign."""


class CameraDescription(SettingsTable):
    """The sensor. Each key overrides the preset."""

    preset: Literal["kinect2", "kinect1"] = "kinect2"
    focal_length: PositiveFloat | None = None
    principal_point: tuple[float, float] | None = None
    depth_unit: PositiveFloat | None = None
    """Metres a stored unit. None: millimetres, or metres for small floating-point values."""
    saturation: float | None = None
    """A stored value that means missing, besides 0, NaN and 65535."""
    fps: PositiveFloat | None = None
    mirrored: bool = False
    hand_distance: tuple[PositiveFloat, PositiveFloat] = (0.15, 2.5)
    """In metres. A hand outside this range is taken as the sign of a wrong unit."""

    @property
    def frame_rate(self) -> float:
        return self.fps or PRESETS[self.preset].fps

    @model_validator(mode="after")
    def _require_range(self) -> Self:
        if self.hand_distance[0] >= self.hand_distance[1]:
            raise ValueError("hand_distance must be [nearest, furthest]")
        return self

    def build(self) -> Camera:
        stated = {key: getattr(self, key) for key in ("focal_length", "principal_point", "fps")}
        changes = {key: value for key, value in stated.items() if value is not None}
        return dataclasses.replace(PRESETS[self.preset], **changes)


class CloudAxes(SettingsTable):
    """Where the axes of point clouds point, as the camera sees it. None: told from the points."""

    x: Direction | None = None
    y: Direction | None = None
    z: Direction | None = None

    @model_validator(mode="after")
    def _require_perpendicular(self) -> Self:
        lines = [DIRECTIONS[way][0] for way in (self.x, self.y, self.z) if way]
        if len(set(lines)) < len(lines):
            raise ValueError("two axes lie along the same line")
        return self


class CorpusDescription(SettingsTable):
    """The content of `corpus.toml`."""

    format: Literal[1] = 1
    name: str | None = None
    synthetic: bool = False
    features: tuple[str, ...] | None = None
    segmented: bool = False
    """If it is not stated, `tell_segmented` settles it."""
    camera: CameraDescription = CameraDescription()
    frames: FrameLayout = FrameLayout()
    clouds: CloudAxes = CloudAxes()

    @model_validator(mode="after")
    def _require_distinct_features(self) -> Self:
        if self.features and len(set(self.features)) < len(self.features):
            raise ValueError("features names a column twice")
        return self

    @model_serializer(mode="wrap")
    def _keep_unstated(self, serialise: Callable[[Self], dict[str, Any]]) -> dict[str, Any]:
        """A model file must not turn an unstated `segmented` into a stated one."""
        unstated = {"segmented"} - self.model_fields_set
        return {key: value for key, value in serialise(self).items() if key not in unstated}

    def mirror(self, mirrored: bool) -> Self:
        """The same description, for recordings that are mirrored or not."""
        camera = self.camera.model_copy(update={"mirrored": mirrored})
        return self.model_copy(update={"camera": camera})
