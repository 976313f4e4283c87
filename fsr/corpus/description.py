"""What `corpus.toml` says about the recordings beside it."""

import dataclasses
from pathlib import Path
from typing import Literal

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from fsr.corpus.camera import PRESETS, Camera
from fsr.settings import Section, read_settings

DESCRIPTION = "corpus.toml"


class CameraDescription(Section):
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

    def build(self) -> Camera:
        stated = self.model_dump(include={"focal_length", "principal_point", "fps"})
        changes = {key: value for key, value in stated.items() if value is not None}
        return dataclasses.replace(PRESETS[self.preset], **changes)


class FrameLayout(Section):
    """How frames lie in files that do not say so themselves."""

    width: PositiveInt | None = None
    height: PositiveInt | None = None
    dtype: Literal["uint16", "int16", "uint32", "int32", "float32", "float64"] = "uint16"
    byte_order: Literal["little", "big"] = "little"
    header_bytes: NonNegativeInt = 0
    variable: str | None = None
    """Which of a file's several arrays holds the depth."""
    frame_axis: Literal["first", "last"] | None = None
    transposed: bool = False


class CloudAxes(Section):
    """Where the x, y and z of point clouds point, as the camera sees it."""

    x: Literal["left", "right"] | None = None
    y: Literal["up", "down"] | None = None


class CorpusDescription(Section):
    """The content of `corpus.toml`."""

    format: Literal[1] = 1
    name: str | None = None
    synthetic: bool = False
    features: tuple[str, ...] | None = None
    segmented: bool = False
    camera: CameraDescription = CameraDescription()
    frames: FrameLayout = FrameLayout()
    clouds: CloudAxes = CloudAxes()


def describe(path: Path) -> CorpusDescription | None:
    """Read the `corpus.toml` in the folder `path`, or else in the nearest folder above it."""
    path = path.absolute()
    for folder in (path, *path.parents):
        if (folder / DESCRIPTION).is_file():
            return read_settings(folder / DESCRIPTION, CorpusDescription)
    return None
