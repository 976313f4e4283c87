"""Sources that read their recording from files."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fsr.arrays import Floats
from fsr.corpus.description import CorpusDescription
from fsr.corpus.digests import digest_files, digest_text
from fsr.corpus.sources import DepthSource, FeatureSource, Source
from fsr.errors import FsrError
from fsr.formats.parameters import read_parameters


class DepthFiles(DepthSource):
    def __init__(self, path: Path, description: CorpusDescription) -> None:
        self.path = path
        self.description = description
        self.camera = description.camera.build()
        self.fps = self.camera.fps
        self.segmented = description.segmented

    def files(self) -> list[str]:
        from natsort import natsorted

        return natsorted(str(file) for file in self.path.glob("*.png"))

    def fingerprint(self) -> str:
        return digest_text(digest_files(self.files()) + self.description.model_dump_json())

    def frames(self) -> Iterator[Floats]:
        import cv2

        unit = np.float32(self.description.camera.depth_unit or 0.001)
        for file in self.files():
            stored = cv2.imread(file, cv2.IMREAD_UNCHANGED)
            if stored is None:
                raise FsrError(f"{file} is damaged. Copy or export it again.")
            yield stored.astype(np.float32) * unit


class FeatureFile(FeatureSource):
    def __init__(self, path: Path, description: CorpusDescription) -> None:
        self.path = path
        self.names = description.features
        self.fps = description.camera.build().fps

    def fingerprint(self) -> str:
        return digest_text(digest_files([str(self.path)]) + repr(self.names))

    def features(self) -> Floats:
        return read_parameters(self.path)


def open_source(path: Path, description: CorpusDescription | None = None) -> Source:
    """The recording at `path`, read as `description` says. Nothing is read until it is asked for."""
    kind = DepthFiles if path.is_dir() else FeatureFile
    return kind(path.absolute(), description or CorpusDescription())
