"""Look into depth for the checks. What was seen is remembered in the cache."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import compress
from statistics import median

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.cache import remember
from fsr.core.code import code_digest
from fsr.corpus.fingerprint import fingerprinted, from_bytes
from fsr.corpus.sources import CloudSource, DepthSource, Source
from fsr.frontends.checks import Scan
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.depth.hand.size import implausible_size
from fsr.frontends.endpointing import in_place
from fsr.frontends.store import key_of

# Fewer pixels than this may be noise in front of the hand.
_STRAY_PIXELS = 200
_FEWEST_PIXELS = 50
_SMOOTH = 0.01  # Of the depth.


def scan_depth(settings: HandSettings, source: Source) -> Scan:
    # The paper's cut keeps the forearm of a hand that points down, which is no fault of the files.
    settings = settings.model_copy(update={"forearm_cut": "arm"})

    def look() -> bytes:
        found, fingerprint = fingerprinted(partial(_all_frames, settings), source)
        return json.dumps([fingerprint.tobytes().hex(), *found]).encode()

    fingerprint, *found = json.loads(remember("scans", _key(source) + settings.key, look))
    return Scan(from_bytes(bytes.fromhex(fingerprint)), *found)


def nearest_distance(source: Source) -> float | None:
    """In metres, of the nearest surface: the first that is within reach, else the median."""
    seen = remember("scans", _key(source), lambda: json.dumps(_first_frames(source)).encode())
    distance: float | None = json.loads(seen)
    return distance


def _key(source: Source) -> str:
    return f"{key_of(source)} {code_digest(__name__)}"


def _first_frames(source: Source) -> float | None:
    nearest, furthest = source.description.camera.hand_distance
    distances = []
    for depths, on_surfaces in _depths(source):
        if len(depths) < _FEWEST_PIXELS:
            continue
        solid = on_surfaces if len(on_surfaces) >= _FEWEST_PIXELS else depths
        rank = min(_STRAY_PIXELS, len(solid) // 10)
        distances.append(float(np.partition(solid, rank)[rank]))
        if nearest <= distances[-1] <= furthest:
            return distances[-1]
    return median(distances) if distances else None


def _depths(source: Source) -> Iterator[tuple[Floats, Floats]]:
    """Each frame's depths, and those that their neighbours bear out, as noise's are not."""
    if isinstance(source, CloudSource):
        return ((points[:, 2].copy(), points[:, 2]) for points in source.clouds())
    assert isinstance(source, DepthSource)
    return ((frame[frame > 0], _on_surfaces(frame)) for frame in source.frames())


def _on_surfaces(frame: Floats) -> Floats:
    here = frame[:-1, :-1]
    step = np.maximum(np.abs(frame[1:, :-1] - here), np.abs(frame[:-1, 1:] - here))
    return here[step < _SMOOTH * here]


def _all_frames(settings: HandSettings, source: Source) -> tuple[int, int, str | None]:
    from fsr.frontends.depth.hand.tracker import hand_clouds  # A rerun needs no numba.

    sizes, heights = [], []
    for cloud in hand_clouds(source, settings):
        sizes.append(cloud.size() if cloud else None)
        heights.append(cloud.points[:, 1].mean() if cloud else np.nan)
    raised = list(filter(None, compress(sizes, in_place(np.array(heights, np.float64)))))
    hands = np.count_nonzero(~np.isnan(heights))
    return len(sizes), int(hands), implausible_size(raised) if raised else None
