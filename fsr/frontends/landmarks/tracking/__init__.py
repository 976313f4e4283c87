"""Find the spelling hand's 21 landmarks in colour pictures.

    follower = HandFollower(open_networks())
    points = follower.push(rgb, seconds)

`fsr.frontends.landmarks.tracking.stored.track_files` does the same for a file, once.

For air-writing, `fsr.air.pen.find_strokes(fingertip_path(hands, frame_size), PenSettings())` yields
each stroke as it ends, and `AirModel.recognize` takes its `points`.
"""

from fsr.frontends.landmarks.tracking.fingertip import fingertip_path
from fsr.frontends.landmarks.tracking.follower import HandFollower
from fsr.frontends.landmarks.tracking.networks import HandNetworks, open_networks

__all__ = ["HandFollower", "HandNetworks", "fingertip_path", "open_networks"]
