"""What is not said in a file of landmarks, and may be stated under [landmarks]."""

from typing import Literal

from pydantic import NonNegativeInt

from fsr.core.settings import SettingsTable

Side = Literal["left", "right"]
"""Of the picture, on which the hand that spells is."""
Up = Literal["top", "bottom", "left", "right"]
"""The edge of the stored picture towards which the signer's head lies."""


class LandmarkLayout(SettingsTable):
    dimensions: Literal[2, 3] | None = None
    """With 2, any z is left out."""
    unit: Literal["shares", "uniform"] | None = None
    """Shares of the picture, or one unit on all axes."""
    up: Up | None = None
    side: Side | None = None
    flip_left: bool | None = None
    """Whether a hand that its file calls left is mirrored, on top of `camera.mirrored`."""
    by_axis: bool | None = None
    """Whether a flat row holds all x, then all y, then all z."""
    hands_at: tuple[NonNegativeInt, NonNegativeInt] | None = None
    """Where the left and the right hand start among Holistic's points."""
