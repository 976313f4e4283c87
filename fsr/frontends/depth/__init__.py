"""The front end of depth frames and clouds, over the stages in `fsr.hand` and `fsr.features`."""

from fsr.frontends.depth.front_end import DepthFrontEnd

__all__ = ["DepthFrontEnd"]
