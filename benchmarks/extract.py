"""A process to be timed: the features of each folder of frames that is named, on one core."""

import sys
from pathlib import Path

from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.frontends.tracks import extract_track
from fsr.prepare.opening import open_recording

if __name__ == "__main__":
    for folder in sys.argv[1:]:
        extract_track(open_recording(Path(folder)), PaperExtractor())
