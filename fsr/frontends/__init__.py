"""Recordings to features. All that differs between kinds of input lies behind `FrontEnd`."""

from fsr.corpus.description import CorpusDescription
from fsr.features.extractor import Extractor
from fsr.frontends.base import FrontEnd
from fsr.frontends.depth import DepthFrontEnd
from fsr.frontends.landmarks import LandmarkFrontEnd
from fsr.frontends.ready import ReadyFrontEnd

__all__ = ["FrontEnd", "open_front_end"]


def open_front_end(description: CorpusDescription, extractor: Extractor) -> FrontEnd:
    """The front end of these recordings. `extractor` is what describes a hand in depth."""
    match description.input:
        case "landmarks":
            return LandmarkFrontEnd(
                description.landmarks.dimensions or 3, extractor.hand.lowered_by
            )
        case "features":
            return ReadyFrontEnd(description.features)
        case _:
            return DepthFrontEnd(extractor)
