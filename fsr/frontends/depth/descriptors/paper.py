"""The paper's features: four descriptors of each of three cells."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from fsr.core.arrays import Floats
from fsr.frontends.depth.descriptors.names import ALL_FEATURES
from fsr.frontends.depth.descriptors.settings import DescriptorSettings
from fsr.frontends.depth.hand.settings import HandSettings

if TYPE_CHECKING:
    from fsr.frontends.depth.hand.cloud import HandCloud


@dataclass(frozen=True, slots=True)
class PaperExtractor:
    """All 57 values; `names.select` picks the sets of the paper's tables from them."""

    hand: HandSettings = field(default_factory=HandSettings)
    descriptors: DescriptorSettings = field(default_factory=DescriptorSettings)

    @property
    def names(self) -> tuple[str, ...]:
        return ALL_FEATURES

    @property
    def key(self) -> str:
        return f"paper {self.hand.key} {self.descriptors.model_dump_json()}"

    def describe(self, cloud: "HandCloud") -> Floats:
        from fsr.frontends.depth.descriptors import (  # A run on cached features needs no numba.
            eigen,
            esf,
            grsd,
            vfh,
        )

        cells = cloud.cell_bounds()
        blocks = (
            vfh.describe(cloud, cells, self.descriptors),
            esf.describe(cloud, cells, self.descriptors),
            grsd.describe(cloud, cells, self.descriptors),
            eigen.describe(cloud, cells),
        )
        return np.concatenate(blocks, axis=1, dtype=np.float32).ravel()
