"""What turns a hand cloud into a feature vector."""

from typing import TYPE_CHECKING, Protocol

from fsr.core.arrays import Floats
from fsr.frontends.depth.hand.settings import HandSettings

if TYPE_CHECKING:
    from fsr.frontends.depth.hand.cloud import HandCloud


class Extractor(Protocol):
    """A hashable, picklable recipe for one frame's features."""

    @property
    def hand(self) -> HandSettings:
        """How the cloud is made."""

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each feature."""

    @property
    def key(self) -> str:
        """All that the features depend on, besides the frames and the code of its module."""

    def describe(self, cloud: "HandCloud") -> Floats:
        """One finite value for each name."""
