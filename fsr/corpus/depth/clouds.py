"""A recording's point cloud files to clouds in our axes, or to depth frames."""

from collections.abc import Iterable, Iterator

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.corpus.depth.orientation import FORWARD, orient, valid_points
from fsr.corpus.depth.projection import Projection, fit_projection
from fsr.corpus.description import CorpusDescription
from fsr.io.depth import read_files, suffix_of
from fsr.workers import Workers

FEWEST_POINTS = 100


def is_cloud(file: str) -> bool:
    return suffix_of(file) == ".pcd"


def read_clouds(
    files: list[str], description: CorpusDescription, workers: Workers | None = None
) -> Iterator[Floats]:
    """Each cloud as (3, rows, columns) in our axes, with 0 for missing points."""
    for file, _, stored in read_files(files, description.frames, workers):
        if not is_cloud(file):
            raise FsrError(f"{file} is no point cloud, unlike the other recordings. Remove it.")
        if description.holds_clouds:
            yield orient(stored, description)
        elif valid_points(stored).sum() < FEWEST_POINTS:
            yield np.zeros_like(stored)
        else:
            raise FsrError(
                f"{file} is a point cloud. Set x, y and z under [clouds] in corpus.toml."
            )


def find_projection(files: list[str], description: CorpusDescription) -> Projection | None:
    """The pixels that the points lie on, measured in the first cloud that has enough."""
    for scene in read_clouds(files, description) if is_cloud(files[0]) else ():
        if np.count_nonzero(scene[FORWARD]) >= FEWEST_POINTS:
            return fit_projection(scene, description.camera)
    return None


def draw_frames(scenes: Iterable[Floats], projection: Projection | None) -> Iterator[Floats]:
    for scene in scenes:
        yield projection.draw(scene) if projection and scene.size else np.zeros((2, 2), np.float32)
