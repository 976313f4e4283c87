"""The public face of the hand tracker."""

from fsr.frontends.landmarks.tracking import HandFollower, open_networks

__all__ = ["HandFollower", "open_networks"]
