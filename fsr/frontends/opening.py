"""Choose the front end of a kind of input."""

from typing import TYPE_CHECKING, cast

from fsr.corpus.description import CorpusDescription
from fsr.frontends.base import FrontEnd
from fsr.frontends.depth.descriptors.extractor import Extractor
from fsr.frontends.depth.descriptors.names import POSITION
from fsr.frontends.depth.front_end import DepthFrontEnd
from fsr.frontends.landmarks.front_end import LandmarkFrontEnd
from fsr.frontends.ready import ReadyFrontEnd

if TYPE_CHECKING:
    from fsr.frontends.depth.descriptors.grid import GridExtractor


def open_front_end(description: CorpusDescription, extractor: Extractor) -> FrontEnd:
    """The front end of these recordings. `extractor` is what describes a hand in depth."""
    match description.input:
        case "landmarks" | "video":
            return LandmarkFrontEnd(
                description.landmarks.dimensions or 3, extractor.hand.lowered_by
            )
        case "features":
            return ReadyFrontEnd(description.features)
        case _ if extractor.names[-len(POSITION) :] == POSITION:
            from fsr.frontends.depth.grid import GridFrontEnd  # Imports numba.

            return GridFrontEnd(cast("GridExtractor", extractor))
        case _:
            return DepthFrontEnd(extractor)
