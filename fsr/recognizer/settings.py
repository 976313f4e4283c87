"""Every parameter of the recipes, as a `--settings` file gives them."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field, field_validator

from fsr.errors import FsrError
from fsr.features.names import select
from fsr.features.settings import DescriptorSettings
from fsr.hand.settings import HandSettings
from fsr.settings import Section

if TYPE_CHECKING:
    from fsr.recognizer.recipe import Recipe

RecipeName = Literal["paper", "improved"]
_PAPER_FEATURES = ("FS2", "E", "C", "L", "S")


class PaperSettings(Section):
    topology: Literal["B1", "B2", "B3"] = "B2"
    states: int | None = Field(None, ge=1, le=64)
    """Emitting states a model. None is the paper's number for the topology and the table."""
    features: tuple[str, ...] = Field(_PAPER_FEATURES, min_length=1)
    """Groups or single names, as `fsr.features.names.select` takes them."""
    reestimate: bool = True
    """Whether HRest follows HInit."""
    variance_floor: float = Field(0.01, ge=0, le=1)
    """As a fraction of each feature's variance over all training frames."""
    minimum_variance: float = Field(1e-6, ge=1e-9, le=1)
    """The floor's own lower limit, which a constant feature gets."""
    edge_skips: bool = False
    """Whether arcs from the entry and into the exit may skip states."""

    @field_validator("features")
    @classmethod
    def _are_known(cls, features: tuple[str, ...]) -> tuple[str, ...]:
        try:
            select(*features)
        except FsrError as error:
            raise ValueError(str(error)) from error
        return features

    @property
    def uses_default_features(self) -> bool:
        return select(*self.features) == select(*_PAPER_FEATURES)


class Settings(Section):
    hand: HandSettings = Field(default_factory=HandSettings)
    descriptors: DescriptorSettings = Field(default_factory=DescriptorSettings)
    paper: PaperSettings = Field(default_factory=PaperSettings)

    def recipe(self, name: RecipeName) -> "Recipe":
        from fsr.features.paper import PaperExtractor
        from fsr.recognizer.paper import PaperRecipe

        return PaperRecipe(self.paper, PaperExtractor(self.hand, self.descriptors))
