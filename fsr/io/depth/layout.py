"""What the readers need to know beyond a file's own header."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from pydantic import NonNegativeInt, PositiveInt

from fsr.core.settings import SettingsTable

PRESET_SIZES = {"kinect2": (424, 512), "kinect1": (480, 640)}
"""(rows, columns) of each preset's frames."""
# Also those of Azure Kinect, RealSense, DepthSense, SwissRanger, Orbbec, PMD and iPhones.
SENSOR_SIZES = {
    *PRESET_SIZES.values(),
    *((576, 640), (288, 320), (480, 848), (720, 1280), (768, 1024), (360, 640)),
    *((240, 320), (144, 176), (270, 480), (240, 424), (144, 256), (400, 640), (200, 320)),
    *((180, 320), (120, 160), (171, 224), (172, 224), (192, 256)),
}

Encoding = Literal[
    "plain", "kinect1_disparity", "kinect1_player", "green_blue", "green_red", "red_green"
]


class StatedCamera(NamedTuple):
    """What a file states of its camera, under the names of `corpus.toml`."""

    focal_length: float | None = None
    principal_point: tuple[float, float] | None = None
    depth_unit: float | None = None
    fps: float | None = None


class Header(NamedTuple):
    """What a file shows of itself before its frames are read."""

    layout: Mapping[str, Any] = {}
    """Fields of `FrameLayout`."""
    camera: StatedCamera = StatedCamera()


class FrameLayout(SettingsTable):
    """How frames lie in files that do not say so themselves."""

    width: PositiveInt | None = None
    height: PositiveInt | None = None
    dtype: Literal["uint16", "int16", "uint32", "int32", "float32", "float64"] = "uint16"
    byte_order: Literal["little", "big"] | None = None
    """None: little in headerless files, and big in PGM."""
    header_bytes: NonNegativeInt = 0
    variable: str | None = None
    """Which of a file's several arrays holds the depth."""
    frame_axis: Literal["first", "last"] | None = None
    transposed: bool | None = None
    encoding: Encoding | None = None
    """How the stored values stand for depth."""
    order: Literal["number", "time"] | None = None
    """Whether 3.10 in a frame's name is two counters, and follows 3.9, or is seconds."""
