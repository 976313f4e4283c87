"""What a `--settings` file can change in the air-writing tasks."""

from typing import Literal

from pydantic import Field

from fsr.core.settings import SettingsTable

AirRecipe = Literal["paper", "improved"]


class AirPaperSettings(SettingsTable):
    """Steps are batches of 64."""

    pretraining_steps: int = Field(default=300, ge=1)
    steps: int = Field(default=800, ge=1)


class AirImprovedSettings(SettingsTable):
    shape_steps: int = Field(default=1800, ge=1)
    track_steps: int = Field(default=4500, ge=1)
    generated_share: float = Field(default=0.4, ge=0, le=1)
    """Of the training digits, if the data's own are strokes that look like Latin digits."""


class PenSettings(SettingsTable):
    """Distances are shares of the frame's height."""

    pause: float = Field(default=0.8, gt=0)
    """A stroke ends when the tip rests, or is out of sight, for this many seconds."""
    rest_radius: float = Field(default=0.015, gt=0)
    smallest_stroke: float = Field(default=0.06, gt=0)


class AirSettings(SettingsTable):
    paper: AirPaperSettings = AirPaperSettings()
    improved: AirImprovedSettings = AirImprovedSettings()
    pen: PenSettings = PenSettings()
