"""What turns a hand cloud into a feature vector."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from fsr.core.arrays import Floats
    from fsr.hand.cloud import HandCloud
    from fsr.hand.settings import HandSettings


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

    def describe(self, cloud: HandCloud) -> Floats:
        """One finite value for each name."""
