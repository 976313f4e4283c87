"""The public face of finding the hand in depth: `fsr.hand.settings` and `.tracker`."""

from fsr.core.faces import publish
from fsr.frontends.depth.hand import settings, tracker

publish(__name__, settings, tracker)
