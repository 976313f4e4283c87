"""What a model says about itself, and about a piece of writing."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from fsr.air.settings import AirRecipe
from fsr.core.settings import SettingsTable
from fsr.text.letters import Letters, format_label

FORMAT = 1
"""Raise it when a network, or the input that it is given, changes."""
MOST_CLASSES = 200
NOT_A_DIGIT = "not a digit"


class AirModelCard(SettingsTable):
    recipe: AirRecipe
    classes: Annotated[tuple[str, ...], Field(min_length=2, max_length=MOST_CLASSES)]
    reads_strings: bool
    data: str
    data_fingerprint: str
    synthetic: bool
    """Whether all of the training data was generated."""
    generated_share: float
    pretrained_on: str | None
    seed: int
    settings: dict[str, Any]
    writers: tuple[str, ...]
    digests: tuple[int, ...]
    """Of the training samples, so that a test can tell which of its own the model has seen."""

    @property
    def training(self) -> str:
        """What the model has learnt from, in words."""
        words = self.data
        if self.generated_share and not self.synthetic:
            words += f", with {self.generated_share:.0%} synthetic strokes mixed in"
        return f"{words}, after {self.pretrained_on}" if self.pretrained_on else words


@dataclass(frozen=True, slots=True)
class Reading:
    """One digit, several, or none for a scribble."""

    digits: Letters
    confidence: float
    """The model's probability, from 0 to 1, that this is right."""
    nearest: str
    """The likeliest class, given that the writing is one digit."""

    @property
    def text(self) -> str:
        return format_label(self.digits) or NOT_A_DIGIT
