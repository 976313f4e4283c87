"""What the readers need to know beyond a file's own header."""

from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from fsr.core.settings import SettingsTable

PRESET_SIZES = {"kinect2": (424, 512), "kinect1": (480, 640)}
"""(rows, columns) of each preset's frames."""


class FrameLayout(SettingsTable):
    """How frames lie in files that do not say so themselves."""

    width: PositiveInt | None = None
    height: PositiveInt | None = None
    dtype: Literal["uint16", "int16", "uint32", "int32", "float32", "float64"] = "uint16"
    byte_order: Literal["little", "big"] = "little"
    header_bytes: NonNegativeInt = 0
    variable: str | None = None
    """Which of a file's several arrays holds the depth."""
    frame_axis: Literal["first", "last"] | None = None
    transposed: bool | None = None
