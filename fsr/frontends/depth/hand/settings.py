"""Settings of the way from a depth frame to a hand cloud. Lengths are in metres."""

from typing import Literal

from pydantic import Field

from fsr.core.settings import SettingsTable


class HandSettings(SettingsTable):
    """Sections 2.2 and 2.3 of the paper; docs/features.md explains each."""

    depth_threshold: float = Field(default=0.1, gt=0, le=1)
    """The arm is what lies this far behind the nearest pixel."""
    largest_hole: int = Field(default=35, ge=0)
    """Holes in the arm's mask are filled if they fit a square of this many pixels."""
    blur_width: float = Field(default=100 / 365.7, ge=0.01, le=1)
    """The Gaussian's width: the paper's 100 / d pixels of a Kinect 2, as a length."""
    peak_share: float = Field(default=0.85, gt=0, le=1)
    """How bright a local maximum must be, against the brightest, to count as a centre."""
    palm_coverage: float = Field(default=0.95, ge=0.5, le=1)
    """The share of the palm circle that must lie on the arm."""
    palm_moves: Literal["repeated", "one"] = "repeated"
    """Whether the circle goes on moving and growing for as long as that helps."""
    wrist_ratio: float = Field(default=2.5, gt=0)
    """A circle further than this many radii from the hand's tip gives way to the last one."""
    forearm_cut: Literal["paper", "arm"] = "paper"
    """Remove all that is below the palm, or only the forearm, whichever way it runs."""

    smallest_surface: float = Field(default=0.0025, ge=0, le=0.1)
    """In square metres. Anything nearer than the hand and smaller than this is noise."""
    widest_palm: float = Field(default=0.15, gt=0)
    """A surface that holds a wider disc is a face, a torso or furniture."""
    check_previous_palm: bool = True
    """Reuse the last circle only if it is still on the hand and nearer to its tip."""
    lowered_by: float = Field(default=0.25, gt=0)
    """A recording that opens or closes this far below its spelling is cut to the spelling."""

    leaf: float = Field(default=0.0045, ge=0.001, le=0.05)
    """The side of a voxel."""
    normal_radius: float = Field(default=0.010, ge=0.001, le=0.1)
    """A normal is fitted to the points within this distance."""

    @property
    def key(self) -> str:
        """All that a cloud depends on, besides frames and code. Part of an extractor's key."""
        return f"hand {self.model_dump_json()}"
