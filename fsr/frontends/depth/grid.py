"""The front end of the grid, which can be mirrored and varied as a picture can."""

from dataclasses import dataclass

from fsr.core.arrays import Floats
from fsr.frontends.depth.augmentation import augment_grids, mirror_grids
from fsr.frontends.depth.descriptors.grid import GridExtractor
from fsr.frontends.depth.descriptors.names import POSITION
from fsr.frontends.depth.front_end import DepthFrontEnd
from fsr.frontends.shapes import Draw
from fsr.frontends.tracks import hand_frames
from fsr.synthetic.sources import idle_hands


@dataclass(frozen=True)
class GridFrontEnd(DepthFrontEnd):
    extractor: GridExtractor

    position_columns = len(POSITION)
    needs_scaling = False  # It would amplify the cells that are rarely covered.

    def mirror(self, shapes: Floats) -> Floats:
        return mirror_grids(shapes, self.extractor)

    def augment(self, shapes: Floats, draw: Draw) -> Floats:
        return augment_grids(shapes, self.extractor, draw)

    def idle_shapes(self) -> Floats:
        return self.split(hand_frames(self.store.load(idle_hands())))[0]
