"""Choose the front end of a kind of input."""

from collections.abc import Callable

from fsr.corpus.description import CorpusDescription
from fsr.frontends.base import FrontEnd
from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.frontends.depth.front_end import DepthFrontEnd
from fsr.frontends.landmarks.front_end import LandmarkFrontEnd
from fsr.frontends.ready import ReadyFrontEnd


def open_front_end(
    description: CorpusDescription, lowered_by: float, of_depth: Callable[[], FrontEnd]
) -> FrontEnd:
    """The front end of these recordings. Methods differ only in how they describe depth."""
    match description.input:
        case "landmarks" | "video":
            return LandmarkFrontEnd(description.landmarks.dimensions or 3, lowered_by)
        case "features":
            return ReadyFrontEnd(description.features)
        case _:
            return of_depth()


def paper_front_end(description: CorpusDescription, extractor: PaperExtractor) -> FrontEnd:
    return open_front_end(description, extractor.hand.lowered_by, lambda: DepthFrontEnd(extractor))
