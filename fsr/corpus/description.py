"""What `corpus.toml` says about the recordings beside it."""

import dataclasses
from functools import cached_property, lru_cache, reduce
from typing import Any, Literal, Self

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from fsr.core.settings import SettingsTable
from fsr.corpus.camera import PRESETS, Camera
from fsr.io.depth.layout import FrameLayout
from fsr.io.landmarks.layout import LandmarkLayout
from fsr.io.landmarks.layout import Side as Side

DESCRIPTION = "corpus.toml"

Input = Literal["depth", "landmarks", "video", "features"]
Keys = dict[str, Any]
"""Values under dotted names, such as `camera.fps`."""

Origin = Literal["stated", "read", "assumed", "marked"]
"""Of a value: the user gave it, the recording shows it, or neither does. A marked one was assumed
by an earlier task, and stands in `corpus.toml` with a comment that says so."""
LENS = ("camera.preset", "camera.focal_length", "camera.principal_point", "camera.depth_offset")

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

    preset: Literal["kinect2", "kinect1"] | None = None
    focal_length: PositiveFloat | None = None
    principal_point: tuple[float, float] | None = None
    depth_offset: NonNegativeFloat | None = None
    frame_size: tuple[PositiveInt, PositiveInt] | None = None
    """Width and height, in pixels."""
    depth_unit: PositiveFloat | None = None
    """Metres a stored unit. None: millimetres for whole numbers, else metres."""
    saturation: float | None = None
    """A stored value that means missing, besides 0, NaN and 65535."""
    fps: PositiveFloat | None = None
    mirrored: bool = False
    hand_distance: tuple[PositiveFloat, PositiveFloat] = (0.15, 2.5)
    """In metres. A hand outside this range is taken as the sign of a wrong unit."""

    @model_validator(mode="after")
    def _require_range(self) -> Self:
        if self.hand_distance[0] >= self.hand_distance[1]:
            raise ValueError("hand_distance must be [nearest, furthest]")
        return self

    def build(self) -> Camera:
        stated = {key: getattr(self, key) for key in dataclasses.asdict(PRESETS["kinect2"])}
        changes = {key: value for key, value in stated.items() if value is not None}
        return dataclasses.replace(PRESETS[self.preset or "kinect2"], **changes)


class CloudAxes(SettingsTable):
    """Where the axes of point clouds point, as the camera sees it."""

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
    """The content of `corpus.toml`. What is None there, a recording's record settles."""

    format: Literal[1] = 1
    name: str | None = None
    synthetic: bool = False
    labels: Literal["letters", "text"] | None = None
    """In text, a space is a symbol. Otherwise it separates letters."""
    input: Input | None = None
    features: tuple[str, ...] | None = None
    segmented: bool | None = None
    camera: CameraDescription = CameraDescription()
    frames: FrameLayout = FrameLayout()
    clouds: CloudAxes = CloudAxes()
    landmarks: LandmarkLayout = LandmarkLayout()

    @model_validator(mode="after")
    def _require_distinct_features(self) -> Self:
        if self.features and len(set(self.features)) < len(self.features):
            raise ValueError("features names a column twice")
        return self

    def stated(self) -> Keys:
        """The keys that were given a value."""
        keys: Keys = {}
        for name, value in self.model_dump(exclude_unset=True, exclude_none=True).items():
            parts = value.items() if isinstance(value, dict) else [("", value)]
            keys |= {f"{name}.{key}".rstrip("."): part for key, part in parts}
        return keys

    def value_of(self, key: str) -> Any:
        return reduce(getattr, key.split("."), self)

    def updated(self, changes: Keys) -> "CorpusDescription":
        return describe(self.stated() | changes)

    @property
    def has_text(self) -> bool:
        return self.labels == "text"

    @property
    def holds_clouds(self) -> bool:
        return bool(self.clouds.x and self.clouds.y and self.clouds.z)

    @cached_property
    def reading(self) -> str:
        """All that has a say in what is read from the files, as JSON."""
        return self.model_dump_json(
            exclude={"format", "name", "synthetic", "labels"}, exclude_none=True
        )


def describe(keys: Keys) -> CorpusDescription:
    """Most recordings of a corpus have the same keys, and so share one description."""
    values = (tuple(value) if isinstance(value, list) else value for value in keys.values())
    return _validated(tuple(zip(keys, values, strict=True)))


@lru_cache(maxsize=1024)
def _validated(keys: tuple[tuple[str, Any], ...]) -> CorpusDescription:
    tables: dict[str, Any] = {}
    for key, value in keys:
        table, _, name = key.rpartition(".")
        (tables.setdefault(table, {}) if table else tables)[name] = value
    return CorpusDescription.model_validate(tables)
