"""Settings of the paper's descriptors. Lengths are in metres."""

from typing import Literal, Self

from pydantic import Field, model_validator

from fsr.core.settings import SettingsTable


class DescriptorSettings(SettingsTable):
    """Our readings of Section 2.5; docs/features.md explains each."""

    distance_bins: Literal["centimetres", "relative"] = "centimetres"
    """VFH's d is binned by the centimetre, or relative to the cell's farthest point."""
    triangle_classes: Literal["esf2", "pcl"] = "esf2"
    """Class triangles by the two shares below, or by the rule of PCL's unmodified ESF."""
    mostly_in: float = Field(default=0.8, gt=0, le=1)
    """A triangle with at least this share of its sides on the surface is MOSTLY-IN."""
    mostly_out: float = Field(default=0.5, ge=0, lt=1)
    """A triangle with at most this share is MOSTLY-OUT."""
    traced_lines: int = Field(default=7000, ge=100, le=1_000_000)
    """About how many sides of triangles to trace in a cell. More give less noise."""
    sampling_seed: int = Field(default=0, ge=0, lt=2**32)
    """Chooses the triangles."""
    surface_radius: float = Field(default=0.015, ge=0.001, le=0.1)
    """GRSD's radius."""
    rim: Literal["cylinder", "edge"] = "cylinder"
    """Which of PCL's categories the paper's "rim" is."""

    @model_validator(mode="after")
    def _classes_do_not_overlap(self) -> Self:
        if self.mostly_out >= self.mostly_in:
            raise ValueError("mostly_out must be less than mostly_in")
        return self
