"""The front end of hand landmarks."""

from fsr.frontends.landmarks.front_end import LandmarkFrontEnd

__all__ = ["LandmarkFrontEnd"]
