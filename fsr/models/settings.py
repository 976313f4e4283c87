"""Every parameter of the recipes, as a `--settings` file gives them."""

from math import inf
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import ConfigDict, Field, JsonValue

from fsr.core.settings import SettingsTable, read_settings
from fsr.corpus.description import CorpusDescription
from fsr.frontends.base import FrontEnd
from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.frontends.depth.descriptors.settings import DescriptorSettings
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.opening import open_front_end

if TYPE_CHECKING:
    from fsr.frontends.depth.descriptors.grid import GridExtractor


class PaperSettings(SettingsTable):
    topology: Literal["B1", "B2", "B3"] | str = "B2"
    """Or the name of a user's prototype."""
    states: int | None = Field(default=None, ge=1, le=64)
    """Emitting states a model. None is the paper's number for the topology and the table."""
    features: tuple[str, ...] | None = Field(default=None, min_length=1)
    """Groups or single columns, as `fsr.models.columns` takes them. None is the usual choice."""
    reestimate: bool = True
    """Whether HRest follows HInit."""
    variance_floor: float = Field(default=0.01, ge=0, le=1)
    """As a fraction of each feature's variance over all training frames."""
    minimum_variance: float = Field(default=1e-6, ge=1e-9, le=1)
    """The floor's own lower limit, which a constant feature gets."""
    edge_skips: bool = False
    """Whether arcs from the entry and into the exit may skip states."""
    mixtures: int = Field(default=1, ge=1, le=64)
    """Gaussians a state."""
    deltas: bool = False
    """Whether each feature's rate of change is a feature too."""
    embedded_passes: int = Field(default=0, ge=0, le=100)
    """Of HERest over all recordings, whole words included, and again after each split."""
    insertion_penalty: float = Field(default=0.0, ge=-1e5, le=1e5)
    """HVite's -p. Below zero, it favours fewer letters."""
    units: Literal["transitions", "letters"] = "transitions"
    """What has a model."""

    @property
    def trains_on_words(self) -> bool:
        return self.embedded_passes > 0 or self.units == "letters"


class ImprovedSettings(SettingsTable):
    forearm_cut: Literal["paper", "arm"] = "arm"
    """Takes the place of the setting under `hand`."""
    lowered_by: float = Field(default=0.15, gt=0)
    """Likewise. Metres beyond the farthest that a training letter moves down."""
    cells: int = Field(default=12, ge=2, le=32)
    """Along each side of the grid."""
    cell_size: float = Field(default=0.0175, ge=0.002, le=0.1)
    """In metres."""
    augmentation: float = Field(default=1.5, ge=0, le=4)
    """How much each training frame is turned, tilted, resized and shifted."""
    hidden_layers: tuple[Annotated[int, Field(ge=1, le=2048)], ...] = (256, 256, 128)
    """The shape network's."""
    steps: int | None = Field(default=None, ge=10, le=1_000_000)
    """Batches that the shape network learns from. The rest of training grows with its root.
    None suits it to the corpus's size."""
    dropout: float = Field(default=0.1, ge=0, le=0.9)
    """The share of the shape network's inputs that is hidden in training."""
    axes: int = Field(default=24, ge=1, le=256)
    """Principal axes of the shape, along which the context network sees it change."""
    deltas: bool = True
    """Whether that network sees which letters come before and after a frame."""
    seed: int = Field(default=0, ge=0)


class OwnSettings(SettingsTable):
    """Of a user's class. Any other key is an argument of that class."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, JsonValue] = Field(init=False)

    features: tuple[str, ...] | None = Field(default=None, min_length=1)


class Settings(SettingsTable):
    hand: HandSettings = Field(default_factory=HandSettings)
    descriptors: DescriptorSettings = Field(default_factory=DescriptorSettings)
    paper: PaperSettings = Field(default_factory=PaperSettings)
    improved: ImprovedSettings = Field(default_factory=ImprovedSettings)
    own: OwnSettings = Field(default_factory=OwnSettings)

    def changed(self, key: str, value: object) -> "Settings":
        """With another value for a key such as `paper.states`."""
        (table, _, name), tables = key.partition("."), self.model_dump()
        return read_settings(tables | {table: tables.get(table, {}) | {name: value}}, Settings)

    def changes(self) -> dict[str, object]:
        """The keys whose values are not the defaults."""
        tables, usual = self.model_dump(mode="json"), Settings().model_dump(mode="json")
        return {
            f"{table}.{name}": value
            for table, own in tables.items()
            for name, value in own.items()
            if value != usual[table].get(name)
        }

    def paper_extractor(self) -> PaperExtractor:
        return PaperExtractor(self.hand, self.descriptors)

    def grid_extractor(self, lowered_by: float = inf) -> "GridExtractor":
        from fsr.frontends.depth.descriptors.grid import GridExtractor

        own = {"forearm_cut": self.improved.forearm_cut, "lowered_by": lowered_by}
        hand = self.hand.model_copy(update=own)
        return GridExtractor(hand, self.improved.cells, self.improved.cell_size)

    def grid_front_end(self, description: CorpusDescription, lowered_by: float = inf) -> FrontEnd:
        def of_depth() -> FrontEnd:
            from fsr.frontends.depth.grid import GridFrontEnd  # Imports numba.

            return GridFrontEnd(self.grid_extractor(lowered_by))

        return open_front_end(description, lowered_by, of_depth)
