"""The public face of the paper's features: `fsr.features.names`, `.paper` and `.tracks`."""

from fsr.core.faces import publish
from fsr.frontends import tracks
from fsr.frontends.depth.descriptors import names, paper

publish(__name__, names, paper, tracks)
