"""A recording's point cloud files to clouds in our axes, or to depth frames."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.corpus.depth.orientation import Orientation, infer_orientation, valid_points
from fsr.corpus.depth.projection import Projection, fit_projection
from fsr.corpus.description import CorpusDescription
from fsr.io.depth import read_files, suffix_of
from fsr.workers import Workers

FEWEST_POINTS = 100


@dataclass(frozen=True, slots=True)
class CloudView:
    """How all clouds of one recording are read. None throughout if they are all but empty."""

    orientation: Orientation | None = None
    projection: Projection | None = None

    def scenes(
        self, files: list[str], description: CorpusDescription, workers: Workers | None = None
    ) -> Iterator[Floats]:
        """Each cloud as (3, rows, columns) in our axes, with 0 for missing points."""
        for _, _, stored in read_files(files, description.frames, workers):
            yield self.orientation.apply(stored) if self.orientation else np.zeros_like(stored)

    def frames(
        self, files: list[str], description: CorpusDescription, workers: Workers | None
    ) -> Iterator[Floats]:
        for scene in self.scenes(files, description, workers):
            if self.projection and scene.size:
                yield self.projection.draw(scene)
            else:
                yield np.zeros((2, 2), np.float32)


def is_cloud(file: str) -> bool:
    return suffix_of(file) == ".pcd"


def fit_view(files: list[str], description: CorpusDescription) -> CloudView:
    """Tell axes, unit and camera from the first cloud that shows them."""
    doubt = None
    for file, _, stored in read_files(files, description.frames):
        if np.count_nonzero(valid_points(stored)) < FEWEST_POINTS:
            continue
        try:
            orientation = infer_orientation(file, stored, description)
        except FsrError as error:
            doubt = doubt or error
            continue
        if description.segmented:
            return CloudView(orientation)
        scene = orientation.apply(stored)
        return CloudView(orientation, fit_projection(scene, description.camera))
    if doubt:
        raise doubt
    return CloudView()
